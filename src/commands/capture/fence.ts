import type { Analysis, Incident, WorkerSummary } from '../../model/analysis.js';
import type { KeptLines } from './trim.js';

const ms = (time: string | null | undefined): number => Date.parse(time ?? '');

const workersOf = ({ rootCause, impact, chain }: Incident): string[] => [
  rootCause.worker,
  ...impact.workers.map(({ name }) => name),
  ...chain.map(({ worker }) => worker),
];

/** When the last start before a time began that came up. Its flags are the last good ones. */
function lastGoodStart({ healthChanges }: WorkerSummary, before: number): number {
  const start = healthChanges.findLast(({ health }, index) => {
    const next = healthChanges[index + 1];
    return health === 'starting' && next?.health === 'serving' && ms(next.time) <= before;
  });
  return ms(start?.time);
}

/** Keeps other incidents out of one's case. A time that is not known fences nothing. */
export function fenceAround({ incidents, workers }: Analysis, number: number): KeptLines {
  const incident = incidents.find((each) => each.number === number) as Incident;
  const struck = new Set(workersOf(incident));
  const others = incidents.filter((other) => other !== incident);
  const [start, end] = [ms(incident.start), ms(incident.end)];
  const near = others.filter((other) => workersOf(other).some((name) => struck.has(name)));
  const after = Math.max(...near.map((other) => ms(other.end)).filter((time) => time < start));
  const before = Math.min(...near.map((other) => ms(other.start)).filter((time) => time > end));
  const fences = new Map(
    workers.map((worker) => {
      // A router or the other side of a PD pair is context. Another complete server is not.
      const isContext =
        worker.role !== 'unified' &&
        !others.some((other) => !near.includes(other) && workersOf(other).includes(worker.name));
      return [worker.name, { started: lastGoodStart(worker, start), kept: struck.has(worker.name) || isContext }];
    }),
  );
  return ({ worker, time, worth }) => {
    const fence = fences.get(worker) ?? { started: NaN, kept: true };
    if (!fence.kept || time >= before) return false;
    return worth === 'lifecycle' && fence.started >= 0 ? time >= fence.started : !(time <= after);
  };
}

/** An excerpt ends with its incident, and lacks the far lines on which a warning may rest. So those are not compared. */
export function asFenced(analysis: Analysis): Analysis {
  const incidents = analysis.incidents.map((incident) =>
    incident.state === 'unknown' ? { ...incident, state: 'ongoing' as const } : incident,
  );
  return { ...analysis, incidents, warnings: [] };
}
