import { set } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import type { Advice } from '../../model/rule.js';
import { verifiedBy } from './wording.js';

const toSample = verifiedBy('The same requests give sensible text, with no line about NaN.');

/** What most often makes a model's output NaN, among the settings that the log shows. */
export function nanCures(deployment: Deployment): Advice[] {
  const { flags } = deployment;
  const wider = /^(?:float16|half)$/.test(String(flags.get('--dtype'))) ? set(deployment, '--dtype', 'bfloat16') : null;
  const cache = /^fp[48]/.test(String(flags.get('--kv-cache-dtype')))
    ? set(deployment, '--kv-cache-dtype', 'auto')
    : null;
  return [
    ...(wider ? [toSample(`Set ${wider.text}: the model's output is NaN, and float16 overflows easily.`, wider)] : []),
    ...(cache
      ? [
          toSample(
            `Set ${cache.text}: the model's output is NaN, which a quantised KV cache can cause. Fewer tokens will fit.`,
            cache,
          ),
        ]
      : []),
    toSample(
      "The model's output is NaN. If the checkpoint is float16, pass --dtype bfloat16; if it is quantised, compare with the original. Otherwise try the last SGLang release that worked.",
    ),
  ];
}

/** The same, for NaN that has crashed the sampler. */
export function nanCrashCures(deployment: Deployment): Advice[] {
  // With speculative decoding the flag raises an error in place of going on.
  const detection = deployment.flags.get('--speculative-algorithm') ? null : set(deployment, '--enable-nan-detection');
  const guard = set(deployment, 'SGLANG_SANITIZE_NAN_LOGITS', 1) ?? detection;
  const stopgap = guard && `To keep the server up meanwhile, use ${guard.text}. The affected answers will be wrong.`;
  return [...nanCures(deployment), ...(stopgap ? [toSample(stopgap, guard)] : [])];
}
