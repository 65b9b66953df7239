import type { Health, WorkerSummary } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { Run, Worker } from '../model/observed.js';
import type { Finding } from '../model/finding.js';
import { isoTime } from '../time/zone.js';
import { workAfter } from '../track/history/history.js';
import { toEvidence } from './evidence.js';

export const MAX_CHANGES = 200;

interface HealthChange {
  time: number;
  health: Health;
  logLine: LogLine;
  /** Overlapping episodes are counted, so that the first to end does not clear the rest. */
  pressure?: 1 | -1;
}

/** How a worker's health changed over the log, from its runs and the findings on it. */
export function healthChanges(worker: Worker, findings: readonly Finding[]): WorkerSummary['healthChanges'] {
  const changes: HealthChange[] = [];
  const add = (health: Health, logLine: LogLine | null | undefined, rest: Partial<HealthChange> = {}): void => {
    if (logLine) changes.push({ time: timeOf(logLine), health, logLine, ...rest });
  };
  // In a rolling update the old pod ends after the new one has begun, and by then the new one speaks for the worker.
  const isReplaced = (run: Run, time: number): boolean =>
    worker.parts.length > 1 &&
    worker.runs.some(({ number, launch }) => number > run.number && launch !== null && timeOf(launch) < time);
  worker.runs.forEach((run, index) => {
    if (run.launch && isReplaced(run, timeOf(run.launch))) return;
    add('starting', run.launch);
    const since = run.launch ?? worker.runs[index - 1]?.death;
    const firstWork = worker.work.find(
      ({ from }) => from.order > (since?.order ?? -1) && from.order <= (run.lastProgress?.order ?? -1),
    )?.from;
    if (!run.death || !run.ready || run.ready.order < run.death.order) add('serving', run.ready ?? firstWork);
    if (run.stop && isReplaced(run, timeOf(run.stop))) return;
    if (!run.death || (run.stop && run.stop.order < run.death.order + 3)) add('stopped', run.stop);
  });
  for (const { harm, episode, quiet, begin, end, open, logLines, run } of findings) {
    if (isReplaced(run, begin)) continue;
    if (harm === 'down') {
      add('down', logLines[0], { time: begin });
      const resumed = run.death ? null : workAfter(worker, end - 1);
      if (resumed && !open && resumed.logLine.order <= (run.lastProgress?.order ?? -1))
        add('serving', resumed.logLine, { time: resumed.time });
    } else if (episode && !quiet) {
      add('saturated', episode.rises[0]?.reading.logLine, { pressure: 1 });
      if (!open) add('serving', episode.end ?? episode.peak.reading.logLine, { time: end + 1, pressure: -1 });
    }
  }

  const result: HealthChange[] = [];
  let pressure = 0;
  for (const change of changes.sort((a, b) => a.time - b.time || a.logLine.order - b.logLine.order)) {
    const current = result.at(-1)?.health;
    pressure += change.pressure ?? 0;
    const ignored =
      change.pressure === -1
        ? pressure > 0 || current !== 'saturated'
        : change.pressure === 1 && (current === 'down' || current === 'stopped');
    if (!ignored && change.health !== current) result.push(change);
  }
  return result.slice(-MAX_CHANGES).map(({ time, health, logLine, pressure: step }) => ({
    time: isoTime(step === -1 ? time - 1 : time),
    health,
    evidence: toEvidence(logLine),
  }));
}
