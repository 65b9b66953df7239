// Refusals that are known by their shape, and not by their words.
import { asAsked, remove } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import { settingsTable } from '../../deployment/table.js';
import type { Sighting } from '../../model/observed.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { clip, listed } from '../../text/wording.js';
import { changedFlags, describeChange, type FlagChange } from '../../track/config.js';
import { lastGoodRun } from '../../track/history.js';
import { fitted, toStart, verifiedBy } from '../shared/cures.js';
import { all, any, headless, ofType, passesThrough, whileStarting } from '../shared/exceptions.js';
import { namedCure, ownAdvice } from '../shared/named-cure.js';
import { REFUSED_BY_PARSER } from './arguments.js';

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

const refusal = ofType(/^(?:Value|Assertion|NotImplemented|Runtime)Error$|^Exception$/);

/** Errors name a setting as a flag, as a Python name, or by its feature. */
function settingsIn({ text }: Sighting, { flags }: Deployment): string[] {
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

function withoutNamed(deployment: Deployment, { text }: Sighting, named: readonly string[]): Advice | false {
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
function mend(deployment: Deployment, sighting: Sighting): Advice[] {
  const { worker, run } = sighting;
  const before = lastGoodRun(worker, run)?.config;
  // With DP attention the chunk size is printed divided, so its old value cannot be passed as it stands.
  const changed = (before && run.config ? changedFlags(before, run.config) : []).filter(
    ({ flag }) => !(before?.enable_dp_attention === true && /chunked-prefill|conservativeness/.test(flag)),
  );
  const named = settingsIn(sighting, deployment);
  const culprits = changed.filter(({ flag }) => named.includes(flag));
  const cure = namedCure(deployment, sighting);
  const words = ownAdvice(sighting);
  const among = `of the ${changed.length} flags that changed since the last good start, the error names no other`;
  const advice = [
    cure && toStart(`${cure.text}, as the error asks.`, ...cure.changes),
    culprits.length > 0 && undo(deployment, culprits, changed.length > 1 ? among : 'the last good start had that'),
    !cure && words && toStart(`Follow the error's own advice: "${clip(words, 165)}".`),
    culprits.length === 0 && changed.length > 0 && undo(deployment, changed, 'the last good start had that'),
    !cure && withoutNamed(deployment, sighting, named),
  ].flatMap((each) => each || []);
  return advice.length > 0
    ? advice
    : [
        toStart(
          'Start with only --model-path and --tp-size, then add the other flags back in halves: the error does not say which one it refuses.',
        ),
      ];
}

const advice = fitted(mend);

export const REFUSALS: readonly Matcher[] = [
  { ...REFUSED_BY_PARSER, harm: 'fatal', advice },
  {
    // A request needs a feature that the server was started without.
    phrases: [
      'when launching the server',
      'when you launch the server',
      '` to enable this feature',
      'LoRA is not enabled',
    ],
    harm: 'none',
    advice: fitted((deployment, sighting) => {
      const cure = namedCure(deployment, sighting);
      return verifiedBy('The same request is answered with 200.')(
        `${cure?.text ?? 'Start the server with the flag that the error names'}, if callers are meant to use this feature.`,
        ...(cure?.changes ?? []),
      );
    }),
  },
  {
    // The advice under a failed graph capture names flags whatever went wrong.
    on: ['exception'],
    pattern:
      /^(?!.*(?:[Cc]apture [\w -]{1,30} graph failed|Possible s|trust.remote.code|Command '|pip install)).*\s[`'"]?(?:--[a-z]{2,20}-?[a-z]|SGLANG_[A-Z])/,
    when: all(refusal, any(whileStarting, headless)),
    strength: 'placed',
    harm: 'fault',
    advice,
  },
  {
    on: ['exception'],
    when: passesThrough(/server_args\w*\.py|router_args\.py|argparse\w*\.py|arg_groups\//, 1),
    strength: 'placed',
    harm: 'fault',
    advice,
  },
  {
    on: ['exception'],
    pattern:
      /not (?:yet |currently )?(?:supported|compatible|support\b|implemented for)|[Uu]nsupported|incompatible|only (?:supports?|works)|cannot be (?:used|enabled)|\b(?:must|should) be (?:set|enabled|disabled|used)|Invalid \w+ backend|Please (?:set|disable|enable|specify)/,
    when: all(
      refusal,
      whileStarting,
      // The operating system and the kernel libraries use the same words for things that no flag sets.
      ({ text }) => !/(?:family|Operation|Protocol) not supported/.test(text),
      (subject) => !passesThrough(/model_loader|transformers|load_weights|triton|flashinfer|\/aiter\//, 2)(subject),
    ),
    strength: 'placed',
    harm: 'fault',
    probable: true,
    advice,
  },
];
