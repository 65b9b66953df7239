import type { Subject } from '../model/recognition.js';
import type { Matcher } from '../model/rule.js';
import * as advice from './gpu-oom/advice.js';
import { summary } from './gpu-oom/figures.js';
import { defineRule } from './shared/define.js';
import { all, any, passesThrough } from './shared/exceptions.js';
import { diedOfSomethingElse, sameProcessServed } from './shared/exclusions.js';

const ON_A_DEVICE = /(?:cuda|hip|npu|xpu|musa|gpu|cublas|cudnn|hsa_|cumem|torch|triton|nccl)|^OutOfMemoryError|EL0004/i;
const AT_EACH_START = {
  answer: 'does-not-help',
  reason: 'it runs out of memory at the same point of each start',
} as const;

/** Advice that mentions running out of memory is not evidence of it. */
function happened({ text }: Subject): boolean {
  return !/\b(?:[Ii]f you|may|might|avoid|prevent)\b[^.]{0,60}out of memory|ray\.exceptions|out of resource/.test(text);
}

/** The frames say what the memory was wanted for, and that decides the cure. */
function during(phase: (subject: Subject) => boolean, form: Pick<Matcher, 'advice' | 'restart'>): Matcher {
  return {
    phrases: ['out of memory'],
    pattern: ON_A_DEVICE,
    when: all(happened, phase),
    harm: 'fault',
    summary,
    ...form,
  };
}

const capturing = any(passesThrough(/:_?capture\w*$|:init_\w*graphs?$/), ({ text }) =>
  /Capture .{0,30}graph/.test(text),
);
const prefillGraphs = any(passesThrough(/(?:prefill|piecewise)_cuda_graph_runner/), ({ text }) =>
  text.includes('Capture prefill'),
);

export const gpuOom = defineRule({
  id: 'gpu-oom',
  title: 'GPU OOM',
  explanation: 'The server needed more GPU memory than was free.',
  kind: 'cause',
  family: 'fault',
  source: 'PyTorch: c10/cuda/CUDACachingAllocator.cpp',
  matchers: [
    {
      phrases: ['memory capacity is unbalanced'],
      harm: 'fault',
      advice: advice.forUnbalanced,
      restart: { answer: 'does-not-help', reason: 'each start fails while another process holds those GPUs' },
    },
    during(passesThrough(/:(?:create_weights|load_weights|load_model)$|model_loader\//), {
      advice: advice.forWeights,
      restart: AT_EACH_START,
    }),
    during(all(capturing, prefillGraphs), { advice: advice.forPrefillGraphs, restart: AT_EACH_START }),
    during(capturing, { advice: advice.forDecodeGraphs, restart: AT_EACH_START }),
    during(passesThrough(/memory_pool\.py:(?:_{0,2}init|_create_buffers)|:init_memory_pool$/), {
      advice: advice.forPools,
      restart: AT_EACH_START,
    }),
    during(passesThrough(/logprob/, 4), { advice: advice.forLogprobs }),
    during(passesThrough(/:get_(?:image|video)_feature$|attention\/vision\.py/), { advice: advice.forVision }),
    during(passesThrough(/:_?forward_extend$/), { advice: advice.forPrefill }),
    during(passesThrough(/:_?forward_decode$/), { advice: advice.forDecode }),
    {
      phrases: ['Cuda failure', 'CUDA failure'],
      pattern: /out of memory/,
      inWarnings: true,
      harm: 'fault',
      advice: advice.forAnyPhase,
    },
    {
      phrases: [
        'out of memory',
        'OutOfMemoryError',
        'OUT_OF_MEMORY',
        'ErrorOutOfMemory',
        'ErrorMemoryAllocation',
        'STATUS_ALLOC_FAILED',
        'HSA_STATUS_ERROR_OUT_OF_RESOURCES',
        'Failed to CUDA calloc',
        'EL0004',
      ],
      pattern: ON_A_DEVICE,
      when: happened,
      harm: 'fault',
      summary,
      advice: advice.forAnyPhase,
    },
  ],
  lookalikes: ['host-oom', 'kv-cache-exhausted', 'gpu-hardware'],
  ruleOut: (story) => sameProcessServed(story) ?? diedOfSomethingElse(story),
});
