import type { Sighting } from '../model/observed.js';
import type { Advice, Story } from '../model/rule.js';
import { parseGigabytes } from '../text/quantities.js';
import { numberSetting } from '../track/config.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { diedOfSomethingElse, sameProcessServed } from './shared/exclusions.js';

const WANTED = /Tried to allocate ([\d.]+ \w+)/;
const FREE = /([\d.]{1,12} \w{1,5}) (?:is )?free/;
const VERIFY =
  'The server starts and survives the same load, and nvidia-smi (or rocm-smi, npu-smi) shows a few GB free.';

function summary(sighting: Sighting): string {
  const [wanted] = figures(sighting, WANTED);
  const [device] = figures(sighting, /\b([GN]PU \d+)/);
  const [free] = figures(sighting, FREE);
  const [kind = 'GPU'] = figures(sighting, /\b([A-Z]{3,4}) out of memory/);
  return wanted
    ? `${kind} out of memory: ${wanted} wanted${device ? ` on ${device}` : ''}${free ? `, ${free} free` : ''}`
    : sighting.text;
}

function hadRoom(sighting: Sighting): boolean {
  const [wanted, free] = [WANTED, FREE].map((pattern) => parseGigabytes(figures(sighting, pattern)[0] ?? ''));
  return (free ?? 0) > (wanted ?? Infinity);
}

function advise({ root: { sighting, run }, worker }: Story): Advice[] {
  const where = `${sighting?.exception?.frames.join(' ')} ${sighting?.text}`;
  const fraction = numberSetting(run.config, 'mem_fraction_static');
  const lower = `Lower --mem-fraction-static${fraction ? ` from ${fraction} to about ${(fraction - 0.05).toFixed(2)}` : ' by about 0.05'}`;
  if (/unbalanced/.test(where))
    return [
      {
        text: 'Another process holds memory on some of these GPUs. Find it with nvidia-smi and stop it, or choose other GPUs.',
        verify: VERIFY,
      },
    ];
  if (sighting && hadRoom(sighting))
    return [
      {
        text: `More was free than was asked for, so suspect fragmentation or memory that the driver holds back. Try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. ${lower} too.`,
        verify: VERIFY,
      },
    ];
  if (/create_weights|load_weights|load_model|model_loader/.test(where)) {
    return [
      {
        text: 'The weights do not fit, and --mem-fraction-static cannot change that. Free the GPUs, raise --tp-size or use a quantised checkpoint.',
        verify: VERIFY,
      },
    ];
  }
  if (/graph_runner|[Cc]apture/.test(where))
    return [
      {
        text: `${lower}, or lower --cuda-graph-max-bs: graph capture needs memory outside the static share.`,
        verify: VERIFY,
      },
    ];
  if (sighting?.duringStart || /memory_pool/.test(where))
    return [
      {
        text: `${lower}, or --cuda-graph-max-bs if it was capturing graphs. Check that no other process holds memory on these GPUs.`,
        verify: VERIFY,
      },
    ];
  const chunk = numberSetting(run.config, 'chunked_prefill_size');
  const halve = chunk && chunk > 0 ? ` from ${chunk} to ${chunk / 2}` : '';
  const inPrefill = `--chunked-prefill-size${halve}`;
  const eitherPhase = `${inPrefill} if it failed in prefill, or --max-running-requests if in decode`;
  const alsoLower =
    worker.role === 'prefill' ? inPrefill : worker.role === 'decode' ? '--max-running-requests' : eitherPhase;
  return [{ text: `${lower}, which leaves more room for activations. Also lower ${alsoLower}.`, verify: VERIFY }];
}

export const gpuOom = defineRule({
  id: 'gpu-oom',
  title: 'GPU OOM',
  kind: 'cause',
  family: 'fault',
  source: 'PyTorch: c10/cuda/CUDACachingAllocator.cpp',
  matchers: [
    {
      phrases: [
        'out of memory',
        'OutOfMemoryError',
        'OUT_OF_MEMORY',
        'ErrorOutOfMemory',
        'ErrorMemoryAllocation',
        'STATUS_ALLOC_FAILED',
        'OUT_OF_RESOURCES',
        'Failed to CUDA calloc',
        'memory capacity is unbalanced',
        'EL0004',
      ],
      pattern:
        /(?:cuda|hip|npu|xpu|musa|gpu|cublas|cudnn|hsa_|cumem|torch|triton|nccl)|^OutOfMemoryError|capacity is unbalanced|EL0004/i,
      // Advice that mentions running out of memory is not evidence of it.
      when: ({ text }) =>
        !/\b(?:[Ii]f you|may|might|avoid|prevent)\b[^.]{0,60}out of memory|ray\.exceptions|out of resource/.test(text),
      harm: 'fault',
      summary,
    },
    { phrases: ['Cuda failure', 'CUDA failure'], pattern: /out of memory/, inWarnings: true, harm: 'fault' },
  ],
  lookalikes: ['host-oom', 'kv-cache-exhausted', 'gpu-hardware'],
  ruleOut: (story) => sameProcessServed(story) ?? diedOfSomethingElse(story),
  advise,
});
