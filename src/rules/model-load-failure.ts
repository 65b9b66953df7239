import type { Rule } from '../model/rule.js';
import { passesThrough } from './shared/exceptions.js';
import { crashLinks } from './shared/links.js';

const ID = 'model-load-failure';
const LOADING =
  /:_?(?:load_weights?\w*|\w*weight_loader\w*|load_model|from_pretrained|get_tokenizer|get_processor|get_config|process_weights_after_loading)$|model_loader\/|huggingface_hub\/|safetensors\/|modelscope\/|configs\/model_config\.py|models\/registry\.py/;

const CURES: readonly [RegExp, string][] = [
  [
    /[Gg]ated|401|403|[Uu]nauthorized/,
    'The repository needs access: accept its licence and set HF_TOKEN for the server.',
  ],
  [/trust.remote.code/, 'The checkpoint brings its own code. Read it, then pass --trust-remote-code.'],
  [
    /Repo id|RepositoryNotFound|not a local folder|does not appear to have|No such file|Cannot find any|couldn't connect|LocalEntryNotFound|Can't load/,
    'The files were not found. Check --model-path, that it is mounted in the container, and that the Hub can be reached if it is a repository id.',
  ],
  [
    /[Ss]afetensor|deserializing|zip archive|Unpickling/,
    'A weight file is cut or damaged. Download the checkpoint again and compare sizes or checksums.',
  ],
  [
    /architecture|model type|no SGlang implementation|Unrecognized/i,
    'This SGLang or transformers version does not know the architecture. Upgrade to a release that lists the model.',
  ],
];

export const modelLoadFailure: Rule = {
  id: ID,
  title: 'Model failed to load',
  kind: 'cause',
  matchers: [
    {
      on: ['exception'],
      phrases: [
        ...[
          'SafetensorError',
          'deserializing header',
          'PytorchStreamReader failed',
          'huggingface_hub.',
          'HFValidationError',
          'Repo id must',
          'gated repo',
          'is not a local folder',
          'does not appear to have a file named',
          "couldn't connect to 'https://huggingface",
        ],
        ...[
          'does not recognize this architecture',
          'Unrecognized model in',
          'Unrecognized configuration class',
          'Model architectures [',
          'has no SGlang implementation',
          'has no SGLang implementation',
          'Unsupported architectures',
          'trust_remote_code=True',
        ],
        ...[
          'Cannot find any model weights',
          'untagged enum ModelWrapper',
          'Incorrect path_or_model_id',
          'nsupported model architecture',
          'loaded_weight.shape',
          "didn't finish loading",
          "Can't load tokenizer",
          "Can't load the configuration",
          'Failed to load the tokenizer',
          'not initialized from checkpoint',
          'Attempted to load weight',
          'in loading state_dict',
        ],
      ],
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern: /^KeyError: ['"][\w.]{1,200}\.(?:\w{0,20}weight\w{0,20}|bias|\w{0,20}scales?|qzeros|g_idx)['"]/,
      strength: 'placed',
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern: /^(?:FileNotFound|OS)Error.{0,400}(?:\.safetensors|\.gguf|config\.json|tokenizer\.(?:json|model))/,
      strength: 'placed',
      harm: 'fault',
    },
    { on: ['exception'], when: passesThrough(LOADING), strength: 'placed', harm: 'fault' },
  ],
  explains: crashLinks(ID),
  lookalikes: ['gpu-oom', 'host-oom'],
  advise: ({ root }) => [
    {
      text:
        CURES.find(([pattern]) => pattern.test(root.summary))?.[1] ??
        "The checkpoint does not match SGLang's code for this model. Check --quantization and --tp-size against it, and try a newer SGLang or the publisher's own checkpoint.",
      verify: 'Every rank prints "Load weight end".',
    },
  ],
};
