// SGLang logs no answer's length. The running set, summed over steps, is the length of all together.
import type { Slice } from '../model/account.js';
import { sum } from '../util/sum.js';
import { NOTICEABLE_SECONDS } from '../track/load/backlog.js';
import { peakOf } from './bottleneck.js';
import type { Request } from './model.js';
import { firstPressedAt, type Stretch } from './stretch.js';

const FEWEST_ANSWERS = 8;
/** Answers lie within this share of their kind's mean. */
const SPREAD = 0.3;
/** Its multiples fill 0 to 1 evenly, so that no run of long answers comes by chance. */
const GOLDEN_RATIO = 0.618034;
/** A few answers give their length only this well. Within it, the overload's answers are like the normal ones. */
const SAME_KIND = 1.5;
/** With no queue, an overload fills the batch before it shows, so some requests that seem normal are its own. */
const MISTAKEN_ONE_IN = 3;

type Prompt = Omit<Request, 'steps'> & { started: boolean };

/** Steps for each request that started before a time. */
function meanSteps({ worker, schedulers, decoders, run, whole }: Stretch, until: number): number {
  const before = (slices: readonly Slice[]): Slice[] => slices.filter(({ time }) => time < until);
  const all = schedulers.flatMap(({ slices }) => before(slices));
  const finished = sum(all, (slice) => slice.finished);
  // With speculative decoding a step gives several tokens.
  if (finished >= FEWEST_ANSWERS && !run.config?.speculative_algorithm)
    return sum(all, ({ finishedTokens }) => finishedTokens) / finished;
  const decoding = decoders.map(({ slices }) => before(slices).filter(({ generatedTokens }) => generatedTokens > 0));
  // Those that run at either end have had half of their answer inside, on average.
  const atEnds = (slices: Slice[]): number =>
    (slices.at(-1)?.running ?? 0) - (whole && run.launch ? 0 : (slices[0]?.running ?? 0));
  // In PD a caller can leave between the two sides, and decode's access lines count those who did not.
  const replies =
    worker.role === 'prefill' ? sum(decoders, ({ slices }) => sum(before(slices), (slice) => slice.replies)) : 0;
  const started = sum(all, (slice) => slice.started);
  const answers = (replies > started / 2 ? Math.min(replies, started) : started) - sum(decoding, atEnds) / 2;
  return answers >= FEWEST_ANSWERS || until === Infinity
    ? sum(decoding.flat(), ({ generatedTokens }) => generatedTokens) / Math.max(answers, 1)
    : NaN;
}

/** Only what is not shared takes room in the pool, and the tokens in use show how much that is. */
export function kvShareOf({ decoders }: Stretch, requests: readonly Request[]): number {
  const decoding = decoders
    .flatMap(({ slices }) => slices)
    .filter(({ usedTokens, running }) => usedTokens > 0 && running > 0);
  const held = sum(decoding, ({ usedTokens }) => usedTokens) / sum(decoding, ({ running }) => running);
  const whileRunning = (pick: (request: Request) => number): number =>
    sum(requests, (request) => pick(request) * request.steps) / sum(requests, ({ steps }) => steps);
  const share = (held - whileRunning(({ steps }) => steps / 2)) / whileRunning(({ promptTokens }) => promptTokens);
  const uncached = sum(requests, ({ tokens }) => tokens) / sum(requests, ({ promptTokens }) => promptTokens);
  return Math.min(Math.max(share || 0, uncached), 1);
}

function startedBefore({ schedulers }: Stretch, until: number): number {
  return sum(schedulers, ({ slices }) => sum(slices, ({ time, started }) => (time < until ? started : 0)));
}

/**
 * The normal traffic keeps the length that it had before the overload, and the rest have what is left over. From
 * `cutFrom` on the server ends the answers of callers who leave, so only the time before shows their whole length.
 */
export function withAnswers(stretch: Stretch, prompts: readonly Prompt[], cutFrom: number): Request[] {
  const overall = meanSteps(stretch, Infinity);
  const calmUntil = firstPressedAt(stretch);
  const started = prompts.filter((prompt) => prompt.started);
  const noQueue = stretch.schedulers.every(({ slices }) => peakOf(slices, 'backlogSeconds') < NOTICEABLE_SECONDS);
  const guessed = prompts.filter(({ normal, at }) => noQueue && normal && stretch.from + 1000 * at >= calmUntil);
  const mistaken = new Set(guessed.filter((_, index) => index % MISTAKEN_ONE_IN === 0));
  const isUsual = (prompt: Prompt): boolean => prompt.normal && !mistaken.has(prompt);
  const extraAmong = (some: readonly Prompt[]): number => sum(some, (prompt) => Number(!isUsual(prompt)));
  const usual = (extraAmong(started) >= FEWEST_ANSWERS && meanSteps(stretch, calmUntil)) || overall;
  const leftOverOf = (some: readonly Prompt[], mean: number): number =>
    usual + ((mean - usual) * some.length) / extraAmong(some);
  const early = started.slice(0, startedBefore(stretch, cutFrom));
  const uncut = extraAmong(early) >= FEWEST_ANSWERS ? leftOverOf(early, meanSteps(stretch, cutFrom)) || 0 : 0;
  const leftOver = Math.max(leftOverOf(started, overall), uncut);
  // Callers who leave cut answers short, so only longer ones are told from the usual.
  const longer = leftOver > SAME_KIND * usual ? leftOver : undefined;
  const cutShort = started.length < prompts.length && overall < usual;
  return prompts.map((prompt, index) => {
    const { at, tokens, promptTokens, normal, scheduler } = prompt;
    const mean = longer ? (isUsual(prompt) ? usual : longer) : cutShort ? usual : overall;
    return {
      at,
      tokens,
      promptTokens,
      normal,
      scheduler,
      steps: mean * (1 + SPREAD * (2 * ((index * GOLDEN_RATIO) % 1) - 1)),
    };
  });
}
