# yaml-language-server: $schema=../../schemas/cause.json
id: gpu-hardware
title: GPU hardware
explanation: A GPU, or a link between GPUs, had a hardware fault.
family: fault
source: https://docs.nvidia.com/deploy/xid-errors/
harm: fault
on: [kernel]
lookalikes: [gpu-oom, host-oom]
detector: gpuHardwareDetector
matches:
  - phrases: ['NVRM: Xid']
    pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): (?:48|64|95|140)(?!\d)'
    summary: { use: describeXid }
    advice:
      - use: takeNodeOutOfService
        with: reset {gpu} or reboot, which retires the bad memory. Have it replaced if nvidia-smi -q -d ROW_REMAPPER shows a failure, or the error returns
    examples:
      fires:
        - name: dmesg alone
          log: '[ 8123.000001] NVRM: Xid (PCI:0000:3b:00): 48, pid=7, DBE'
          says: 'Xid 48 on the GPU at 0000:3b:00: double-bit ECC error'
  - phrases: ['NVRM: Xid']
    pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): 94(?!\d)'
    summary: { use: describeXid, with: contained ECC error }
    advice:
      - text: Reset the GPU at the next quiet time, which retires the bad memory. The error struck only the process that used it, and others can go on.
        verify: nvidia-smi -q -d ROW_REMAPPER shows nothing pending.
    restart:
      answer: helps
      reason: the error was contained, so a new process can use the GPU
  - phrases: ['NVRM: Xid']
    unless: (?i)Non-?fatal
    pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): (?:74|14[4-9]|150)(?!\d)'
    summary: { use: describeXid, with: NVLink error }
    advice: &link
      - use: takeNodeOutOfService
        with: reboot it, which retrains the links of {gpu}. If nvidia-smi nvlink -e still counts errors, the board or its switch needs repair
    examples:
      fires:
        - name: a fatal NVLink error before a hang
          serving: true
          log: |-
            Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 145, pid=7, name=other, RLW_RXPIPE Fatal XC0
            [2026-06-18 20:05:30 TP0] Watchdog timeout (self.watchdog_timeout=300)
          says: retrains the links of the GPU at 0000:3b:00
  - phrases: ['NVRM: Xid']
    pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): 79(?!\d)'
    summary: { use: describeXid, with: the GPU fell off the bus }
    advice: &offTheBus
      - use: takeNodeOutOfService
        with: 'power-cycle it: a reset cannot reach {gpu}. If it drops again, have its power, cooling and seating checked'
    examples:
      fires:
        - name: an Xid and the CUDA error that follows
          serving: true
          log: |-
            Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=7, name=other, details
            [2026-06-18 20:00:21 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: CUDA error: unspecified launch failure
          says: Xid 79 on the GPU at 0000:3b:00
  - phrases: ['NVRM: Xid']
    pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): (?:62|119|120)(?!\d)'
    summary: { use: describeXid }
    advice: &reset
      - use: takeNodeOutOfService
        with: reset {gpu} or reboot. Have it replaced if the error returns
    examples:
      fires:
        - 'Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 119, pid=7, name=other, details'
  - phrases: ['NVRM: Xid']
    pattern: to 0x\w+ \([^)]*Reboot
    any: &recoveryAction
      - pattern: 'Xid \((?:PCI:)?[\w:.]{1,20}\): 154(?!\d)'
    summary: { use: describeXid, with: the driver asks for a reboot }
    advice:
      - use: takeNodeOutOfService
        with: reboot it, as the driver asks
    examples:
      fires:
        - name: the driver asking for a reboot
          log: 'Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 154, pid=7, name=other, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)'
          says: reboot it, as the driver asks
  - phrases: ['NVRM: Xid']
    pattern: to 0x[1-9a-f]
    any: *recoveryAction
    summary: { use: describeXid, with: the driver asks for a reset }
    advice: *reset
    examples:
      fires:
        - name: the driver asking for a reset
          log: 'Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 154, pid=7, name=other, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)'
          says: reset the GPU at 0000:3b:00
  - on: [kernel, exception, other]
    phrases: [fallen off the bus, GPU is lost, Unable to determine the device handle for GPU]
    advice: *offTheBus
    examples:
      fires:
        - name: dmesg pasted under the fault
          log: |-
            RuntimeError: CUDA error: unspecified launch failure
            [912000.000001] NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.
          says: 'NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.'
        - 'Unable to determine the device handle for GPU 0000:3B:00.0: GPU is lost.'
  - phrases: ['SXid ']
    pattern: ^(?!.*Non-fatal)
    advice: *link
    examples:
      fires:
        - 'Jun 18 20:00:20 gpu01 kernel: nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 22013, Fatal, Link 4'
  - phrases: [GPU reset begin, uncorrectable hardware error]
    advice: *reset
    examples:
      fires:
        - 'Jun 18 20:00:20 gpu01 kernel: amdgpu 0000:05:00.0: amdgpu: GPU reset begin!'
        - 'Jun 18 20:00:20 gpu01 kernel: amdgpu 0000:05:00.0: amdgpu: uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!'
  - on: [exception, other]
    phrases: [uncorrectable NVLink error]
    advice: *link
    examples:
      fires:
        - raises: 'RuntimeError: CUDA error: uncorrectable NVLink error detected during the execution'
  - on: [exception, other]
    phrases:
      - uncorrectable ECC error
      - ECC_UNCORRECTABLE
      - ECCUncorrectable
      - GPU requires reset
      - multi-bit ECC
    advice: *reset
    examples:
      fires:
        - name: an ECC error
          log: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
          says: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
        - raises: 'RuntimeError: CUDA_ERROR_ECC_UNCORRECTABLE'
        - raises: 'RuntimeError: cudaErrorECCUncorrectable'
        - raises: 'RuntimeError: GPU requires reset'
        - raises: 'RuntimeError: multi-bit ECC error'
  - on: [exception, other]
    phrases: [over nvlink or a hardware error]
    probable: true
    advice:
      - text: "Give sgltriage that node's kernel lines too (journalctl -k): an Xid tells a failed link from a kernel's bad access."
        verify: &toTell With the kernel lines in its input, sgltriage is sure of the cause.
      - text: "With no Xid there, add {set}: that all-reduce reads other GPUs' memory."
        set: { --disable-custom-all-reduce: '' }
        verify: *toTell
    restart:
      answer: unknown
      reason: it helps if a kernel made a bad access, and not if a link has failed
    examples:
      fires:
        - name: a bad link or a bad access
          raises: 'RuntimeError: CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error'
          says: --disable-custom-all-reduce
