import { distance } from 'fastest-levenshtein';
import { has, type Deployment } from './deployment.js';
import { ALIASES, settingsTable } from './table.js';

/** What vLLM's flags are called here. Empty for one whose effect is SGLang's default. */
const FROM_VLLM: ReadonlyMap<string, string> = new Map([
  ['enable-auto-tool-choice', ''],
  ['enable-chunked-prefill', ''],
  ['enable-prefix-caching', ''],
  ['enforce-eager', '--disable-cuda-graph'],
  ['gpu-memory-utilization', '--mem-fraction-static'],
  ['max-model-len', '--context-length'],
  ['max-num-batched-tokens', '--chunked-prefill-size'],
  ['max-num-seqs', '--max-running-requests'],
  ['no-enable-prefix-caching', '--disable-radix-cache'],
]);
const TYPO = 2;
const ABBREVIATION = 3;
/** The share of two names' words, by weight, that they must have in common. */
const ALIKE = 0.5;

const wordsOf = (flag: string): string[] => flag.slice(2).split('-');

function sameWord(a: string, b: string): boolean {
  return (
    a === b ||
    (Math.min(a.length, b.length) > 2 && (a.startsWith(b) || b.startsWith(a) || (a.length > 4 && distance(a, b) < 2)))
  );
}

/** A rare word such as `queue` says more than `max` or `size`, which a count of letters cannot know. */
function byWords(typed: string, flags: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const word of flags.flatMap(wordsOf)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weigh = (words: readonly string[]): number =>
    words.reduce((sum, word) => sum + Math.log(1 + flags.length / (counts.get(word) ?? 1)), 0);
  const mine = wordsOf(typed);
  const scored = flags.map((flag) => {
    const theirs = wordsOf(flag);
    const shared = [
      ...mine.filter((word) => theirs.some((other) => sameWord(word, other))),
      ...theirs.filter((word) => mine.some((other) => sameWord(word, other))),
    ];
    return { flag, score: weigh(shared) / weigh([...mine, ...theirs]) };
  });
  return scored.filter(({ score }) => score >= ALIKE).sort((a, b) => b.score - a.score)[0]?.flag;
}

/** One real abbreviation in place of another, such as `dp` for `cp`, names another feature and is no slip. */
function isSibling(typed: string, flag: string, flags: readonly string[]): boolean {
  const [mine, theirs] = [wordsOf(typed), wordsOf(flag)];
  const [word, ...more] = mine.filter((each) => !theirs.some((other) => sameWord(each, other)));
  if (word === undefined || word.length > ABBREVIATION || more.length > 0 || mine.length !== theirs.length)
    return false;
  return flags.some((each) => wordsOf(each).includes(word));
}

/** The flags that a server, or a router, of this release may accept. */
export function flagsOf(deployment: Deployment, router = false): string[] {
  return [...settingsTable().values()]
    .filter((each) => each.name.startsWith('--') && Boolean(each.router) === router)
    .filter((each) => has(deployment, each) !== 'no' && (each.until === undefined || has(deployment, each) === 'yes'))
    .map(({ name }) => name);
}

/** The real flag that a wrong one most likely stands for. Empty when it needs none, and undefined when none is near. */
export function nearestFlag(wrong: string, flags: readonly string[]): string | undefined {
  const typed = wrong.slice(0, 80).toLowerCase().replaceAll('_', '-');
  const known = ALIASES[typed] ?? FROM_VLLM.get(typed.slice(2));
  if (known !== undefined) return known;
  // Turning a feature off is no spelling of turning it on.
  const verb = (flag: string): string | undefined => /^-{2}(en|dis)able/.exec(flag)?.[1];
  const others = flags.filter((flag) => flag !== wrong && (verb(flag) ?? verb(typed)) === (verb(typed) ?? verb(flag)));
  const [closest] = others.toSorted((a, b) => distance(typed, a) - distance(typed, b));
  const nearest = closest && distance(typed, closest) <= TYPO ? closest : byWords(typed, others);
  return nearest && isSibling(typed, nearest, flags) ? undefined : nearest;
}
