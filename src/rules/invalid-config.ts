import type { Sighting } from '../model/observed.js';
import type { Advice, Story } from '../model/rule.js';
import { listed } from '../text/wording.js';
import { changedFlags, numberSetting } from '../track/config.js';
import { lastGoodRun } from '../track/history.js';
import { defineRule } from './shared/define.js';
import { all, any, figures, headless, ofType, passesThrough, whileStarting } from './shared/exceptions.js';

const FLAG = /--[a-z][\w-]{1,60}/g;
const STARTS = 'The server reaches "ready to roll".';
const refusal = ofType(/^(?:Value|Assertion|NotImplemented|Runtime)Error$|^Exception$/);

function raiseFraction({ run, text }: Sighting): Advice {
  const fraction = /mem_fraction_static=([\d.]+)/.exec(text)?.[1] ?? numberSetting(run.config, 'mem_fraction_static');
  return {
    text: `Raise --mem-fraction-static${fraction ? ` from ${fraction}` : ''}: the weights leave no room for the KV pool. This is the opposite of the cure for a GPU OOM. If it is near 0.9 already, free the GPUs, raise --tp-size or quantise.`,
    verify: 'The start-up log shows a positive max_total_num_tokens.',
  };
}

function advise({ root: { sighting, run, worker } }: Story): Advice[] {
  if (!sighting || 'advice' in sighting.matcher) return [];
  const before = lastGoodRun(worker, run)?.config;
  const changed = before && run.config ? changedFlags(before, run.config).map(({ flag }) => flag) : [];
  const [replacement] = figures(sighting, /[Uu]se (--[a-z][\w-]{1,60}) instead/);
  const named = [...new Set(sighting.text.match(FLAG))].filter((flag) => flag !== replacement);
  const culprits = named.some((flag) => changed.includes(flag))
    ? named.filter((flag) => changed.includes(flag))
    : named;

  let fix =
    changed.length > 0
      ? `Undo the changed flags (${listed(changed)}) one at a time.`
      : 'Correct the setting that the error describes.';
  if (culprits.length > 0)
    fix = replacement
      ? `Replace ${listed(culprits)} with ${replacement}.`
      : `Change ${listed(culprits)} as the error says.`;
  if (sighting.text.includes('unrecognized arguments')) {
    const respelt = named.filter((flag) => flag.includes('_')).map((flag) => flag.replaceAll('_', '-'));
    fix =
      respelt.length > 0
        ? `Spell flags with hyphens: ${listed(respelt)}.`
        : `This SGLang version does not know ${listed(named) || 'that argument'}: check --help.`;
  }
  const among =
    changed.length > 1 && culprits.some((flag) => changed.includes(flag))
      ? ` Of the ${changed.length} changed flags, the error names only ${listed(culprits)}.`
      : '';
  return [{ text: `${fix}${among}`, verify: STARTS }];
}

export const invalidConfig = defineRule({
  id: 'invalid-config',
  title: 'Invalid configuration',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/server_args.py',
  matchers: [
    {
      phrases: [': error: '],
      pattern: /: error: (?:unrecognized arguments|argument |the following arguments|ambiguous option)/,
      harm: 'fatal',
      anyProgram: true,
      when: ({ text }) => !/launch_(?:server|router)|sglang|__main__/.test(text),
    },
    {
      phrases: [': error: '],
      pattern: /(?:launch_server|launch_router|sglang|__main__)[\w. ]{0,20}: error: /,
      harm: 'fatal',
    },
    {
      phrases: [
        'increase --mem-fraction-static',
        'aise --mem-fraction-static',
        'no GPU memory for the KV cache',
        'larger than the profiled value -',
      ],
      harm: 'fault',
      inWarnings: true,
      advice: raiseFraction,
    },
    {
      phrases: [
        'Not enough host memory available',
        'Not enough host memory for V4',
        'host memory should be larger than the device memory',
      ],
      harm: 'fault',
      advice: ({ text }) => ({
        text: text.includes('should be larger')
          ? 'Raise --hicache-size or --hicache-ratio: the host pool must be larger than the device pool.'
          : 'Lower --hicache-size or --hicache-ratio. The size is for each rank, and the check keeps about 10 GB in reserve.',
        verify: STARTS,
      }),
    },
    {
      on: ['exception'],
      phrases: [
        'is not divisible by',
        'must be divisible by',
        'invalid device ordinal',
        'Duplicate GPU detected',
        'greater than the derived context_length',
        'port must be 0-65535',
        'does not match the quantization method',
        'Page size mismatch',
        'Unknown quantization method',
        'is not a built-in template name',
        'ServerArgs.__init__()',
        'only supported on GPUs with compute capability',
        'is not supported for the current GPU',
      ],
      harm: 'fault',
    },
    {
      on: ['exception'],
      when: ({ event }) =>
        event.kind === 'exception' &&
        /assert.{0,80}(?:% ?(?:self\.)?\w{0,12}[te]p_size|tp_size ?%)/.test(event.statement),
      harm: 'fault',
      summary: "an assertion fails: the model's sizes do not divide among this many ranks",
      advice: { text: 'Choose a --tp-size that divides the number of attention heads.', verify: STARTS },
    },
    {
      // A refusal that names a flag. The advice under a failed graph capture names flags whatever went wrong.
      on: ['exception'],
      pattern:
        /^(?!.*(?:[Cc]apture \w+ graph failed|Possible solutions|trust.remote.code|Command '|pip install)).*\s[`'"]?--[a-z]{2,20}-?[a-z]/,
      when: all(refusal, any(whileStarting, headless)),
      strength: 'placed',
      harm: 'fault',
    },
    {
      on: ['exception'],
      when: passesThrough(/server_args\w*\.py|router_args\.py|argparse\.py|arg_groups\//, 1),
      strength: 'placed',
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern:
        /not (?:yet |currently )?(?:supported|compatible|support\b|implemented for)|[Uu]nsupported|incompatible|only (?:supports?|works)|cannot be (?:used|enabled)|\b(?:must|should) be (?:set|enabled|disabled|used)|Invalid \w+ backend|Please (?:set|disable|enable|specify)/,
      when: all(
        refusal,
        whileStarting,
        (subject) => !passesThrough(/model_loader|transformers|load_weights|triton|flashinfer/, 2)(subject),
      ),
      strength: 'placed',
      harm: 'fault',
      probable: true,
    },
  ],
  lookalikes: ['gpu-oom', 'host-oom'],
  advise,
});
