import type { Incident } from '../../../model/analysis.js';
import { clip } from '../../../text/wording.js';
import { modelName } from './launch.js';
import { deviceName, layout, type SetupDetails } from './setup.js';

const LONGEST_ERROR = 110;
const LONGEST_MODEL = 50;
const EXCEPTION = /^\s*(?:\w+\.)*(\w*(?:Error|Exception)(?::.*)?)$/;
/** A stamp, a rank, an aside, or the file that speaks. */
const NOT_THE_MESSAGE = /\[[^\]]{0,300}\]:? ?| \([^()]{0,300}\)|^\s*(?:what\(\)|ERROR|\/\S{1,300}): +/g;
/** So much of a summary in a line shows that the summary quotes it. */
const QUOTE = 20;

/** The error's own words up to its first stop. Sizes and ids come later, and would spoil a search. */
function searchWords(message: string): string {
  const [words = ''] = message
    .replace(NOT_THE_MESSAGE, '')
    .replace(/(?: (?:on|at))?(?: address)? \b0x[0-9a-f]{6,}\b/gi, '')
    .replace(/\b[0-9a-f]{32}\b/g, '…')
    .split(/(?<=\S{3})(?:[.!] |\.(?=[A-Z][a-z]+ ))/);
  const whole = words.replace(/[.:]$/, '').trim();
  return whole.length > LONGEST_ERROR ? whole.slice(0, LONGEST_ERROR).replace(/ \S{0,99}$/, '') : whole;
}

/** The innermost function of SGLang's own, or else the innermost that is Python's. */
function placeIn(innermostFirst: readonly string[]): string {
  const frames = innermostFirst.filter((line) => /^\s*File "|\S:\d{1,9}\)$/.test(line));
  const frame = frames.find((line) => /sglang\/|\bsrt\//.test(line)) ?? frames[0] ?? '';
  const name = (/ in (\w+)$/.exec(frame) ?? /^\s*(\w+) \(/.exec(frame))?.[1];
  return name ? ` in ${name}` : '';
}

function symptomOf({ rootCause, chain }: Incident, { errors, stacks }: SetupDetails): string {
  const { summary = rootCause.title, evidence = [] } = chain.find(({ role }) => role === 'cause') ?? chain[0] ?? {};
  // With no cause, the exception is only fallout, and a search for it finds everyone's.
  if (rootCause.id === 'unknown') return searchWords(summary);
  const lines = errors[0]?.lines.toReversed() ?? [];
  const raised = lines.map((line) => EXCEPTION.exec(line)?.[1]).find(Boolean);
  if (raised) return searchWords(raised) + placeIn(lines);
  const isQuote = evidence[0]?.text.includes(summary.slice(0, QUOTE));
  return (isQuote ? searchWords(summary) : rootCause.title) + placeIn(stacks[0]?.frames ?? []);
}

export function titleOf(symptom: Incident | string, details: SetupDetails): string {
  const model = modelName(details.flags)?.split('/').at(-1) ?? details.modelClass;
  const setting = [model && clip(model, LONGEST_MODEL), deviceName(details), layout(details)]
    .filter(Boolean)
    .join(', ');
  const what = typeof symptom === 'string' ? symptom : symptomOf(symptom, details);
  return `[Bug] ${what}${setting && ` (${setting})`}`;
}
