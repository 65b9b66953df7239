import { at, crash, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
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
  nearMisses: {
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
