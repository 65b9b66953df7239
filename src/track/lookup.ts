// Indexes of one diagnosis, so that what is asked for each worker or incident does not go through the whole fleet.
import type { Observed, Run, Sighting, Worker } from '../model/observed.js';
import { groupBy } from '../text/group-by.js';
import { memoise } from '../text/memoise.js';
import { arePeers, isServer, latestConfig, servers } from './history.js';

const byRun = memoise(({ sightings }: Observed) => groupBy(sightings, ({ run }) => run));
const byWorker = memoise(({ sightings }: Observed) => groupBy(sightings, ({ worker }) => worker));
const byRule = memoise(({ sightings }: Observed) => groupBy(sightings, ({ ruleId }) => ruleId));
const byRole = memoise(({ workers }: Observed) => groupBy(workers, ({ role }) => role));

export const sightingsIn = (log: Observed, run: Run): readonly Sighting[] => byRun(log).get(run) ?? [];
export const sightingsOn = (log: Observed, worker: Worker): readonly Sighting[] => byWorker(log).get(worker) ?? [];
export const sightingsBy = (log: Observed, ruleId: string): readonly Sighting[] => byRule(log).get(ruleId) ?? [];
export const withRole = (log: Observed, role: Worker['role']): readonly Worker[] => byRole(log).get(role) ?? [];

/** Servers that agree in all that `arePeers` asks of a server. */
const serverKinds = memoise((log: Observed) => [
  ...groupBy(servers(log), (server) => {
    const { role, stats } = server;
    return [role, stats.prefillBatches + stats.decodeBatches > 0, latestConfig(server)?.nnodes].join();
  }).values(),
]);

/** The servers that are its peers, itself included. A large group is the same array each time, so its figures can be kept. */
export function peerServers(log: Observed, worker: Worker): (readonly Worker[])[] {
  if (worker.role === 'host') return [servers(log).filter((server) => arePeers(server, worker))];
  const kinds = serverKinds(log).filter((kind) => arePeers(kind.find((other) => other !== worker) ?? worker, worker));
  return isServer(worker) ? [[worker], ...kinds] : kinds;
}
