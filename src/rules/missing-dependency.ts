import type { Advice, Story } from '../model/rule.js';
import { defineRule } from './shared/define.js';
import { all, figures, ofType, passesThrough } from './shared/exceptions.js';

const CURES: readonly [RegExp, (name: string) => string][] = [
  [
    /No module named '([\w.]{1,100})'/,
    (name) =>
      `The module ${name} is missing. Install it with the same Python that starts the server, at the version that this SGLang release pins.`,
  ],
  [
    /([\w.+-]{1,60}\.so[\d.]{0,12}): cannot open shared object/,
    (name) =>
      `The library ${name} is missing. Install the system or CUDA package that has it, or add its folder to LD_LIBRARY_PATH.`,
  ],
  [
    /cannot import name '\w{1,100}' from '([\w.]{1,100})'|module '([\w.]{1,100})' has no attribute/,
    (name) =>
      `The installed ${name.split('.')[0]} is not the version that this SGLang release expects. Install the pinned one.`,
  ],
  [
    /(undefined symbol|GLIBC|CXXABI)/,
    () =>
      'A compiled package was built for another PyTorch or system library. Reinstall sgl-kernel, FlashInfer and torch as one matching set.',
  ],
  [
    /(no kernel image|invalid device function|nsupported gpu architecture|NoBinaryForGpu)/,
    () =>
      'The kernels were not built for this GPU. Install a build for its architecture, or choose other backends (--attention-backend triton, --sampling-backend pytorch).',
  ],
  [
    /(driver|No (?:CUDA|HIP) GPUs|No accelerator|unsupported toolchain|system not yet initialized)/i,
    () =>
      "The process cannot use the GPU driver. Check nvidia-smi inside the container, the fabric manager, and that the driver is new enough for the build's CUDA version.",
  ],
  [
    /(inja|cannot find -l|nvcc|CUDA_HOME|ptxas|compiler|Python\.h|gcc|hipcc)/,
    () =>
      "A kernel could not be compiled at run time. Read the compiler's output under the error, check that nvcc, ninja, a C++ compiler and the Python headers are there and match PyTorch's CUDA, and clear the JIT cache.",
  ],
];

function advise({ root: { sighting } }: Story): Advice[] {
  const cures = CURES.flatMap(([pattern, cure]) => {
    const name = sighting && figures(sighting, pattern).find(Boolean);
    return name ? [cure(name)] : [];
  });
  return [
    {
      text: cures[0] ?? "Install what the error names, or use SGLang's own image for this release.",
      verify: 'The server reaches "ready to roll" and answers a request.',
    },
  ];
}

export const missingDependency = defineRule({
  id: 'missing-dependency',
  title: 'Missing or mismatched dependency',
  kind: 'cause',
  family: 'fault',
  source: "Python's import system, and the kernel builds of PyTorch, Triton and FlashInfer",
  matchers: [
    { on: ['exception'], when: ofType(/^(?:ModuleNotFoundError|ImportError)$|PackageNotFoundError$/), harm: 'fault' },
    {
      phrases: [
        'Error while finding module specification',
        'No module named sglang',
        'sglang: command not found',
        'Could not load any common_ops',
        'error while loading shared libraries',
      ],
      harm: 'fault',
      anyProgram: true,
    },
    {
      phrases: [
        ...[
          'no kernel image is available',
          'invalid device function',
          'hipErrorNoBinaryForGpu',
          'compiled with an unsupported toolchain',
          'nsupported gpu architecture',
        ],
        ...[
          'driver version is insufficient',
          'NVIDIA driver on your system is too old',
          'Found no NVIDIA driver',
          'GPUs are available',
          'No accelerator (',
          'Driver/library version mismatch',
          'system not yet initialized',
          'unsupported display driver',
          'not compiled with CUDA',
        ],
        ...[
          'undefined symbol',
          'cannot open shared object file',
          'GLIBCXX_',
          'which is less than the minimum required version',
          'does not match flashinfer version',
        ],
        ...[
          'Ninja build failed',
          'ninja exited with',
          'Ninja is required',
          'Error building extension',
          'Could not find nvcc',
          'CUDA_HOME',
          'Failed to find C compiler',
          'NVCC compilation failed',
          'Python.h: No such file',
          'PTXASError',
          'only supports sm',
          'requires GPUs with sm',
          'Compatibility Issue Detected',
          'CUDA Version mismatch',
        ],
      ],
      when: ({ event, text }) =>
        event.kind === 'exception' || /no kernel image is|fatal|terminated with exception|what\(\)/.test(text),
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern:
        /No such file or directory: '(?:[\w/.-]{0,100}\/)?(?:ninja|nvcc|gcc|g\+\+|c\+\+|hipcc|ffmpeg|numactl|nvidia-smi)'|[Pp]lease (?:install|upgrade)|pip install|is not installed|operator \S{1,80} does not exist|_OpNamespace/,
      strength: 'placed',
      harm: 'fault',
    },
    {
      on: ['exception'],
      pattern:
        /module '(?!sglang)[\w.]{1,100}' has no attribute|already used by a Transformers config|numpy\.dtype size changed|name '(?:deep_gemm|deep_ep|aiter|flashinfer|sgl_kernel|vllm\w{0,9})' is not defined/,
      strength: 'placed',
      harm: 'fault',
      probable: true,
    },
    {
      on: ['exception'],
      when: all(
        ofType(/CalledProcessError|RuntimeError/),
        passesThrough(/cpp_extension\.py|cpp_ext\.py|\/jit\/(?:core|compiler)|runtime\/build\.py|tvm_ffi\/cpp/, 4),
      ),
      strength: 'placed',
      harm: 'fault',
    },
    { phrases: ['cannot find -lcu'], harm: 'fault' },
    // An error while a third-party package is being imported.
    {
      on: ['exception'],
      when: passesThrough(/-packages\/(?!sglang\/).{1,200}:<module>$/, 1),
      strength: 'placed',
      harm: 'fault',
      probable: true,
    },
  ],
  lookalikes: ['gpu-oom', 'host-oom'],
  advise,
});
