import { timeOf } from '../../model/entry.js';
import type { Finding } from '../../model/finding.js';
import type { LogState, Run, SpeedPeriod, Worker } from '../../model/observed.js';
import type { SetupChange } from '../../model/speed.js';
import { speedChanges, type SpeedChange } from '../../speed/changes.js';
import { clearest, describePair, pairPoints, verdictOf } from '../../speed/compare.js';
import { setupChanges, setupOf, type Configured } from '../../speed/setup.js';
import { lineNear } from '../../speed/curve.js';
import { clip, listed } from '../../text/wording.js';
import { asPython } from '../../track/history/config.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';

const ID = 'slower-than-before';
const MOST_CHANGES = 3;
/** Batch lines of these already say that it slowed. */
const TOLD_OTHERWISE = ['prefill-slowdown', 'decode-slowdown'];

function describeRestart(changes: readonly SetupChange[], known: boolean): string {
  if (changes.length === 0) return `after a restart${known ? ' with the same flags' : ''}`;
  const shown = changes
    .slice(0, MOST_CHANGES)
    .map(({ what, before, after }) => `${what} ${clip(asPython(before), 30)} → ${clip(asPython(after), 30)}`);
  const more = changes.length - shown.length;
  return `after a restart that changed ${listed(more > 0 ? [...shown, `${more} more`] : shown)}`;
}

function findingOf(log: LogState, worker: Worker, change: SpeedChange, isLast: boolean): Finding | [] {
  const { before, after, earlier, later, how, time } = change;
  const [was, first, last] = [earlier.at(-1), later[0], later.at(-1)] as [SpeedPeriod, SpeedPeriod, SpeedPeriod];
  const end = timeOf(last.to);
  const restarted = was.run !== first.run;
  const collapsed = log.episodes.some(
    (episode) =>
      episode.worker === worker &&
      TOLD_OTHERWISE.includes(episode.detectorId) &&
      timeOf(episode.last) >= time &&
      timeOf(episode.peak.reading.logLine) <= end,
  );
  if (collapsed && !restarted) return [];

  const configured = (run: Run): Configured => ({ config: run.config, setup: setupOf(worker, run) });
  const changes = restarted ? setupChanges(configured(was.run), configured(first.run)) : [];
  // Another model has another speed.
  if (changes.some(({ what }) => what === 'model')) return [];
  const phases = (['decode', 'prefill'] as const).map((phase) => pairPoints(before, after, phase, how));
  const pair = clearest(phases.find((pairs) => verdictOf(pairs) === 'slower') ?? [], 'slower');
  if (!pair) return [];

  const logLines = [lineNear(later, pair.phase, pair.point), lineNear(earlier, pair.phase, pair.earlierPoint)];
  const then = restarted ? describeRestart(changes, !!was.run.config && !!first.run.config) : 'with no restart';
  return makeFinding({
    ruleId: ID,
    worker,
    run: worker.runs.findLast(({ launch }) => !launch || timeOf(launch) <= time) ?? first.run,
    summary: `it slowed ${then}: ${describePair(pair)}`,
    logLines: logLines.filter((logLine) => logLine !== undefined),
    begin: time,
    end,
    open: isLast,
    level: pair.afterMs / pair.beforeMs,
  });
}

export const slowerThanBeforeDetector = defineDetector({
  find: (log) =>
    log.workers.flatMap((worker) =>
      speedChanges(worker).flatMap((change, index, all) =>
        change.comparison.verdict === 'slower' ? findingOf(log, worker, change, index === all.length - 1) : [],
      ),
    ),
});
