import { set } from '../../deployment/change.js';
import { numberFlag } from '../../deployment/deployment.js';
import { elapsed } from '../../model/entry.js';
import type { Finding } from '../../model/finding.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { now } from '../advice/wording.js';
import { isCut, probableEnd } from '../findings/cut-short.js';
import { defineDetector } from '../findings/define.js';
import { figures, framesOf } from '../errors/exceptions.js';
import { sameProcessServed } from '../findings/exclusions.js';
import { againIfAtStart, lastResort, toRunClean } from '../advice/last-resort.js';
import { nanCrashCures } from '../advice/nan.js';
import { withReason } from '../errors/neighbours.js';

const DETOKENIZER_STATES = 65_536;

export function moreDetokenizerStates({ deployment, match }: Situation): Advice {
  const [present = DETOKENIZER_STATES] = figures(match, /current value is (\d+)/);
  const more = set(deployment, 'SGLANG_DETOKENIZER_MAX_STATES', 4 * Number(present));
  const why = 'the detokenizer dropped the state of a request that was still running';
  return more ? toRunClean(`Set ${more.text}: ${why}.`, more) : toRunClean(`Upgrade SGLang: ${why}.`);
}

export const afterNanInSampler = ({ deployment }: Situation): Advice[] => nanCrashCures(deployment);

export function fitTritonKernel({ deployment, match }: Situation): Advice | Advice[] {
  const why = 'a Triton kernel needs more shared memory than this GPU has';
  const frames = framesOf(match).join();
  const backend = frames.includes('layers/attention') && set(deployment, '--attention-backend', 'flashinfer');
  if (backend && deployment.vendor !== 'other') return toRunClean(`Set ${backend.text}: ${why}.`, backend);
  return frames.includes('fused_moe')
    ? toRunClean(
        `Tune the MoE kernel for this GPU with benchmark/kernels/fused_moe_triton in SGLang's repository, or lower num_stages in its config file: ${why}.`,
      )
    : lastResort(match);
}

export function failedCheckSummary({ text }: Match): string {
  return text.replace(/^.{0,60}? ([\w.-]{1,80}:\d+)\] /, '$1: ');
}

/** From Rust 1.73 the message is on the next line. */
function panicMessage({ text, following: [message] }: Match): string | undefined {
  return text.endsWith(':') ? message : undefined;
}

export function rustPanicSummary(match: Match): string {
  const message = panicMessage(match);
  return message ? `${match.text} ${message}` : match.text;
}

export function afterRustPanic({ match }: Situation): Advice[] {
  const message = panicMessage(match);
  return lastResort(message ? { ...match, text: message } : match);
}

/** A graph's batch is a multiple of attention's TP size, and no more than one DP rank may run. */
export function allowOneGraph({ deployment, match }: Situation): Advice[] {
  const flag = '--max-running-requests';
  const least = deployment.parallel.tp * (deployment.flags.get('--enable-two-batch-overlap') ? 2 : 1);
  const present = numberFlag(deployment, flag);
  const more = present && present < least ? set(deployment, flag, least) : null;
  const why = 'no batch that one rank may run is a multiple of the attention TP size, so no graph can be captured';
  const cure = more
    ? toRunClean(`Set ${more.text}${now(deployment, flag)} or more: ${why}.`, more)
    : toRunClean(
        `Raise ${flag} and the largest graph's batch size to at least twice --tp-size, if you set them lower: ${why}.`,
      );
  return [cure, ...lastResort(match)];
}

const STATES_ERROR = /[\w ]{1,60} failed with (?:error|exception):? \S.*/;
/** An error is logged and raised again at once, but stamps count whole seconds. */
const RAISED_WITHIN = 2000;

/** SGLang logs some errors before it raises them, so a traceback that is cut may still have its message. */
function statedBeforeCut(log: LogState): Finding[] {
  return log.matches.filter(isCut).flatMap((match) => {
    const line = match.above.findLast(({ text }) => STATES_ERROR.test(text));
    if (!line || elapsed(line, match.first) > RAISED_WITHIN) return [];
    if (log.matches.some(({ first }) => first.order === line.order)) return [];
    const summary = STATES_ERROR.exec(line.text)?.[0].trim() ?? '';
    return probableEnd('unhandled-exception', match, { summary, logLines: [line, match.first] }).map(
      (finding): Finding => ({ ...finding, strength: 'generic' }),
    );
  });
}

export function afterStatedError({ match, incident }: Situation<Match | undefined>): Advice[] {
  return match && isCut(match) ? lastResort({ ...match, text: incident.root.summary }) : [];
}

export const unhandledExceptionDetector = defineDetector({
  find: statedBeforeCut,
  review: withReason,
  ruleOut: sameProcessServed,
  restart: againIfAtStart,
});
