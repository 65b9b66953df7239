import type { Slice } from '../model/account.js';
import { timeOf } from '../model/entry.js';
import { sum } from '../util/sum.js';
import { episodeBegin } from '../track/load/backlog.js';
import { bottleneckOf, runningLimit } from './bottleneck.js';
import { backlogsOf, type Stretch } from './stretch.js';

/** Stamps count whole seconds, so a speed needs a few of them. */
const FEWEST_SECONDS = 2;
const FEWEST_ANSWERS = 10;

/** Tokens a second of one scheduler. With no queue in the log, it is only the best that a pass printed: a lower bound. */
export function prefillSpeed(slices: readonly Slice[]): { tokensPerSecond: number; measured: boolean } {
  const seconds = sum(slices, ({ fullSeconds }) => fullSeconds);
  if (seconds >= FEWEST_SECONDS)
    return { tokensPerSecond: sum(slices, ({ fullTokens }) => fullTokens) / seconds, measured: true };
  return {
    tokensPerSecond: slices.reduce((best, { printedRate }) => Math.max(best, printedRate), 0) || NaN,
    measured: false,
  };
}

/** How long an answer takes while nothing holds it up. NaN when the log does not show it. */
function answerSeconds({ schedulers, decoders, run, whole }: Stretch, tokensPerSecond: number): number {
  const startedBy = (end: number): number =>
    sum(schedulers, ({ slices }) => sum(slices, ({ time, started }) => (time < end ? started : 0)));
  // An overload cuts answers short, so the time before it is the better witness.
  const calmUntil = Math.min(...schedulers.flatMap(({ pressed }) => pressed.map(({ from }) => from)));
  const end = startedBy(calmUntil) >= FEWEST_ANSWERS ? calmUntil : Infinity;
  const rankStates = decoders.map((slices) =>
    slices.filter(({ time, generatedTokens }) => time < end && generatedTokens > 0),
  );
  // Those that run at either end have had half of their answer inside, on average.
  const halfDone =
    sum(rankStates, (slices) => (slices.at(-1)?.running ?? 0) - (whole && run.launch ? 0 : (slices[0]?.running ?? 0))) /
    2;
  const steps =
    sum(rankStates.flat(), ({ generatedTokens }) => generatedTokens) / Math.max(startedBy(end) - halfDone, 1);

  const steady = decoders.flat().filter(({ steadySteps }) => steadySteps > 0);
  const early = steady.filter(({ time }) => time < end);
  const timed = sum(early, ({ steadySeconds }) => steadySeconds) >= 2 * FEWEST_SECONDS ? early : steady;
  const decoding = sum(timed, (slice) => slice.steadySeconds - slice.steadyPrefillTokens / tokensPerSecond);
  return steps > 0 ? (steps * Math.max(decoding, 0)) / sum(timed, ({ steadySteps }) => steadySteps) : NaN;
}

/** How many requests can answer at once for each scheduler, and for how long. NaN when the log does not show that. */
export function decodingOf(stretch: Stretch, tokensPerSecond: number): { slots: number; answer: number } {
  const { log, schedulers, decoders, from, to, run, worker } = stretch;
  const [worst] = backlogsOf(log)
    .filter((episode) => episode.worker === worker && timeOf(episode.last) >= from && episodeBegin(episode) <= to)
    .sort((a, b) => b.peak.level - a.peak.level);
  const queued = ({ time }: Slice): boolean =>
    worst !== undefined && time >= episodeBegin(worst) && time <= timeOf(worst.last);
  const running = decoders.map((slices) => slices.filter((slice) => queued(slice) && slice.running > 0));
  const inUse = sum(running, (slices) => sum(slices, (slice) => slice.running) / slices.length || 0);
  const passes = schedulers.flatMap(({ slices }) => slices.filter(queued));
  const started = sum(passes, (slice) => slice.started);
  if (!worst || (bottleneckOf(log, worst) ?? 'prefill-compute') === 'prefill-compute' || inUse < 1 || started === 0)
    return {
      slots: worker.role === 'prefill' ? Infinity : runningLimit(run),
      answer: answerSeconds(stretch, tokensPerSecond),
    };
  // The queue waited for room to answer. Each place was then always taken, which gives the length of an answer.
  const prefilling =
    worker.role === 'prefill'
      ? 0
      : sum(passes, ({ computedTokens }) => computedTokens) / tokensPerSecond / schedulers.length;
  const seconds = Math.max((timeOf(worst.last) - episodeBegin(worst)) / 1000 - prefilling, 0);
  return { slots: Math.ceil(inUse / schedulers.length), answer: (inUse * seconds) / started };
}
