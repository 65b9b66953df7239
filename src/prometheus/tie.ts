// Decides whose metrics are whose, and says so where it cannot.
import { timeOf } from '../model/entry.js';
import type { ServerMetrics } from '../model/metrics.js';
import { SERIES } from '../model/observed.js';
import { candidatesFor, haveSameRole, type Place, type Target } from './targets.js';
import { formatNumber, listedFirst } from '../text/wording.js';
import { latestConfig } from '../track/history/history.js';
import type { WorkerState } from '../track/workers/worker.js';
import { countWhile } from '../util/bisect.js';
import { groupBy } from '../util/group-by.js';
import { sum } from '../util/sum.js';

/** With fewer prompt tokens than this, or within this factor, the log and the metrics do not disagree. */
const ENOUGH_TOKENS = 20_000;
const SAME_WORK = 1.25;
const MOST_NAMED = 3;
/** A Deployment's, a StatefulSet's or a LeaderWorkerSet's. */
const POD_NAME = /^[a-z\d][a-z\d-]*-(?:[a-z\d]{5}|\d+)$/;

export interface Tie {
  worker: WorkerState;
  target: Target;
  /** Their host or port differs, as behind a container's port mapping. Only equal work can show that they are one. */
  isDoubtful: boolean;
}

function placeOf(worker: WorkerState, pod: string): Place {
  const { host, port } = latestConfig(worker) ?? {};
  const inPath = /(?:^|\/)pod\//.test(worker.origin.key)
    ? worker.origin.key.split('/').filter((part) => POD_NAME.test(part))
    : [];
  return {
    role: worker.role,
    pods: [...new Set([pod, ...inPath])].filter(Boolean),
    hosts: [worker.host, typeof host === 'string' ? host : ''].filter(Boolean),
    port: typeof port === 'number' ? port : undefined,
    life: { from: timeOf(worker.firstLine), to: timeOf(worker.lastLine) },
  };
}

function named(targets: readonly Target[]): string {
  const byName = groupBy(targets, ({ name }) => name);
  const names = targets.map(({ name, selector }) => (byName.get(name)?.length === 1 ? name : `{${selector}}`));
  return listedFirst(names, MOST_NAMED);
}

export function describeRepeated({ name }: Target): string {
  return `The series of ${name} come twice, under labels that differ, so none was used. Choose one set with --prometheus-match.`;
}

/** `isChosen` says that the user's matchers selected these targets. */
export function tie(
  workers: readonly WorkerState[],
  targets: readonly Target[],
  isChosen: boolean,
  say: (text: string) => void,
): Tie[] {
  const pods = targets.flatMap((target) => target.pods);
  // A file or a stream is often named after its pod.
  const podOf = ({ origin }: WorkerState): string =>
    pods.find((pod) => `${origin.key}/${origin.name}`.split(/[/_.\s]/).includes(pod)) ?? '';
  const places = workers.map((worker) => placeOf(worker, podOf(worker)));
  return workers.flatMap((worker, index): Tie | [] => {
    const place = places[index] as Place;
    const { fitting, tied } = candidatesFor(place, places, targets);
    if (tied) return { worker, target: tied, isDoubtful: false };
    const [lone, ...others] = targets.filter((target) => haveSameRole(place, target));
    const isOnlyPair = lone && others.length === 0 && places.filter((each) => haveSameRole(each, lone)).length === 1;
    if (isOnlyPair && !lone.isRepeated) return { worker, target: lone, isDoubtful: !isChosen };
    const [first] = isOnlyPair ? [lone] : fitting;
    if (fitting.length <= 1 && first?.isRepeated) say(describeRepeated(first));
    else if (first)
      say(
        `The metrics of ${worker.name} are ambiguous, so none were used: ${named(fitting)} ${fitting.length > 1 ? 'fit it equally' : 'fits another worker too'}. Choose with --prometheus-match, and pass one server's log.`,
      );
    else say(`No series has the host, port or pod of ${worker.name}. The store has ${named(targets)}.`);
    return [];
  });
}

/** Holds the prompt tokens of the batch lines against the counter's. False when they cannot be one server's. */
export function agrees(
  { worker, target, isDoubtful }: Tie,
  { times, schedulers, countsTokens }: Pick<ServerMetrics, 'times' | 'schedulers' | 'countsTokens'>,
  say: (text: string) => void,
): boolean {
  const { series } = worker;
  const rows = series
    .rows()
    .filter(({ time }) => time >= (times[0] ?? NaN) && time + series.stepMs <= (times.at(-1) ?? NaN));
  const [from, to] = [
    rows[0]?.time ?? NaN,
    Math.min((rows.at(-1)?.time ?? NaN) + series.stepMs, timeOf(worker.lastLine)),
  ];
  const logged = sum(rows, ({ values }) => values[SERIES.indexOf('newTokens')] || 0);
  const counterAt = (scrape: number): number =>
    sum(schedulers, ({ computedTokens }) => computedTokens[Math.min(Math.max(scrape, 0), times.length - 1)] ?? 0);
  const [first, last] = [from, to].map((edge) => countWhile(times, (time) => time <= edge)) as [number, number];
  // The edges lie between scrapes.
  const [least, most] = [counterAt(last - 1) - counterAt(first), counterAt(last) - counterAt(first - 1)];
  const canTell = countsTokens && worker.stats.prefillBatches > 0 && Math.max(logged, least) >= ENOUGH_TOKENS;
  const [hasMore, hasFewer] = [logged > SAME_WORK * most, logged < least / SAME_WORK];
  const both = `The log of ${worker.name} shows ${formatNumber(logged)} prompt tokens computed, and the metrics of ${target.name} ${formatNumber(hasMore ? most : least)}`;
  if (isDoubtful && (!canTell || hasMore || hasFewer)) {
    say(
      `The metrics of ${target.name} were not used, since its host or port is not that of ${worker.name}. If it is the same server, choose it with --prometheus-match.`,
    );
    return false;
  }
  if (canTell && hasMore) say(`${both}, so they were not used. Check --tz and --prometheus-match.`);
  if (canTell && hasFewer) say(`${both}. The log lacks lines, or its zone is wrong (--tz).`);
  return !(canTell && hasMore);
}
