import { timeOf } from '../../model/entry.js';
import type { LogState } from '../../model/observed.js';
import { servers } from '../../track/history/history.js';

/** The router takes a while to notice that a new worker is ready. */
const REGISTERING = 90_000;

/** A router that is up before its workers, or outlives them, has nobody to route to. That is no fault. */
export function outsideService(log: LogState, time: number): boolean {
  const all = servers(log);
  if (all.some(({ runs }) => runs.some(({ death, stop }) => death && !stop))) return false;
  return all.some(({ runs: [first, ...later], work: [firstWork] }) => {
    const stop = (later.at(-1) ?? first)?.stop;
    const inService =
      first?.launch && first.ready
        ? Math.min(
            timeOf(first.ready) + REGISTERING,
            firstWork ? Math.max(timeOf(firstWork.from), timeOf(first.ready)) + 30_000 : Infinity,
          )
        : -Infinity;
    return time <= inService || (stop && time >= timeOf(stop));
  });
}
