// A server on several nodes. Only the first prints the ready line and, without DP attention, batches.
import { timeOf } from '../../model/entry.js';
import type { Config } from '../../model/event.js';
import type { LogState, Run, Worker } from '../../model/observed.js';
import { groupBy } from '../../util/group-by.js';
import { memoise } from '../../util/memoise.js';
import { latestConfig } from './history.js';

export function isFurtherNode({ config }: Pick<Run, 'config'>): boolean {
  return Number(config?.node_rank) > 0;
}

export function spansNodes({ config }: Run): boolean {
  return Number(config?.nnodes) > 1;
}

const serverOf = (config: Config | null): string =>
  JSON.stringify([config?.nnodes, config?.dist_init_addr, config?.disaggregation_mode]);

const firstNodes = memoise(({ workers }: LogState) =>
  groupBy(
    workers.filter((worker) => latestConfig(worker)?.node_rank === 0),
    (worker) => serverOf(latestConfig(worker)),
  ),
);

/** The first node of a further node's server, when the log has it and leaves no doubt which it is. */
export function firstNodeOf(log: LogState, worker: Worker): Worker | undefined {
  const config = latestConfig(worker);
  if (!config || !isFurtherNode({ config })) return undefined;
  const firsts = firstNodes(log).get(serverOf(config)) ?? [];
  return firsts.length === 1 ? firsts[0] : undefined;
}

/** A further node was ready when its first node was, so what it printed after that was not during its start. */
export function followFirstNodes(log: LogState): LogState {
  for (const worker of log.workers) {
    const readyLines = firstNodeOf(log, worker)?.runs.flatMap(({ ready }) => ready ?? []) ?? [];
    for (const [index, run] of readyLines.length > 0 ? worker.runs.entries() : []) {
      const { launch } = run;
      const ended = run.death ?? run.stop ?? worker.runs[index + 1]?.launch;
      const ready = launch && readyLines.find((line) => timeOf(line) >= timeOf(launch));
      if (ready && !(ended && timeOf(ended) < timeOf(ready))) run.ready ??= ready;
    }
  }
  const matches = log.matches.map((match) => {
    const { duringStart, run, first } = match;
    const wasReady = duringStart && isFurtherNode(run) && run.ready && timeOf(first) > timeOf(run.ready);
    return wasReady ? { ...match, duringStart: false } : match;
  });
  return { ...log, matches };
}
