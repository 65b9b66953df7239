// What held a stretch of the log back at its worst, and the setting that would lift it.
import { deploymentOf } from '../../deployment/deployment.js';
import { toEvidence } from '../../engine/evidence.js';
import type { Action, Analysis } from '../../model/analysis.js';
import { timeOf } from '../../model/entry.js';
import type { LogState, Worker } from '../../model/observed.js';
import type { Phase } from '../../model/speed.js';
import { bottleneckIn, peakOf, runAt, type Bottleneck, type Span } from '../../replay/bottleneck.js';
import { overloadsOf } from '../../replay/stretch.js';
import { fullPool } from '../../rules/advice/pools.js';
import { fullestPool } from '../../rules/by-cause/kv-cache-exhausted.js';
import { ROOM_TO_DOUBLE } from '../../rules/by-cause/request-slots-full.js';
import { episodeBegin } from '../../track/load/backlog.js';
import { spanOf } from './figures.js';
import { isFuller, type Fullest, type Period } from './ledger.js';
import type { Speed } from './schema.js';

/** So much on each side of the fullest line is looked at. The account keeps that stretch of any log. */
const AROUND = 900_000;
const CAUSES: Partial<Record<Speed['limit'], string>> = {
  slots: 'request-slots-full',
  'kv-pool': 'kv-cache-exhausted',
};

export type Limit = Bottleneck & Pick<Speed, 'evidence'>;

function fullestOf(periods: readonly Period[], phase?: Phase): (Fullest & { worker: Worker }) | undefined {
  let most: ReturnType<typeof fullestOf>;
  for (const { worker, fullest } of periods)
    for (const line of phase ? [fullest[phase]] : Object.values(fullest))
      if (line && isFuller(line, most)) most = { ...line, worker };
  return most;
}

const isShort = ({ resource }: Bottleneck): boolean => resource !== 'none' && resource !== 'unknown';

export function limitOf(log: LogState, periods: readonly Period[]): Limit | null {
  const fullest = fullestOf(periods);
  if (!fullest) return null;
  const { from, to } = spanOf(periods);
  const within = (begin: number, end: number): Span => ({ from: Math.max(begin, from), to: Math.min(end, to) + 999 });
  const time = timeOf(fullest.logLine);
  const around = within(time - AROUND, time + AROUND);
  const [longest] = overloadsOf(log)
    .map((episode) => ({ episode, ...within(episodeBegin(episode), timeOf(episode.end ?? episode.last)) }))
    .filter((span) => span.to > span.from)
    .sort((a, b) => b.to - b.from - (a.to - a.from));
  const usual = bottleneckIn(log, fullest.worker, around);
  // An overload can be too short to mark the time around it, or can have no queue.
  const worst = !isShort(usual) && longest ? bottleneckIn(log, longest.episode.worker, longest) : usual;
  const found = isShort(worst) ? worst : usual;
  if (!isShort(found)) return { ...found, evidence: null };
  const span = found === usual || !longest ? around : longest;
  const line = fullestOf(
    periods.filter((each) => each.worker === found.worker && each.to >= span.from && each.from <= span.to),
    found.resource === 'prefill' ? 'prefill' : 'decode',
  );
  return { ...found, evidence: toEvidence((line ?? fullest).logLine) };
}

/** Null where no setting would help: prefill and decode are limits of the GPUs. */
export function settingFor(log: LogState, { incidents }: Analysis, { resource, worker, slices }: Limit): Action | null {
  if (!CAUSES[resource]) return null;
  const addsRoom = ({ changes = [] }: Partial<Action>): boolean =>
    changes.some(({ setting }) => setting.startsWith('--') && !/queued/.test(setting)) &&
    // Fewer slots stop retractions, but serve no more.
    (resource === 'slots' || !changes.some(({ setting }) => setting === '--max-running-requests'));
  const diagnosed = incidents
    .find(({ rootCause }) => rootCause.id === CAUSES[resource] && rootCause.worker === worker.name)
    ?.actions.find(addsRoom);
  if (diagnosed) return diagnosed;
  if (resource === 'slots' && peakOf(slices, 'kvUsage') >= ROOM_TO_DOUBLE) return null;
  const { time = NaN } = slices.findLast(({ waiting }) => waiting >= 2) ?? {};
  const run = runAt(worker, time);
  const full = log.episodes.findLast((each) => each.run === run && each.detectorId === CAUSES['kv-pool']);
  const pool = resource === 'slots' ? 'slots' : full ? fullestPool(full.peak.reading.batch) : 'full';
  const advice = fullPool(deploymentOf(worker, run), pool, peakOf(slices, 'running')).advice.find(addsRoom);
  return advice ? { changes: [], ...advice } : null;
}
