import { set } from '../deployment/change.js';
import type { Subject } from '../model/recognition.js';
import { findTheKernel, toAvoid } from './cuda-fault/advice.js';
import { fitted } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { framesOf } from './shared/exceptions.js';
import { bypassOnStack } from './shared/features.js';
import { againIfAtStart, ownCure } from './shared/last-resort.js';
import { nanCrashCures } from './shared/nan.js';
import { lineNear } from './shared/neighbours.js';

const DEVICE_ASSERTION = /block: ?\[\d+,\d+,\d+\]/;

/** Many a harmless line mentions a CUDA error. */
function isRaised({ event, text }: Subject): boolean {
  return (
    event.kind === 'exception' ||
    /^\s*(?:what\(\)|Failed: |CUDA [Ee]rror|HIP error)|terminated with exception/.test(text)
  );
}

export const cudaFault = defineRule({
  id: 'cuda-fault',
  title: 'GPU kernel fault',
  explanation: 'A computation on the GPU failed, which the process that ran it cannot survive.',
  kind: 'cause',
  family: 'fault',
  source: 'PyTorch: c10/cuda/CUDAException.cpp',
  matchers: [
    {
      phrases: ['Memory access fault by GPU', 'HSA_STATUS_ERROR', 'HW Exception by GPU'],
      harm: 'fatal',
      advice: findTheKernel,
    },
    {
      phrases: [
        ...['illegal memory access', 'illegal instruction was', 'device-side assert triggered'],
        ...['unspecified launch failure', 'misaligned address', 'launch timed out'],
        ...['CUDA_ERROR_ILLEGAL', 'CUDA_ERROR_LAUNCH', 'cudaErrorIllegal', 'cudaErrorLaunch'],
        ...['hipErrorIllegal', 'hipErrorLaunch', 'CUDA Exception: Warp'],
        ...['aicore exception', 'aivector error', 'aivec error', 'aicore error', 'AI Core Error'],
        ...['vector core exception', 'MTE instruction is out of range'],
      ],
      harm: 'fault',
      advice: findTheKernel,
    },
    {
      phrases: ['CUDA warning: '],
      pattern: /illegal|launch failure|device-side assert/,
      inWarnings: true,
      strength: 'generic',
      harm: 'fault',
      advice: findTheKernel,
    },
    {
      phrases: ['Assertion `probability tensor contains'],
      harm: 'fault',
      summary: "a GPU kernel asserts: the sampler's probabilities are NaN",
      advice: fitted(nanCrashCures),
    },
    {
      phrases: ['Assertion `srcIndex < srcSelectDimSize'],
      pattern: DEVICE_ASSERTION,
      harm: 'fault',
      summary: 'a GPU kernel asserts: srcIndex < srcSelectDimSize, a look-up outside its table',
      advice: (sighting, story) => [
        toAvoid(
          "Check that the tokenizer is the model's own (--tokenizer-path) and that callers send no input_ids beyond its vocabulary: this is usually a token id that the embedding table lacks.",
        ),
        ...findTheKernel(sighting, story),
      ],
    },
    {
      phrases: ['Assertion `'],
      pattern: DEVICE_ASSERTION,
      harm: 'fault',
      summary: ({ text }) => `a GPU kernel asserts: ${text.slice(text.indexOf('Assertion `') + 10)}`,
      advice: findTheKernel,
    },
    {
      phrases: ['peer access is not supported'],
      when: isRaised,
      harm: 'fault',
      advice: fitted((deployment) => {
        const change = set(deployment, '--enable-p2p-check') ?? set(deployment, '--disable-custom-all-reduce');
        const why = "these GPUs cannot reach each other's memory";
        return toAvoid(
          change ? `Add ${change.text}: ${why}.` : `Choose GPUs that ${deployment.smi} shows as linked: ${why}.`,
          change,
        );
      }),
      restart: { answer: 'does-not-help', reason: 'it fails the same way at each start; change the flags first' },
    },
    {
      phrases: ['when stream is capturing', 'previous error during capture'],
      when: isRaised,
      strength: 'placed',
      harm: 'fault',
      advice: fitted((deployment, sighting) => {
        const bypass = bypassOnStack(deployment, framesOf(sighting));
        const graphs = set(deployment, '--disable-cuda-graph');
        return [
          ...(bypass
            ? [
                toAvoid(
                  `${bypass.words}: a call in ${bypass.feature} cannot be captured. This is no lack of memory.`,
                  bypass.change,
                ),
              ]
            : []),
          toAvoid(
            `Upgrade SGLang${graphs ? `, or add ${graphs.text} and accept slower decoding` : ''}: a call cannot be captured in a graph.`,
            graphs,
          ),
        ];
      }),
    },
    {
      phrases: ['busy or unavailable'],
      when: isRaised,
      strength: 'placed',
      harm: 'fault',
      advice: fitted(({ smi }, sighting, story) =>
        // A context that an earlier fault has broken gives this error too.
        sighting.run.batches > 0 || lineNear(sighting, /launch failure|illegal/)
          ? findTheKernel(sighting, story)
          : toAvoid(
              `Look for another process on the GPU with ${smi}, and for the compute mode Exclusive_Process, which admits only one: nvidia-smi -c DEFAULT lifts it.`,
            ),
      ),
    },
    {
      phrases: [
        ...['CUDA error', 'CUDA Error', 'Cuda error', 'HIP error', 'MUSA error', 'Triton Error ['],
        ...['CUBLAS_STATUS_', 'CUDNN_STATUS_', 'HIPBLAS_STATUS_', 'AcceleratorError'],
        ...['CUDA driver error', 'CUDA runtime error', 'CUDA unknown error'],
        ...['ACL stream synchronize failed', 'NPU function error', 'NPU error', 'call aclnn', 'ACL api failed'],
        'The Inner error is reported as above',
      ],
      // With these codes CANN refuses an operator's arguments or cannot find its kernel, so none ran.
      pattern: /^(?!.*error code is [15]61\d{3})/,
      when: isRaised,
      strength: 'placed',
      harm: 'fault',
      advice: fitted((deployment, sighting, story) => [
        ...ownCure(sighting, deployment),
        ...findTheKernel(sighting, story),
      ]),
    },
    // These Xids report a fault in the program, not in the GPU.
    {
      on: ['kernel'],
      phrases: ['NVRM: Xid'],
      pattern: /\): (?:13|31|43),(?!.{0,40}name=(?!sgl|python|<unknown))/,
      harm: 'fault',
      advice: findTheKernel,
    },
    // A kernel that never ends gives these, and so can a failing GPU.
    {
      on: ['kernel'],
      phrases: ['NVRM: Xid'],
      pattern: /\): (?:8|109),(?!.{0,40}name=(?!sgl|python|<unknown))/,
      harm: 'fault',
      probable: true,
      summary: ({ text }) => `the GPU stops answering: ${text}`,
      advice: findTheKernel,
    },
  ],
  lookalikes: ['gpu-oom', 'host-oom', 'gpu-hardware'],
  restart: againIfAtStart,
});
