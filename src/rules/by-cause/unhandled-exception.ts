import { set } from '../../deployment/change.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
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

export const unhandledExceptionDetector = defineDetector({
  review: withReason,
  ruleOut: sameProcessServed,
  restart: againIfAtStart,
});
