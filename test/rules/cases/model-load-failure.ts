import { dies, saying } from '../../deployment/saying.js';
import { at, crash, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const LOADER = 'model_loader/loader.py:load_model';

export default {
  fires: {
    ...saying({
      'a full disk': [dies('', 'OSError: [Errno 28] No space left on device', LOADER), 'Free disk space'],
      'a Hub that cannot be reached': [
        dies('', "OSError: We couldn't connect to 'https://huggingface.co' to load the files"),
        'Download the model beforehand',
      ],
      'remote code': [
        dies('', 'ValueError: Please pass the argument `trust_remote_code=True`'),
        'Add --trust-remote-code',
      ],
      'a model type that transformers lacks': [
        crash(0, "KeyError: 'new_moe'", { frames: ['transformers/models/auto/configuration_auto.py:__getitem__'] }),
        'does not know new_moe',
      ],
      'a tensor name under a forced quantisation': [
        dies("quantization='awq'", "KeyError: 'model.layers.0.w2_qweight'"),
        'without --quantization',
      ],
      'a shape that may not split': [
        dies('tp_size=8', 'AssertionError: Attempted to load weight (torch.Size([8])) into parameter'),
        'try --tp-size 4',
      ],
      'any other error while loading': [dies('', 'TypeError: bad operand', LOADER), 'does not match'],
    }),
    'a path with 403 in it': {
      log: crash(0, "FileNotFoundError: No such file or directory: '/m/20250403/model-1.safetensors'"),
      says: 'The files were not found',
    },
    'a tensor size with 401 in it': {
      log: crash(0, 'RuntimeError: The size of tensor a (14016) must match the size of tensor b (7168)', {
        frames: ['sglang/srt/layers/linear.py:weight_loader'],
      }),
      says: 'The checkpoint does not match',
    },
    'a missing shard, with no frames': {
      log: 'FileNotFoundError: No such file or directory: "/m/model-00002.safetensors"',
      says: '--model-path',
    },
    'any error in the weight loader': {
      log: crash(0, 'RuntimeError: start (0) + length (64) exceeds dimension size (32).', {
        frames: ['sglang/srt/layers/linear.py:weight_loader'],
      }),
      says: 'RuntimeError: start (0) + length (64) exceeds dimension size (32).',
    },
    'a gated repository': { log: 'OSError: You are trying to access a gated repo.', says: 'HF_TOKEN' },
    'a damaged file': {
      log: 'safetensors_rust.SafetensorError: Error while deserializing header: HeaderTooLarge',
      says: 'Download the checkpoint again',
    },
    'an unknown architecture': {
      log: "ValueError: Model architectures ['NewForCausalLM'] are not supported for now.",
      says: 'Upgrade',
    },
  },
  examples: [
    ...[
      '[Errno 122] Disk quota exceeded',
      '[Errno 13] Permission denied',
      '[Errno 30] Read-only file system',
      'GatedRepoError',
      '401 Client Error',
      '403 Client Error',
      'PytorchStreamReader failed reading zip archive',
      'Transformers does not recognize this architecture.',
      'Unrecognized configuration class',
      'M has no SGlang implementation',
      'Unsupported architectures: M.',
      'data did not match any variant of untagged enum ModelWrapper',
      '429 Client Error: Too Many Requests',
      'Repo id must be in the form',
      '/m is not a local folder',
      "Incorrect path_or_model_id: '/m'.",
      '/m does not appear to have a file named config.json.',
      'Unrecognized model in /m.',
      "Can't load tokenizer for '/m'.",
      'Cannot find any model weights with `/m`',
      "Can't load the configuration of '/m'.",
      'Failed to load the tokenizer.',
      "TP rank 0 could finish the model loading, but there are other ranks that didn't finish loading.",
      'param_data.shape=(1,), loaded_weight.shape=(2,)',
      'Some weights are not initialized from checkpoints',
      'Error(s) in loading state_dict for M',
    ].map((message) => dies('', `OSError: ${message}`, LOADER)),
    ...['LocalEntryNotFoundError', 'OfflineModeIsEnabled', 'RevisionNotFoundError'].map((type) =>
      dies('', `huggingface_hub.errors.${type}: no files`, LOADER),
    ),
  ],
  nearMisses: {
    "a caller's image that is refused": {
      log: crash(0, 'requests.exceptions.HTTPError: 403 Client Error: Forbidden'),
      is: 'unhandled-exception',
    },
    'a full disk outside the loader': {
      log: crash(0, 'OSError: [Errno 28] No space left on device'),
      is: 'unhandled-exception',
    },
    'a missing generation config': {
      log: [
        at(0, 'Failed to load generation config for m: m does not appear to have a file named generation_config.json.'),
        ready(9),
      ],
    },
    'an OOM in the loader': {
      log: crash(0, 'torch.OutOfMemoryError: CUDA out of memory.', { frames: ['sglang/srt/models/x.py:load_weights'] }),
      is: 'gpu-oom',
    },
  },
} satisfies RuleCases;