examples:
  silent:
    - name: an Xid that is the program's fault
      serving: true
      log: |-
        Jun 18 20:00:20 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 31, pid=7, name=other, details
        [2026-06-18 20:00:21 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        RuntimeError: CUDA error: an illegal memory access was encountered
      is: cuda-fault
page:
  title: A GPU or its links failed
  about: An uncorrectable ECC error, an NVLink error, a GSP failure or a GPU that fell off the bus.
  recognised: |-
    A hardware Xid in the kernel's lines, or the runtime's own ECC or NVLink error. `journalctl -u` leaves kernel lines out, and `sgltriage -u` adds them.

    - Memory: Xid 48, 64, 94, 95 and 140.
    - NVLink: Xid 74, and 144 to 150 unless the line says `Nonfatal`.
    - Firmware: Xid 62, 119 and 120.
    - Off the bus: Xid 79.
    - Xid 154, when the driver asks for a reset or a reboot.
    - AMD has no Xid: amdgpu logs a GPU reset or an uncorrectable hardware error.
  mistakenFor: "`cuda-fault`, `nccl-failure` or `scheduler-hang`, which is all that SGLang's own log shows of it."
  todo: Take the node out of service. Reset the GPU after a memory or firmware error, reboot after an NVLink error, and power-cycle a node whose GPU fell off the bus. Then run `dcgmi diag -r 3`. Restarting the server on the same node helps only after Xid 94, a contained ECC error.
