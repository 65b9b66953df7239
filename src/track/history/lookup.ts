// Indexes of one diagnosis, so that what is asked for each worker or incident does not go through the whole fleet.
import type { LogState, Run, Match, Worker } from '../../model/observed.js';
import { groupBy } from '../../util/group-by.js';
import { memoise } from '../../util/memoise.js';
import { arePeers, isServer, latestConfig, servers } from './history.js';

const byRun = memoise(({ matches }: LogState) => groupBy(matches, ({ run }) => run));
const byWorker = memoise(({ matches }: LogState) => groupBy(matches, ({ worker }) => worker));
const byRule = memoise(({ matches }: LogState) => groupBy(matches, ({ ruleId }) => ruleId));
const byRole = memoise(({ workers }: LogState) => groupBy(workers, ({ role }) => role));

export const matchesIn = (log: LogState, run: Run): readonly Match[] => byRun(log).get(run) ?? [];
export const matchesOn = (log: LogState, worker: Worker): readonly Match[] => byWorker(log).get(worker) ?? [];
export const matchesBy = (log: LogState, ruleId: string): readonly Match[] => byRule(log).get(ruleId) ?? [];
export const withRole = (log: LogState, role: Worker['role']): readonly Worker[] => byRole(log).get(role) ?? [];

/** Servers that agree in all that `arePeers` asks of a server. */
const serverKinds = memoise((log: LogState) => [
  ...groupBy(servers(log), (server) => {
    const { role, stats } = server;
    return [role, stats.prefillBatches + stats.decodeBatches > 0, latestConfig(server)?.nnodes].join();
  }).values(),
]);

/** The servers that are its peers, itself included. A large group is the same array each time, so its figures can be kept. */
export function peerServers(log: LogState, worker: Worker): (readonly Worker[])[] {
  if (worker.role === 'host') return [servers(log).filter((server) => arePeers(server, worker))];
  const kinds = serverKinds(log).filter((kind) => arePeers(kind.find((other) => other !== worker) ?? worker, worker));
  return isServer(worker) ? [[worker], ...kinds] : kinds;
}
