// What can be said of an error that has no known cure.
import { set } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice, Restart } from '../../model/rule.js';
import type { Situation } from './situation.js';
import { deploymentAt, failsAgain, verifiedBy } from './wording.js';
import { framesOf, raisedIn, struckAtStart } from '../errors/exceptions.js';
import { bypassOnStack } from './features.js';
import { namedCure } from './named-setting.js';

export const toRunClean = verifiedBy('The same start and requests run without the error.');

const SEARCH_WORDS = 9;
const COMPONENTS: readonly [RegExp, string][] = [
  [/srt\/models\//, "the model's code"],
  [/layers\/attention/, 'the attention layer'],
  [/layers\/moe/, 'the MoE layer'],
  [/layers\/quantization/, 'the quantisation code'],
  [/srt\/mem_cache/, 'the KV cache'],
  [/srt\/disaggregation/, 'the PD code'],
  [/srt\/lora/, 'the LoRA code'],
  [/srt\/multimodal|mm_utils/, 'the multimodal code'],
  [/srt\/(?:function_call|parser)/, 'the tool-call or reasoning parser'],
  [/srt\/entrypoints/, 'the HTTP server'],
  [/tokenizer_manager/, "the tokenizer's side"],
  [/managers\/(?:schedul|router)/, 'the scheduler'],
  [/srt\/model_executor/, 'the model runner'],
];

/** Printed under every error of their kind, and they only make it say more. */
const DIAGNOSTIC = /_BLOCKING|SERIALIZE|_DSA\b|VERBOSE|TORCH_LOGS|_DEBUG|STACKTRACES/;

/** The longest stretch of an error's words that another deployment would print too. */
export function searchWords(match: Match): string {
  const { text, exception } = match;
  const said = text.replace(/^.{0,80}?what\(\): +|^[^\]]{0,120}:\d+\] /, '');
  const stretches = (exception ? said.slice(exception.type.length + 1) : said)
    .split(/\s+/)
    .map((word) => (/^[^a-z]*\d|\d{3}|[/…"]/i.test(word) ? '\n' : word))
    .join(' ')
    .split(/\n|(?<=\.) /)
    .map((stretch) =>
      stretch
        .trim()
        .split(' ')
        .slice(0, SEARCH_WORDS)
        .join(' ')
        .replace(/[,:.]$| (?:is|with|for|of|at|to|in|but)$/, ''),
    );
  const [longest = ''] = stretches.sort((a, b) => b.length - a.length);
  const place = raisedIn(match)?.split(' ')[0] ?? '';
  // Fewer words than this would match thousands of reports.
  return longest.split(' ').length >= 3 && exception !== null
    ? longest
    : [exception?.type.split('.').at(-1) ?? longest, place].filter(Boolean).join(' ');
}

/** The cure that an error or a line under it names, unless it is in place already. */
export function ownCure(match: Match, deployment: Deployment): Advice[] {
  // A failed graph capture lists the same cures whatever went wrong.
  const said = [match.text, ...match.following].join('\n').replace(/Possible solutions[^]*/, '');
  const following = said.split('\n').filter((line) => !DIAGNOSTIC.test(line));
  const cure = namedCure(deployment, { ...match, text: '', following });
  return cure ? [toRunClean(`${cure.text}, as the error asks.`, ...cure.changes)] : [];
}

/** The way round the feature that failed, or else the words to search for. */
export function lastResort(match: Match): Advice[] {
  const deployment = deploymentAt(match);
  const frames = framesOf(match);
  const bypass = bypassOnStack(deployment, frames);
  const inner = frames.findLast((frame) => frame.includes('sglang/')) ?? '';
  const component = COMPONENTS.find(([pattern]) => pattern.test(inner))?.[1];
  const place = raisedIn(match);
  const at = place ? ` at ${place}` : '';
  const search = `search SGLang's issues for "${searchWords(match)}"`;
  const failed = component ? `${component} fails${at}` : place ? `it fails${at}` : 'no setting is known to cure this';
  const saving = struckAtStart(match) ? null : set(deployment, '--crash-dump-folder', '/tmp/sglang-crashes');
  return [
    ...ownCure(match, deployment),
    bypass
      ? toRunClean(
          `${bypass.words}: it fails inside ${bypass.feature},${at}. For a lasting fix, ${search}.`,
          bypass.change,
        )
      : toRunClean(`Upgrade SGLang, or go back to the last release that worked: ${failed}. Then ${search}.`),
    ...(saving && match.run.death
      ? [
          toRunClean(
            `To find the request that sets it off, add ${saving.text}. The dump holds callers' prompts.`,
            saving,
          ),
        ]
      : []),
  ];
}

export const lastResortAdvice = ({ match }: Situation): Advice[] => lastResort(match);

/** For a rule's `restart`. In a fragment only the frames show that the server never came up. */
export function againIfAtStart(problem: Problem): Restart | null {
  const { match } = problem.root;
  return match && !match.duringStart && struckAtStart(match) ? failsAgain(problem) : null;
}
