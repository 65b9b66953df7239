# yaml-language-server: $schema=../../schemas/cause.json
id: missing-dependency
title: Missing or mismatched dependency
explanation: Software that the server needs was missing, or did not fit the rest of the installation.
family: fault
source: Python's import system, and the kernel builds of PyTorch, Triton and FlashInfer
harm: fault
verify: The server reaches "ready to roll".
lookalikes: [gpu-oom, host-oom]
detector: missingDependencyDetector
restartFails: true
matches:
  # Kernels that fail to compile. Each of these reasons is an error by itself, in an exception of any type or in a
  # compiler's line. mendKernelBuild also looks for them under a build tool's report, so it lists them too.
  - phrases: [cannot find -lcu, cannot find -lnv]
    any: &buildError [{ type: .* }, { pattern: 'fatal|\bld: |#error|not found' }]
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - name: a linker error
          log: '/usr/bin/ld: cannot find -lcuda'
          says: lib64/stubs
        - flags: ''
          raises: 'RuntimeError: ld: cannot find -lnvrtc'
          frames: []
  - phrases: ['Python.h: No such file']
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: fatal error: Python.h: No such file or directory'
          frames: []
  - phrases:
      - Could not find nvcc
      - CUDA_HOME environment variable is not set
      - 'nvcc: not found'
      - "directory: 'nvcc'"
      - 'cuda_runtime.h: No such file'
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Could not find nvcc and default cuda_home does not exist'
          frames: []
        - flags: ''
          raises: 'RuntimeError: CUDA_HOME environment variable is not set.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: /bin/sh: 1: nvcc: not found'
          frames: []
        - flags: ''
          raises: 'RuntimeError: fatal error: cuda_runtime.h: No such file or directory'
          frames: []
        - flags: ''
          raises: "FileNotFoundError: [Errno 2] No such file or directory: 'nvcc'"
          frames: []
  - phrases: [Unsupported gpu architecture, is not defined for option 'gpu-name']
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: "RuntimeError: nvcc fatal : Unsupported gpu architecture 'compute_120a'"
          frames: []
        - flags: ''
          raises: "RuntimeError: ptxas fatal : Value 'sm_121a' is not defined for option 'gpu-name'"
          frames: []
  - phrases: [Ninja is required, "directory: 'ninja'"]
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Ninja is required to load C++ extensions'
          frames: []
        - flags: ''
          raises: "FileNotFoundError: [Errno 2] No such file or directory: 'ninja'"
          frames: []
  - phrases: [Failed to find C compiler, "directory: 'gcc'", "directory: 'c++'", cannot execute 'cc1plus']
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Failed to find C compiler.'
          frames: []
        - flags: ''
          raises: "RuntimeError: gcc: fatal error: cannot execute 'cc1plus'"
          frames: []
        - flags: ''
          raises: "FileNotFoundError: [Errno 2] No such file or directory: 'gcc'"
          frames: []
        - flags: ''
          raises: "FileNotFoundError: [Errno 2] No such file or directory: 'c++'"
          frames: []
  - phrases: [unsupported GNU version]
    any: *buildError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: #error -- unsupported GNU version!'
          frames: []
  - phrases: [Killed signal terminated program]
    any: *buildError
    advice:
      - use: mendKernelBuild
  - on: [exception]
    phrases:
      - Ninja build failed
      - ninja exited with
      - Error building extension
      - NVCC compilation failed
      - PTXASError
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - name: a linker's reason under a build error
          log: |-
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: ninja exited with status 1
            stdout:
            [1/2] nvcc -c a.cu
            [2/2] c++ a.o
            FAILED: a.so
            c++ a.o -o a.so
            /usr/bin/ld: cannot find -lcudart
          says: |-
            status 1 — ld: cannot find -lcudart
            Add the folder of libcudart.so to LIBRARY_PATH
        - name: compilers that ran out of RAM
          log: |-
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: Ninja build failed.
            c++: fatal error: Killed signal terminated program cc1plus
          says: MAX_JOBS=4
        - name: a build on ROCm
          flags: attention_backend='aiter'
          raises: "RuntimeError: Error building extension 'module_moe'"
          frames: []
          says: hipcc --version
        - flags: ''
          raises: 'RuntimeError: NVCC compilation failed'
          frames: []
        - flags: ''
          raises: 'triton.runtime.errors.PTXASError: Internal Triton PTX codegen error'
          frames: []
  - on: [exception]
    pattern: "No such file or directory: '(?:[\\w/.-]{0,100}/)?(?:nvcc|g\\+\\+|hipcc|ffmpeg|numactl|nvidia-smi)'"
    strength: byFrames
    advice:
      - text: "Install {program}, or put it on the server's PATH: SGLang runs it and does not find it."
        capture: { program: '([\w+-]{1,20})''' }
    examples:
      fires:
        - name: a missing program
          flags: ''
          raises: "FileNotFoundError: [Errno 2] No such file or directory: 'numactl'"
          frames: []
          says: Install numactl
  # A JIT module also calls the kernels that it has built, so the function has to be one that builds.
  - on: [exception]
    type: CalledProcessError|RuntimeError
    frames: (?:cpp_extension\.py|cpp_ext\.py|/jit/\w{1,30}\.py|runtime/build\.py|tvm_ffi/cpp/\w{1,30}\.py):\w{0,30}(?:build|compile|ninja)
    depth: 4
    strength: byFrames
    advice:
      - use: mendKernelBuild
    examples:
      fires:
        - name: a failed JIT build
          raises: "subprocess.CalledProcessError: Command '['gcc', 'main.c']' returned non-zero exit status 1."
          frames: [triton/runtime/build.py:_build, subprocess.py:check_call]
          says: could not be compiled
  # Kernels that were not built for the device, and a driver that is absent or too old.
  - phrases: [no kernel image is available]
    any:
      - pattern: Sampling|RenormProb
      - { frames: layers/sampler\.py, depth: 4 }
    advice:
      - text: "Set {set}: the sampling kernels were not built for this GPU. If another fails, install builds of torch and sgl-kernel for this GPU's architecture, or use SGLang's image for it."
        set: { --sampling-backend: pytorch }
        else: "The sampling kernels were not built for this GPU: install builds of torch and sgl-kernel for this GPU's architecture, or use SGLang's image for it."
    examples:
      fires:
        - name: sampling kernels for another GPU
          flags: ''
          raises: 'RuntimeError: TopKSamplingFromProbs failed: no kernel image is available for execution on the device'
          frames: []
          says: Set --sampling-backend pytorch
  - phrases: [no kernel image is available]
    any:
      - pattern: flash.?attention|Batch(?:Prefill|Decode)
      - { frames: layers/attention/, depth: 4 }
    advice:
      - text: "Set {set}: the attention kernels were not built for this GPU. If another fails, install builds of torch and sgl-kernel for this GPU's architecture, or use SGLang's image for it."
        set: { --attention-backend: triton }
        else: "The attention kernels were not built for this GPU: install builds of torch and sgl-kernel for this GPU's architecture, or use SGLang's image for it."
    examples:
      fires:
        - name: attention kernels for another GPU
          flags: ''
          raises: 'RuntimeError: no kernel image is available for execution on the device'
          frames: [sglang/srt/layers/attention/x.py:forward]
          says: Set --attention-backend triton
  # Start-up quotes these errors in notices and carries on, so they must be raised or fatal.
  - phrases: [no kernel image is available, invalid device function, hipErrorNoBinaryForGpu]
    any: &raised [{ type: .* }, { pattern: 'no kernel image is|fatal|terminated with exception|what\(\)' }]
    advice:
      - text: "Use SGLang's ROCm image for this GPU's gfx target (rocminfo | grep gfx): the installed kernels were built for another."
        if: { vendor: [amd] }
        else: Install torch and sgl-kernel builds for this GPU (nvidia-smi --query-gpu=compute_cap --format=csv), or SGLang's image for it. Blackwell needs CUDA 12.8 or later.
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: no kernel image is available for execution on the device'
          frames: []
        - flags: ''
          raises: 'RuntimeError: HIP error: invalid device function'
          frames: []
        - flags: ''
          raises: 'RuntimeError: hipErrorNoBinaryForGpu'
          frames: []
  - phrases: [only supports sm, requires GPUs with sm]
    any: *raised
    advice: 'Use a GPU of compute capability 7.5 or later (T4, A100, L4, H100): SGLang has no kernels for this one.'
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: SGLang only supports sm75 and above.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: FlashInfer requires GPUs with sm75 or higher'
          frames: []
  - phrases:
      - driver version is insufficient
      - NVIDIA driver on your system is too old
      - compiled with an unsupported toolchain
      - unsupported display driver
    any: *raised
    advice:
      - use: mendDevices
    examples:
      fires:
        - name: an old driver
          log: 'RuntimeError: The NVIDIA driver on your system is too old (found version 11040).'
          says: GPU driver
        - flags: ''
          raises: 'RuntimeError: CUDA driver version is insufficient for CUDA runtime version'
          frames: []
        - flags: ''
          raises: 'RuntimeError: the provided PTX was compiled with an unsupported toolchain.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: Error 803: system has unsupported display driver / cuda driver combination'
          frames: []
  - phrases: [Driver/library version mismatch]
    any: *raised
    advice:
      - use: mendDevices
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Failed to initialize NVML: Driver/library version mismatch'
          frames: []
  - phrases: [system not yet initialized]
    any: *raised
    advice:
      - use: mendDevices
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Error 802: system not yet initialized'
          frames: []
  - phrases: [Found no NVIDIA driver, GPUs are available, No accelerator (]
    any: *raised
    advice:
      - use: mendDevices
    examples:
      fires:
        - name: no AMD GPU
          flags: ''
          raises: 'RuntimeError: No HIP GPUs are available'
          frames: []
          says: Run rocm-smi
        - flags: ''
          raises: 'RuntimeError: Found no NVIDIA driver on your system.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: No accelerator (CUDA, XPU, HPU) is available.'
          frames: []
  - phrases: [not compiled with CUDA]
    any: *raised
    advice: 'Install "sglang[all]" in a new virtual environment: the installed torch is a build for CPUs only.'
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Torch not compiled with CUDA enabled'
          frames: []
  - phrases:
      - error code is 561103
      - error code is 561003
      - Parse dynamic kernel config fail
      - not in libopapi.so
    probable: true
    advice: "Install CANN's kernels (ops) package for this chip (npu-smi info names it) at the toolkit's version, or use SGLang's image for that chip: an operator has no kernel here."
    examples:
      fires:
        - name: an Ascend operator with no kernel
          flags: ''
          raises: 'RuntimeError: NPU function error: call aclnnInplaceOne failed, error code is 561103'
          frames: []
          says: CANN's kernels
        - flags: ''
          raises: 'RuntimeError: call aclnnCast failed, error code is 561003'
          frames: []
        - flags: ''
          raises: 'RuntimeError: Parse dynamic kernel config fail.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: aclnnAdd not in libopapi.so'
          frames: []
  # Python packages and shared libraries that are absent, or not the ones that SGLang was built with.
  - phrases: [cannot open shared object file]
    any: [{ type: .* }, { pattern: 'error while loading|what\(\)' }]
    advice:
      - use: installLibrary
    examples:
      fires:
        - name: a missing library
          log: 'OSError: libcudart.so.13: cannot open shared object file: No such file or directory'
          says: libcudart.so.13
  - on: [exception]
    phrases: [pip install, less than the minimum required version]
    type: ^(?:ModuleNotFound|Import)Error$|^Exception$
    advice:
      - use: installAsAsked
    examples:
      fires:
        - name: an error with its own command
          flags: ''
          raises: 'ImportError: This needs netifaces. Run pip install netifaces to get it; rm -rf x'
          frames: []
          says: pip install netifaces with
        - name: a least version
          flags: ''
          raises: 'Exception: sgl-kernel is installed with version 0.1.0, which is less than the minimum required version 0.3.2. Please reinstall'
          frames: []
          says: pip install sgl-kernel==0.3.2,
  - on: [exception]
    phrases: [No module named]
    type: ^(?:ModuleNotFound|Import)Error$
    advice:
      - use: installModule
    examples:
      fires:
        - name: a package of another name
          flags: ''
          raises: "ModuleNotFoundError: No module named 'mooncake'"
          frames: []
          says: pip install mooncake-transfer-engine
        - name: a module of no known package
          flags: attention_backend='aiter'
          raises: "ModuleNotFoundError: No module named 'vllm'"
          frames: []
          says: SGLang's ROCm image
        - name: a module that moved
          flags: ''
          raises: "ModuleNotFoundError: No module named 'triton.runtime.cache'"
          frames: []
          says: the installed triton has no
        - name: a missing module
          raises: "ModuleNotFoundError: No module named 'deep_ep'"
          says: the module deep_ep is missing
  - phrases: [Error while finding module specification, No module named sglang, 'sglang: command not found']
    anyProgram: true
    advice:
      - use: installModule
    examples:
      fires:
        - "python3: Error while finding module specification for 'sglang.launch_server' (ModuleNotFoundError: No module named 'sglang')"
        - 'python3: No module named sglang.launch_server'
        - 'serve.sh: line 3: sglang: command not found'
  - on: [exception]
    phrases: [GLIBCXX_, CXXABI_, '`GLIBC_']
    advice: "Use a newer libstdc++ (in conda, install libstdcxx-ng from conda-forge), or SGLang's image: a compiled package needs newer system libraries than these."
    examples:
      fires:
        - flags: ''
          raises: "RuntimeError: version `GLIBCXX_3.4.32' not found"
          frames: []
        - flags: ''
          raises: "RuntimeError: version `CXXABI_1.3.15' not found"
          frames: []
        - flags: ''
          raises: "RuntimeError: version `GLIBC_2.34' not found"
          frames: []
  - on: [exception]
    phrases: [undefined symbol]
    advice:
      - use: installMatchingBuilds
    examples:
      fires:
        - name: a mismatched build
          log: 'ImportError: /venv/common_ops.abi3.so: undefined symbol: _ZN3c10'
          says: matching set
  - phrases: [Could not load any common_ops]
    anyProgram: true
    advice:
      - use: mendCommonOps
    examples:
      fires:
        - name: a library under the kernel loader
          flags: ''
          log: |-
            [2026-06-18 20:00:05 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
            ImportError: [sgl_kernel] CRITICAL: Could not load any common_ops library!
            - libnuma.so.1: cannot open shared object file
          says: apt-get install libnuma1
  - on: [exception]
    phrases: [does not match flashinfer version]
    advice:
      - text: "Run python -m pip uninstall {name|flashinfer-cubin}, or install it at {version|FlashInfer's version}: FlashInfer's packages must all have one version."
        capture:
          name: (flashinfer-[a-z-]{1,20}) version .{1,60} flashinfer version \([\w.]
          version: flashinfer-[a-z-]{1,20} version .{1,60} flashinfer version \(([\w.]{1,20})
    examples:
      fires:
        - name: FlashInfer in two versions
          flags: ''
          raises: 'RuntimeError: flashinfer-cubin version (0.5.2) does not match flashinfer version (0.5.3).'
          frames: []
          says: install it at 0.5.3
  - on: [exception]
    phrases: [CuDNN Compatibility Issue Detected]
    advice:
      - use: installAsAsked
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: PyTorch 2.9.1 & CuDNN Compatibility Issue Detected'
          frames: []
  - on: [exception]
    type: ^(?:ModuleNotFoundError|ImportError)$|PackageNotFoundError$
    advice:
      - use: installPinnedVersions
    examples:
      fires:
        - name: a name that a package lacks
          flags: ''
          raises: "ImportError: cannot import name 'A' from 'transformers'"
          frames: []
          says: transformers is not at the version
        - name: a wrapper that imports a name which SGLang has dropped
          raises: "ImportError: cannot import name 'A' from 'sglang.srt.utils'"
          frames: [verl/rollout.py:<module>]
          says: release of verl that is made for
  - on: [exception]
    pattern: '[Pp]lease (?:install|upgrade)|pip install|is not installed'
    strength: byFrames
    advice:
      - use: installAsAsked
    examples:
      fires:
        - name: a package named in words
          flags: ''
          raises: 'RuntimeError: FlexKV is not installed.'
          frames: []
          says: Install or upgrade FlexKV
  - on: [exception]
    pattern: operator \S{1,80} does not exist|_OpNamespace
    strength: byFrames
    advice:
      - use: installMatchingBuilds
    examples:
      fires:
        - name: an operator that is not registered
          flags: ''
          raises: 'RuntimeError: operator torchvision::nms does not exist'
          frames: []
          says: matching set
  - on: [exception]
    pattern: module '(?!sglang)[\w.]{1,100}' has no attribute|already used by a Transformers config|numpy\.dtype size changed
    strength: byFrames
    probable: true
    advice:
      - use: installPinnedVersions
    examples:
      fires:
        - name: an attribute that a package lacks
          flags: ''
          raises: "AttributeError: module 'torch' has no attribute 'float4'"
          frames: []
          says: torch is not at the version
  # SGLang skips the import of a package that is off or absent, and a feature that needs it calls it all the same.
  - on: [exception]
    pattern: name 'deep_gemm' is not defined
    frames: mhc\.py|hc_prenorm
    probable: true
    advice: 'Set SGLANG_OPT_DEEPGEMM_HC_PRENORM=0: DeepGEMM is off or absent on this GPU, and this kernel calls it all the same.'
    examples:
      fires:
        - name: a kernel that needs DeepGEMM
          raises: "NameError: name 'deep_gemm' is not defined"
          frames: [sglang/kernels/ops/layernorm/mhc.py:mhc_pre]
          says: HC_PRENORM=0
  - on: [exception]
    pattern: name '(?:deep_gemm|deep_ep|aiter|flashinfer|sgl_kernel|vllm\w{0,9})' is not defined
    strength: byFrames
    probable: true
    advice:
      - use: enableSkippedImport
    examples:
      fires:
        - name: a package whose import was skipped
          raises: "NameError: name 'deep_gemm' is not defined"
          says: SGLANG_ENABLE_JIT_DEEPGEMM
        - name: a package that is absent
          raises: "NameError: name 'deep_ep' is not defined"
          says: import deep_ep
  - on: [exception]
    type: CalledProcessError|RuntimeError
    pattern: triton/\S{0,60}/ptxas
    probable: true
    advice: 'Set TRITON_PTXAS_PATH to the ptxas of a newer CUDA toolkit ($CUDA_HOME/bin/ptxas), or upgrade triton: its own ptxas failed, as it does when it is older than the GPU.'
    examples:
      fires:
        - name: Triton's own assembler
          raises: "subprocess.CalledProcessError: Command '/v/triton/backends/nvidia/bin/ptxas --gpu-name=sm_103a k.ptx' returned non-zero exit status 255."
          says: TRITON_PTXAS_PATH
  # An error while a third-party package is being imported.
  - on: [exception]
    frames: -packages/(?!sglang/).{1,200}:<module>$
    depth: 1
    strength: byFrames
    probable: true
    advice:
      - use: installPinnedVersions
    examples:
      fires:
        - name: an error while a package is imported
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/launch_server.py", line 7, in <module>
                step()
              File "/venv/site-packages/outlines/fsm.py", line 7, in <module>
                step()
            TypeError: 'type' object is not subscriptable
          says: "TypeError: 'type' object is not subscriptable"
examples:
  silent:
    - name: a kernel that a JIT module built and calls
      raises: 'RuntimeError: bad shape'
      frames: [aiter/jit/core.py:wrapper]
      is: unhandled-exception
    - name: a benchmark client that is not installed
      serving: true
      log: "python3: Error while finding module specification for 'sglang.bench_serving' (ModuleNotFoundError)"
    - name: ignored imports
      log: |-
        [2026-06-18 20:00:00 TP0] Ignore import error when loading sglang.srt.models.x: No module named 'x'
        [2026-06-18 20:00:00 TP0] Failed to import amdsmi with ModuleNotFoundError("No module named")
page:
  title: Something that SGLang needs is absent or mismatched
  about: A Python module, a shared library, a compiler or the GPU driver is missing, or was built for another version or another GPU.
  recognised: An import error, a loader error, `no kernel image is available`, a driver error, an Ascend operator with no kernel, or a failed run-time kernel build. For a build, the compiler's or linker's reason is read from the lines below the error.
  mistakenFor: |-
    - `Ignore import error when loading …`, which is part of an ordinary start.
    - `gpu-oom`, when a failed build surfaces in graph capture under advice to lower memory.
  todo: |-
    - A missing module: install its package with the Python that starts the server. A command is given only for a package that is known, or that the error names.
    - An import that fails inside a wrapper such as Dynamo: install the versions of it and of SGLang that belong together.
    - A missing library: it may only be off `LD_LIBRARY_PATH`. Otherwise install its system package. For `libcuda.so`, give the container the driver. For another CUDA library, install builds for PyTorch's CUDA version.
    - `undefined symbol`, or a name that a package lacks: install `sglang[all]` in a new virtual environment. On ROCm and Ascend use SGLang's image, because pip would bring CUDA builds.
    - No kernel image: `--sampling-backend pytorch` or `--attention-backend triton` if only those kernels lack it, and otherwise builds for this GPU.
    - No GPU: pass the devices into the container. An old driver: upgrade it, or use a build for an older CUDA.
    - A failed build: supply what the compiler lacks (`nvcc`, `ninja`, `Python.h`, a folder in `LIBRARY_PATH`), or set `MAX_JOBS=4` if it was killed.
    - An Ascend operator with no kernel: install CANN's kernels package for the chip.

    A restart does not cure it.
