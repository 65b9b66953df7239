// What can be said of an error that has no known cure.
import { set } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice, Restart } from '../../model/rule.js';
import type { Situation } from './situation.js';
import { deploymentAt, failsAgain, verifiedBy } from './wording.js';
import { framesOf, raisedIn, struckAtStart } from '../errors/exceptions.js';
import { bypassOfError } from './features.js';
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

/** A start-up is full of tips, so a line before an error counts only if it says that it avoids one. */
const WORKAROUND = /work ?-?around|[Tt]o (?:avoid|fix|resolve|bypass) (?:this|the) (?:error|failure|crash)/;
const DISAGREEMENT =
  /mismatch|(?:not|n't|must) match|differ|inconsistent|incompatible|same (?:\w+ ){1,3}(?:as|on both)/i;

/** The longest stretch of an error's words that another deployment would print too. */
export function searchWords(match: Match): string {
  const { text, exception } = match;
  const said = text.replace(/^.{0,80}?(?:what\(\)|failed with error): +|^[^\]]{0,120}:\d+\] /, '');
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

/** Only plain words go into a link: anything quoted, but for Python's own names, may be a caller's or a key. */
function searchLink(match: Match): string {
  const namesCode = /' object (?:has no attribute|is not)|^(?:Name|UnboundLocal)Error/.test(match.text);
  const text = namesCode ? match.text : match.text.replace(/(?<!\w)['"].*/, '');
  const words = searchWords({ ...match, text })
    .split(' ')
    .map((word) => word.replace(/^['(]{1,3}|[')(:,.]{1,4}$/g, ''))
    .filter((word) => /^[A-Za-z_]{1,40}$/.test(word));
  return `https://github.com/sgl-project/sglang/issues?${new URLSearchParams({ q: words.join(' ') }).toString()}`;
}

/** The cure that an error or a line near it names, unless it is in place already. */
export function ownCure(match: Match, deployment: Deployment): Advice[] {
  // A failed graph capture lists the same cures whatever went wrong.
  const said = [match.text, ...match.following].join('\n').replace(/Possible solutions[^]*/, '');
  const before = match.above.map(({ text }) => text).filter((text) => WORKAROUND.test(text));
  const following = [...said.split('\n'), ...before].filter((line) => !DIAGNOSTIC.test(line));
  const cure = namedCure(deployment, { ...match, text: '', following });
  return cure ? [toRunClean(`${cure.text}, as the error asks.`, ...cure.changes)] : [];
}

/** The release that a cause's data names, unless the server is at least that new and so has another bug. */
export function recordedFix(match: Match): Advice[] {
  const { fixedIn } = match.matcher;
  if (!fixedIn) return [];
  const [, minor = 0, patch = 0] = fixedIn.release.split('.').map(Number);
  if (deploymentAt(match).release.from >= 100 * minor + patch) return [];
  return [toRunClean(`Upgrade SGLang to ${fixedIn.release} or later, which has the fix (${fixedIn.link}).`)];
}

function wayRound(match: Match, deployment: Deployment, at: string): Advice[] {
  const bypass = bypassOfError(deployment, match);
  return bypass
    ? [toRunClean(`${bypass.words}: it fails inside ${bypass.feature}${at && `,${at}`}.`, bypass.change)]
    : [];
}

/** First the way round the feature that failed, then where to look for a fix. */
export function lastResort(match: Match): Advice[] {
  const deployment = deploymentAt(match);
  const inner = framesOf(match).findLast((frame) => frame.includes('sglang/')) ?? '';
  const component = COMPONENTS.find(([pattern]) => pattern.test(inner))?.[1];
  const place = raisedIn(match);
  const at = place ? ` at ${place}` : '';
  const search = toRunClean(`See the reports of the same error (${searchLink(match)}).`);
  if (inner.includes('srt/disaggregation') && DISAGREEMENT.test(match.text)) {
    const alike = `Run prefill and decode from one image, with the same model, page size, KV type and speculative settings: the PD code finds a mismatch${at}.`;
    return [...ownCure(match, deployment), toRunClean(alike), search];
  }
  const cures = [...ownCure(match, deployment), ...wayRound(match, deployment, at)];
  if (recordedFix(match).length > 0) return cures;
  const failed = component ? `${component} fails${at}` : place ? `it fails${at}` : 'no setting is known to cure this';
  const words = `SGLang's issues for "${searchWords(match)}"`;
  const saves =
    struckAtStart(match) || match.run.crashDump !== undefined || deployment.flags.get('--crash-dump-folder');
  const saving = saves ? null : set(deployment, '--crash-dump-folder', '/tmp/sglang-crashes');
  return [
    ...cures,
    toRunClean(
      `Search ${words}${cures.length > 0 ? '' : `: ${failed}`}. Upgrade if one names a fix, or else go back to the last release that worked.`,
    ),
    search,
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
