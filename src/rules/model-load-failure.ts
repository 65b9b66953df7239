import type { Advice, Matcher } from '../model/rule.js';
import { defineRule } from './shared/define.js';
import { passesThrough } from './shared/exceptions.js';

const LOADING =
  /:_?(?:load_weights?\w*|\w*weight_loader\w*|load_model|from_pretrained|get_tokenizer|get_processor|get_config|process_weights_after_loading)$|model_loader\/|huggingface_hub\/|safetensors\/|modelscope\/|configs\/model_config\.py|models\/registry\.py/;

const cure = (text: string): Advice => ({ text, verify: 'Every rank prints "Load weight end".' });
const NOT_FOUND = cure(
  'The files were not found. Check --model-path, that it is mounted in the container, and that the Hub can be reached if it is a repository id.',
);
const MISMATCH = cure(
  "The checkpoint does not match SGLang's code for this model. Check --quantization and --tp-size against it, and try a newer SGLang or the publisher's own checkpoint.",
);

function named(advice: Advice, ...phrases: string[]): Matcher {
  return { on: ['exception'], phrases, harm: 'fault', advice };
}

export const modelLoadFailure = defineRule({
  id: 'model-load-failure',
  title: 'Model failed to load',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/model_loader/loader.py',
  matchers: [
    named(
      cure('The repository needs access: accept its licence and set HF_TOKEN for the server.'),
      'gated repo',
      'GatedRepoError',
      '401 Client Error',
      '403 Client Error',
    ),
    named(
      cure('The checkpoint brings its own code. Read it, then pass --trust-remote-code.'),
      'trust_remote_code=True',
    ),
    named(
      cure('A weight file is cut or damaged. Download the checkpoint again and compare sizes or checksums.'),
      'SafetensorError',
      'deserializing header',
      'PytorchStreamReader failed',
    ),
    named(
      cure(
        'This SGLang or transformers version does not know the architecture. Upgrade to a release that lists the model.',
      ),
      ...[
        'does not recognize this architecture',
        'Unrecognized model in',
        'Unrecognized configuration class',
        'Model architectures [',
      ],
      ...[
        'has no SGlang implementation',
        'has no SGLang implementation',
        'Unsupported architectures',
        'nsupported model architecture',
      ],
    ),
    named(
      NOT_FOUND,
      ...[
        'huggingface_hub.',
        'HFValidationError',
        'Repo id must',
        'is not a local folder',
        'Incorrect path_or_model_id',
      ],
      ...['does not appear to have a file named', "couldn't connect to 'https://huggingface", "Can't load tokenizer"],
      ...['Cannot find any model weights', "Can't load the configuration", 'Failed to load the tokenizer'],
    ),
    named(
      MISMATCH,
      ...['untagged enum ModelWrapper', 'loaded_weight.shape', "didn't finish loading", 'Attempted to load weight'],
      ...['not initialized from checkpoint', 'in loading state_dict'],
    ),
    {
      on: ['exception'],
      pattern: /^KeyError: ['"][\w.]{1,200}\.(?:\w{0,20}weight\w{0,20}|bias|\w{0,20}scales?|qzeros|g_idx)['"]/,
      advice: MISMATCH,
      strength: 'placed',
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern: /^(?:FileNotFound|OS)Error.{0,400}(?:\.safetensors|\.gguf|config\.json|tokenizer\.(?:json|model))/,
      advice: NOT_FOUND,
      strength: 'placed',
      harm: 'fault',
    },
    { on: ['exception'], when: passesThrough(LOADING), strength: 'placed', harm: 'fault', advice: MISMATCH },
  ],
  lookalikes: ['gpu-oom', 'host-oom'],
});
