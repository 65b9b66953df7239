// Refusals that are known by their shape, and not by their words.
import { asAsked, remove } from '../../../deployment/change.js';
import type { Deployment } from '../../../deployment/deployment.js';
import { settingsTable } from '../../../deployment/table.js';
import type { Match } from '../../../model/observed.js';
import type { Advice } from '../../../model/rule.js';
import { clip, listed } from '../../../text/wording.js';
import { changedFlags, describeChange, type FlagChange } from '../../../track/history/config.js';
import { lastGoodRun } from '../../../track/history/history.js';
import type { Subject } from '../../../model/recognition.js';
import type { Situation } from '../../advice/situation.js';
import { toStart, verifiedBy } from '../../advice/wording.js';
import { passesThrough } from '../../errors/exceptions.js';
import { namedCure, ownAdvice } from '../../advice/named-setting.js';

/** SGLang's words for a feature, and the flag that turns it on. */
const FEATURES: readonly [RegExp, string][] = [
  [/speculative decoding/i, '--speculative-algorithm'],
  [/\bdp.attention/i, '--enable-dp-attention'],
  [/pipeline parallel/i, '--pp-size'],
  [/hierarchical cache|HiCache/i, '--enable-hierarchical-cache'],
  [/torch.compile/i, '--enable-torch-compile'],
  [/two.batch.overlap/i, '--enable-two-batch-overlap'],
  [/deterministic inference/i, '--enable-deterministic-inference'],
  [/mixed.chunk/i, '--enable-mixed-chunk'],
  [/\bLoRA\b/, '--enable-lora'],
  [/attention backend/i, '--attention-backend'],
];

/** Without these the server is another server, or an open one. */
const ESSENTIAL = /^-{2}(?:model-path|host|port|tp-size|disaggregation-mode|ssl-.*|.*api-key)$/;
const CONFLICT = /compatible|conflicts|mutually exclusive|not (?:yet )?support|cannot be (?:used|combined)/;
const CONDITION =
  /\b(?:requires?|must|should|only (?:supports?|applies|works)|(?:is|are) only) (?:[^.;:(]|\.\d){1,100}/;

/** Errors name a setting as a flag, as a Python name, or by its feature. */
function settingsIn({ text }: Match, { flags }: Deployment): string[] {
  const spelt = [...text.matchAll(/(?<![\w-])(--)?([a-z]\w{0,60}(?:-\w{1,30}){0,8})|\bSGLANG_\w{1,80}/g)].flatMap(
    ([whole, dashes, words]) => {
      const flag = `--${words?.replaceAll('_', '-')}`;
      return !words || dashes ? whole : /[-_]/.test(words) && settingsTable().has(flag) ? flag : [];
    },
  );
  const features = FEATURES.flatMap(([words, flag]) => (words.test(text) ? flag : []));
  return [...new Set([...spelt, ...features])].filter((flag) => flags.get(flag) !== false && flags.get(flag) !== null);
}

function undo(deployment: Deployment, changes: readonly FlagChange[], why: string): Advice {
  const back = changes.map((change) => ({ ...change, to: change.from }));
  return toStart(
    `Go back to ${clip(listed(back.map(describeChange)), 110)}: ${why}.`,
    ...back.map(({ flag, to }) =>
      to === null || to === false ? remove(deployment, flag) : asAsked(deployment, flag, to === true ? '' : String(to)),
    ),
  );
}

function withoutNamed(deployment: Deployment, { text }: Match, named: readonly string[]): Advice | false {
  const optional = named.filter((flag) => !ESSENTIAL.test(flag));
  const [first] = optional;
  if (!first) return false;
  if (optional.length > 1 && CONFLICT.test(text))
    return toStart(`Start without one of ${clip(listed(optional), 130)}: SGLang refuses them together.`);
  const [condition] = CONDITION.exec(text) ?? [];
  return condition
    ? toStart(`Meet the condition ("${condition.trim()}"), or start without ${first}.`)
    : toStart(`Start without ${first}: SGLang refuses it with this model, device or value.`, remove(deployment, first));
}

/** The best that is known: its own cure, what changed since the last good start, its own words, the settings it names. */
export function mendRefusedSettings({ deployment, match }: Situation): Advice[] {
  const { worker, run } = match;
  const before = lastGoodRun(worker, run)?.config;
  // With DP attention the chunk size is printed divided, so its old value cannot be passed as it stands.
  const changed = (before && run.config ? changedFlags(before, run.config) : []).filter(
    ({ flag }) => !(before?.enable_dp_attention === true && /chunked-prefill|conservativeness/.test(flag)),
  );
  const named = settingsIn(match, deployment);
  const culprits = changed.filter(({ flag }) => named.includes(flag));
  const cure = namedCure(deployment, match);
  const words = ownAdvice(match);
  const among = `of the ${changed.length} flags that changed since the last good start, the error names no other`;
  const advice = [
    cure && toStart(`${cure.text}, as the error asks.`, ...cure.changes),
    culprits.length > 0 && undo(deployment, culprits, changed.length > 1 ? among : 'the last good start had that'),
    !cure && words && toStart(`Follow the error's own advice: "${clip(words, 165)}".`),
    culprits.length === 0 && changed.length > 0 && undo(deployment, changed, 'the last good start had that'),
    !cure && withoutNamed(deployment, match, named),
  ].flatMap((each) => each || []);
  return advice.length > 0
    ? advice
    : [
        toStart(
          'Start with only --model-path and --tp-size, then add the other flags back in halves: the error does not say which one it refuses.',
        ),
      ];
}

export function enableRequestedFeature({ deployment, match }: Situation): Advice {
  const cure = namedCure(deployment, match);
  return verifiedBy('The same request is answered with 200.')(
    `${cure?.text ?? 'Start the server with the flag that the error names'}, if callers are meant to use this feature.`,
    ...(cure?.changes ?? []),
  );
}

export function outsideLoaderAndKernels(subject: Subject): boolean {
  return !passesThrough(/model_loader|transformers|load_weights|triton|flashinfer|\/aiter\//, 2)(subject);
}
