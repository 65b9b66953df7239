import { dies, saying } from '../../deployment/saying.js';
import { at, crash, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const NO_IMAGE = 'no kernel image is available for execution on the device';

export default {
  fires: {
    ...saying({
      "a linker's reason under a build error": [
        [
          crash(0, 'RuntimeError: ninja exited with status 1'),
          'stdout:',
          '[1/2] nvcc -c a.cu',
          '[2/2] c++ a.o',
          'FAILED: a.so',
          'c++ a.o -o a.so',
          '/usr/bin/ld: cannot find -lcudart',
        ],
        'status 1 — ld: cannot find -lcudart\nAdd the folder of libcudart.so to LIBRARY_PATH',
      ],
      'compilers that ran out of RAM': [
        [crash(0, 'RuntimeError: Ninja build failed.'), 'c++: fatal error: Killed signal terminated program cc1plus'],
        'MAX_JOBS=4',
      ],
      'a build on ROCm': [
        dies("attention_backend='aiter'", "RuntimeError: Error building extension 'module_moe'"),
        'hipcc --version',
      ],
      'a package of another name': [
        dies('', "ModuleNotFoundError: No module named 'mooncake'"),
        'pip install mooncake-transfer-engine',
      ],
      'a module of no known package': [
        dies("attention_backend='aiter'", "ModuleNotFoundError: No module named 'vllm'"),
        "SGLang's ROCm image",
      ],
      'a module that moved': [
        dies('', "ModuleNotFoundError: No module named 'triton.runtime.cache'"),
        'the installed triton has no',
      ],
      'an error with its own command': [
        dies('', 'ImportError: This needs netifaces. Run pip install netifaces to get it; rm -rf x'),
        'pip install netifaces with',
      ],
      'a least version': [
        dies(
          '',
          'Exception: sgl-kernel is installed with version 0.1.0, which is less than the minimum required version 0.3.2. Please reinstall',
        ),
        'pip install sgl-kernel==0.3.2,',
      ],
      'a package named in words': [dies('', 'RuntimeError: FlexKV is not installed.'), 'Install or upgrade FlexKV'],
      'a library under the kernel loader': [
        [
          dies('', 'ImportError: [sgl_kernel] CRITICAL: Could not load any common_ops library!'),
          '- libnuma.so.1: cannot open shared object file',
        ],
        'apt-get install libnuma1',
      ],
      'FlashInfer in two versions': [
        dies('', 'RuntimeError: flashinfer-cubin version (0.5.2) does not match flashinfer version (0.5.3).'),
        'install it at 0.5.3',
      ],
      'a name that a package lacks': [
        dies('', "ImportError: cannot import name 'A' from 'transformers'"),
        'transformers is not at the version',
      ],
      'an attribute that a package lacks': [
        dies('', "AttributeError: module 'torch' has no attribute 'float4'"),
        'torch is not at the version',
      ],
      'an operator that is not registered': [
        dies('', 'RuntimeError: operator torchvision::nms does not exist'),
        'matching set',
      ],
      'sampling kernels for another GPU': [
        dies('', `RuntimeError: TopKSamplingFromProbs failed: ${NO_IMAGE}`),
        'Set --sampling-backend pytorch',
      ],
      'attention kernels for another GPU': [
        dies('', `RuntimeError: ${NO_IMAGE}`, 'layers/attention/x.py:forward'),
        'Set --attention-backend triton',
      ],
      'no AMD GPU': [dies('', 'RuntimeError: No HIP GPUs are available'), 'Run rocm-smi'],
      'an Ascend operator with no kernel': [
        dies('', 'RuntimeError: NPU function error: call aclnnInplaceOne failed, error code is 561103'),
        "CANN's kernels",
      ],
      'a missing program': [
        dies('', "FileNotFoundError: [Errno 2] No such file or directory: 'numactl'"),
        'Install numactl',
      ],
    }),
    'a linker error': { log: '/usr/bin/ld: cannot find -lcuda', says: 'lib64/stubs' },
    'a missing module': {
      log: crash(0, "ModuleNotFoundError: No module named 'deep_ep'"),
      says: 'the module deep_ep is missing',
    },
    'a missing library': {
      log: 'OSError: libcudart.so.13: cannot open shared object file: No such file or directory',
      says: 'libcudart.so.13',
    },
    'a mismatched build': {
      log: 'ImportError: /venv/common_ops.abi3.so: undefined symbol: _ZN3c10',
      says: 'matching set',
    },
    'an old driver': {
      log: 'RuntimeError: The NVIDIA driver on your system is too old (found version 11040).',
      says: 'GPU driver',
    },
    'a failed JIT build': {
      log: crash(0, "subprocess.CalledProcessError: Command '['gcc', 'main.c']' returned non-zero exit status 1.", {
        frames: ['triton/runtime/build.py:_build', 'subprocess.py:check_call'],
      }),
      says: 'could not be compiled',
    },
    'an error while a package is imported': {
      log: traceback(
        ['sglang/launch_server.py:<module>', 'outlines/fsm.py:<module>'],
        "TypeError: 'type' object is not subscriptable",
      ),
      says: "TypeError: 'type' object is not subscriptable",
    },
  },
  examples: [
    ...[
      NO_IMAGE,
      'HIP error: invalid device function',
      'hipErrorNoBinaryForGpu',
      'SGLang only supports sm75 and above.',
      'FlashInfer requires GPUs with sm75 or higher',
      'CUDA driver version is insufficient for CUDA runtime version',
      'the provided PTX was compiled with an unsupported toolchain.',
      'Error 803: system has unsupported display driver / cuda driver combination',
      'Failed to initialize NVML: Driver/library version mismatch',
      'Error 802: system not yet initialized',
      'Found no NVIDIA driver on your system.',
      'No accelerator (CUDA, XPU, HPU) is available.',
      'Torch not compiled with CUDA enabled',
      'call aclnnCast failed, error code is 561003',
      'Parse dynamic kernel config fail.',
      'aclnnAdd not in libopapi.so',
      'ld: cannot find -lnvrtc',
      'fatal error: Python.h: No such file or directory',
      'Could not find nvcc and default cuda_home does not exist',
      'CUDA_HOME environment variable is not set.',
      '/bin/sh: 1: nvcc: not found',
      'fatal error: cuda_runtime.h: No such file or directory',
      "nvcc fatal : Unsupported gpu architecture 'compute_120a'",
      "ptxas fatal : Value 'sm_121a' is not defined for option 'gpu-name'",
      'Ninja is required to load C++ extensions',
      'Failed to find C compiler.',
      "gcc: fatal error: cannot execute 'cc1plus'",
      '#error -- unsupported GNU version!',
      'NVCC compilation failed',
      "version `GLIBCXX_3.4.32' not found",
      "version `CXXABI_1.3.15' not found",
      "version `GLIBC_2.34' not found",
      'PyTorch 2.9.1 & CuDNN Compatibility Issue Detected',
    ].map((message) => dies('', `RuntimeError: ${message}`)),
    ...['nvcc', 'ninja', 'gcc', 'c++'].map((program) =>
      dies('', `FileNotFoundError: [Errno 2] No such file or directory: '${program}'`),
    ),
    dies('', 'triton.runtime.errors.PTXASError: Internal Triton PTX codegen error'),
    "python3: Error while finding module specification for 'sglang.launch_server' (ModuleNotFoundError: No module named 'sglang')",
    'python3: No module named sglang.launch_server',
    'serve.sh: line 3: sglang: command not found',
  ],
  nearMisses: {
    'a kernel that a JIT module built and calls': {
      log: crash(0, 'RuntimeError: bad shape', { frames: ['aiter/jit/core.py:wrapper'] }),
      is: 'unhandled-exception',
    },
    'a benchmark client that is not installed': {
      log: [
        serving(0),
        "python3: Error while finding module specification for 'sglang.bench_serving' (ModuleNotFoundError)",
      ],
    },
    'ignored imports': {
      log: [
        at(0, "Ignore import error when loading sglang.srt.models.x: No module named 'x'", 'TP0'),
        at(0, 'Failed to import amdsmi with ModuleNotFoundError("No module named")', 'TP0'),
      ],
    },
  },
} satisfies RuleCases;
