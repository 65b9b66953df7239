// Whether a run is slower than its baseline at like batch size, and whether the load alone explains its queues.
import type { GatedProblem } from '../../gate/problems.js';
import type { Result } from '../../gate/report.js';
import type { Phase } from '../../model/speed.js';
import { clearest, describePair, formatMs, pairPoints, pairWorkers, verdictOf } from '../../speed/compare.js';
import { sum } from '../../util/sum.js';
import type { Figures } from './metrics.js';
import type { Baseline } from '../../gate/saved-analysis.js';

/** Warnings that any server gives under enough load. */
const OVERLOADS = ['unbounded-queue', 'request-slots-full', 'decode-saturated', 'kv-cache-exhausted'];
/** With less of these, the same load queues for longer at the same speed. */
const ROOM = ['max_running_requests', 'max_total_tokens', 'mem_fraction_static', 'dp_size'];
/** Defaults that SGLang works out move by less from one release to the next. */
const CLEARLY_LESS = 0.8;

/** Quartiles twice apart: the baseline too had a fast and a slow spell, if none that gave a warning. */
const TWO_SPEEDS = Math.SQRT2 - 1;

export interface SpeedGate {
  results: Result[];
  rows: { label: string; before: string; after: string; change: string }[];
  /** The server is no slower and has no less room, so a longer queue is the load's doing. */
  loadExplains: boolean;
  /** Whether a warning that the baseline lacks is still no change for the worse. */
  excuses: (problem: GatedProblem) => boolean;
}

function hasLessRoom(before: Baseline, after: Baseline): boolean {
  const servers = ({ workers }: Baseline): number => workers.filter(({ speed }) => speed).length;
  const lowered = pairWorkers(before.workers, after.workers).some(([{ config: was }, { config: is }]) => {
    // No value means no limit.
    const room = (config: typeof was, key: string): number => Number(config?.[key] === null ? Infinity : config?.[key]);
    return ROOM.some((key) => room(is, key) < CLEARLY_LESS * room(was, key));
  });
  return lowered || servers(after) < servers(before);
}

/** As many prompt tokens came, and far more of them had to be computed. */
function lostCacheHits(before: Baseline, after: Baseline): boolean {
  const prompts = ({ workers }: Baseline): number => sum(workers, ({ promptTokens }) => promptTokens ?? 0);
  const computed = ({ workers }: Baseline): number =>
    sum(workers, ({ promptTokens, cacheHitShare }) => (promptTokens ?? 0) * (1 - (cacheHitShare ?? 0)));
  return Math.abs(prompts(after) / prompts(before) - 1) < 0.1 && computed(after) > 2 * computed(before);
}

/** Null when the runs have no batch size in common, as with a baseline that was saved without its curves. */
export function gateSpeed(before: Baseline, after: Baseline & Figures, tolerance: number): SpeedGate | null {
  const workers = pairWorkers(before.workers, after.workers);
  // The tolerance is a share of throughput, and the curves are of time.
  const how = { tolerance: 1 / (1 - tolerance) - 1 };
  const phases = (['prefill', 'decode'] satisfies Phase[]).flatMap((phase) => {
    const judged = workers
      .map(([was, is]) => ({ worker: is.name, pairs: pairPoints(was.speed, is.speed, phase, how) }))
      .map((each) => ({ ...each, phase, verdict: verdictOf(each.pairs) }))
      .filter(({ verdict }) => verdict !== 'unknown');
    return judged.find(({ verdict }) => verdict === 'slower') ?? judged[0] ?? [];
  });
  if (phases.length === 0) return null;

  const results = phases.flatMap(({ phase, worker, pairs, verdict }): Result | [] => {
    const pair = clearest(pairs, verdict);
    if (!pair) return [];
    const evidence = after.lines?.near(worker, phase, pair.point);
    // A result's figures are tokens a second, as its id says.
    const tokens = pair.size * (pair.perToken ? 1 : (pair.point.acceptLength ?? 1));
    const rate = (ms: number): number => Math.round((100_000 * tokens) / ms) / 100;
    return {
      id: `baseline-${phase}-throughput`,
      status: verdict === 'slower' ? 'failed' : 'passed',
      message: `${phase} on ${worker} is ${verdict === 'same' ? 'as fast' : verdict} at like batch size: ${describePair(pair)}`,
      worker,
      observed: rate(pair.afterMs),
      limit: rate(pair.limitMs),
      evidence: verdict === 'slower' && evidence ? [evidence] : [],
    };
  });
  const rows = phases
    .flatMap(({ pairs }) => pairs)
    .map(({ phase, size, beforeMs, afterMs, verdict, perToken }) => {
      const percent = Math.round((afterMs / beforeMs - 1) * 100);
      return {
        label: `${phase === 'prefill' ? 'prefill pass of' : perToken ? 'token at batch' : 'decode step at batch'} ${size}`,
        before: formatMs(beforeMs),
        after: formatMs(afterMs),
        change: verdict === 'same' ? '' : `${percent > 0 ? '+' : ''}${percent}%`,
      };
    });
  const slower = phases.some(({ verdict }) => verdict === 'slower');
  const loadExplains = !slower && !hasLessRoom(before, after) && !lostCacheHits(before, after);
  const hadSlowSpell =
    before.warnings.some(({ id }) => id === 'slower-than-before') ||
    phases.some(({ pairs }) => pairs.some(({ earlierPoint }) => earlierPoint.scatter > TWO_SPEEDS));
  const excused = [
    ...(loadExplains ? OVERLOADS : []),
    ...(slower ? [] : ['slower-than-before', ...(hadSlowSpell ? ['throughput-collapse'] : [])]),
  ];
  return { results, rows, loadExplains, excuses: ({ kind, id }) => kind === 'warning' && excused.includes(id) };
}
