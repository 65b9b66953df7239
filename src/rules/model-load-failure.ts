import { remove, set } from '../deployment/change.js';
import { numberFlag } from '../deployment/deployment.js';
import type { Matcher, Restart } from '../model/rule.js';
import { clip } from '../text/wording.js';
import { failsAgain, fitted, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { any, figures, passesThrough } from './shared/exceptions.js';

const loading = passesThrough(
  /:_?(?:load_weights?\w*|\w*weight_loader\w*|load_model|from_pretrained|get_tokenizer|get_processor|get_config|process_weights_after_loading)$|model_loader\/|huggingface_hub\/|safetensors\/|modelscope\/|configs\/model_config\.py|models\/registry\.py/,
);

/** A caller's image URL is refused with the same statuses. */
const aboutTheHub = any(loading, ({ text }) => /huggingface|[Gg]ated/.test(text));

const cure = verifiedBy('Every rank prints "Load weight end".');
const MAY_PASS: Restart = { answer: 'unknown', reason: 'the next start succeeds only if this was a passing fault' };

const NOT_FOUND = fitted(({ flags }) => {
  const path = flags.get('--model-path');
  return cure(
    `Point --model-path${path ? ` (now ${clip(String(path), 40)})` : ''} at the folder with config.json, the tokenizer and all weight files, as the server's container sees it. The files were not found.`,
  );
});
const NEWER = fitted((_, sighting) => {
  const name = figures(
    sighting,
    /model type `([\w-]{1,40})|\['(\w{1,60})'|^KeyError: '([\w-]{1,40})'|: (\w{1,60}) has no SG/,
  ).find(Boolean);
  return cure(
    `Upgrade SGLang, and with it transformers, to the release that the model's page names: this one does not know ${name ?? 'the architecture'}.`,
  );
});
const MISMATCH = fitted((deployment) => {
  const why = "The checkpoint does not match SGLang's code for this model";
  const forced = typeof deployment.flags.get('--quantization') === 'string';
  const upgrade = "upgrade SGLang, or use the publisher's own checkpoint in place of a converted one";
  return forced
    ? cure(
        `${why}: start without --quantization if you pass it. Otherwise ${upgrade}.`,
        remove(deployment, '--quantization'),
      )
    : cure(`${why}: ${upgrade}.`);
});
const WRONG_SHAPE = fitted((deployment, sighting, story) => {
  const tp = numberFlag(deployment, '--tp-size') ?? 1;
  const half = tp % 2 === 0 ? set(deployment, '--tp-size', tp / 2) : null;
  const split = half
    ? [cure(`If the weights fit, try ${half.text}: some checkpoints cannot be split among ${tp} ranks.`, half)]
    : [];
  return [MISMATCH(sighting, story), split].flat();
});

function named(phrases: string[], advice: Matcher['advice'], more: Partial<Matcher> = {}): Matcher {
  return { on: ['exception'], phrases, harm: 'fault', advice, ...more };
}

function placed(form: Partial<Matcher>): Matcher {
  return { on: ['exception'], strength: 'placed', harm: 'fault', ...form };
}

export const modelLoadFailure = defineRule({
  id: 'model-load-failure',
  title: 'Model failed to load',
  explanation: "The server could not fetch or read the model's files.",
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/model_loader/loader.py',
  matchers: [
    named(
      ['No space left on device', 'Disk quota exceeded'],
      cure(
        'Free disk space, or set HF_HOME (or --download-dir) to a larger disk: the download filled this one. The cache is in ~/.cache/huggingface by default.',
      ),
      { when: loading },
    ),
    named(
      ['Permission denied', 'Read-only file system'],
      cure(
        "Let the server's user read the model's folder and write to the cache, or set HF_HOME to a folder that it owns.",
      ),
      { when: loading },
    ),
    named(
      ['gated repo', 'GatedRepoError', '401 Client Error', '403 Client Error'],
      cure(
        "Set HF_TOKEN for the server, from an account that has accepted the model's licence. Check the spelling of --model-path too: the Hub answers a wrong name in the same way.",
      ),
      { when: aboutTheHub },
    ),
    named(
      ['trust_remote_code=True'],
      fitted((deployment) =>
        cure(
          'Add --trust-remote-code if you trust the publisher: the checkpoint brings Python code of its own.',
          set(deployment, '--trust-remote-code'),
        ),
      ),
    ),
    named(
      ['SafetensorError', 'deserializing header', 'PytorchStreamReader failed'],
      cure(
        'Download the checkpoint again (in a git clone, run git lfs pull): a weight file is cut, or is only a pointer.',
      ),
    ),
    named(
      [
        'does not recognize this architecture',
        'Unrecognized configuration class',
        'Model architectures [',
        'has no SGlang implementation',
        'Unsupported architectures',
        'untagged enum ModelWrapper',
      ],
      NEWER,
    ),
    named(
      [
        "couldn't connect to 'https://huggingface",
        '429 Client Error',
        'LocalEntryNotFoundError',
        'OfflineModeIsEnabled',
      ],
      cure(
        'Download the model beforehand and give --model-path its folder, or set https_proxy or HF_ENDPOINT: the Hub cannot be reached, and the cache lacks the files.',
      ),
      { restart: MAY_PASS, when: aboutTheHub },
    ),
    named(
      [
        'huggingface_hub.',
        'Repo id must',
        'is not a local folder',
        'Incorrect path_or_model_id',
        'does not appear to have a file named',
        'Unrecognized model in',
        "Can't load tokenizer",
        'Cannot find any model weights',
        "Can't load the configuration",
        'Failed to load the tokenizer',
      ],
      NOT_FOUND,
    ),
    named(
      ["ranks that didn't finish loading"],
      cure(
        "Read the other ranks' logs, and journalctl -k, for an OOM. If they were only slow, copy the model to a local disk: ranks wait eight minutes for each other.",
      ),
      { restart: MAY_PASS },
    ),
    named(['loaded_weight.shape', 'Attempted to load weight'], WRONG_SHAPE),
    named(['not initialized from checkpoint', 'in loading state_dict'], MISMATCH),
    placed({ pattern: /^KeyError: /, when: passesThrough(/configuration_auto\.py/, 1), advice: NEWER }),
    placed({
      pattern: /^KeyError: ['"][\w.]{1,200}\.(?:\w{0,20}weight\w{0,20}|bias|\w{0,20}scales?|qzeros|g_idx)['"]/,
      advice: MISMATCH,
    }),
    placed({
      pattern: /^(?:FileNotFound|OS)Error.{0,400}(?:\.safetensors|\.gguf|config\.json|tokenizer\.(?:json|model))/,
      advice: NOT_FOUND,
    }),
    placed({ when: passesThrough(/weight_loader\w*$|:_?load_\w{1,30}_weight$/, 2), advice: WRONG_SHAPE }),
    placed({ when: loading, advice: MISMATCH }),
  ],
  lookalikes: ['gpu-oom', 'host-oom'],
  restart: failsAgain,
});
