# yaml-language-server: $schema=../../schemas/cause.json
id: nccl-failure
title: Collective communication failure
explanation: The GPUs that share the model could not communicate with each other.
family: stall
source: 'https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp'
harm: fault
verify: The server reaches "ready to roll" and answers a request.
lookalikes: [host-oom, gpu-hardware]
detector: ncclFailureDetector
matches:
  - phrases: [Watchdog caught collective operation timeout]
    strength: byFrames
    harm: crash
    summary:
      use: ncclWatchdogSummary
    advice:
      - use: findTheAbsentRank
    examples:
      fires:
        - name: a timeout at start-up
          flags: ''
          log: '[rank2]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()'
          says: Set --dist-timeout 3600
        - name: a collective timeout with nothing before it
          log: '[rank2]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL(OpType=ALLREDUCE, Timeout(ms)=600000)'
          says: ALLREDUCE timed out after 600 s
  # A rank that only saw another one go. The error itself is usually in that rank's lines.
  - phrases: [remote process exited]
    strength: secondary
    probable: true
    advice:
      - "Fetch every node's log and journalctl -k from just before: this rank only saw another go, and the first to fail has the cause."
      - use: chooseInterface
    examples:
      fires:
        - raises: 'RuntimeError: NCCL error: remote process exited or there was a network error'
  # In the next four, NCCL's reason is a warning before its error, or the line under "Last error".
  # It can also carry on after one.
  - phrases: [Failed to bind NVLink SHARP, transport/nvls.cc]
    pattern: ^(?!.*out of memory).*(?:WARN|Failed)
    # A peer that closed its end has died of something else.
    unless: &notItsOwn closed by (?:remote )?peer|reset by peer|Broken pipe|[Ff]ailed to recv|remote process exited|^terminate called
    harm: disruption
    advice:
      - use: withoutNvls
    examples:
      fires:
        - name: NVLink SHARP that a flag forces on
          flags: enable_symm_mem=True
          log: |-
            n1:7:7 [0] NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152
            [2026-06-18 20:00:01 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: NCCL error: unhandled cuda error
          says: Remove --enable-symm-mem, and set NCCL_NVLS_ENABLE=0
        - n1:7:7 [0] NCCL WARN transport/nvls.cc:1 NCCL WARN Cuda failure 1
  - phrases: [Got completion from peer, Got completion with error, Call to ibv_modify_qp failed]
    pattern: NET/IB|ibv_
    unless: *notItsOwn
    harm: disruption
    advice:
      - On every node, set NCCL_IB_HCA to the NICs that ibstat shows as active on one fabric. On RoCE also set NCCL_IB_GID_INDEX to the v2 entry in show_gids, often 3.
      - text: To confirm that RDMA is at fault, start once with {set}, which is much slower.
        set: { NCCL_IB_DISABLE: 1 }
    examples:
      fires:
        - name: RDMA that loses packets
          log: 'n1:7:7 [0] NCCL WARN NET/IB: Got completion from peer 10.0.0.4<1> with status=12'
          says: NCCL_IB_GID_INDEX
        - 'n1:7:7 [0] NCCL WARN NET/IB : Got completion with error 12, opcode 0'
        - n1:7:7 [0] NCCL WARN Call to ibv_modify_qp failed with error Invalid argument
  - phrases: [Call to ibv_reg_mr, Call to ibv_create_]
    unless: *notItsOwn
    harm: disruption
    advice:
      - text: 'Lift the limit on locked memory, which RDMA needs: docker run --ulimit memlock=-1, or LimitMEMLOCK=infinity in a systemd unit.'
        verify: ulimit -l prints "unlimited" where the server runs.
        changes:
          - { target: container, setting: memlock, value: '-1' }
    examples:
      fires:
        - n1:7:7 [0] NCCL WARN Call to ibv_create_cq failed
  - phrases: [socketStartConnect, socketPollConnect, no socket interface found]
    unless: *notItsOwn
    harm: disruption
    advice:
      - use: chooseInterface
    examples:
      fires:
        - 'n1:7:7 [0] NCCL WARN socketStartConnect: Connect to 10.0.0.4<1> failed'
        - 'n1:7:7 [0] NCCL WARN socketPollConnect: Connect to 10.0.0.4<1> returned 113'
        - 'n1:7:7 [0] NCCL WARN Bootstrap : no socket interface found'
  # DeepEP's kernel gives up with a trap, which PyTorch then reports as a launch failure.
  - phrases: [DeepEP timeout]
    advice:
      - use: deepEpTimeout
  - phrases: [Out of static heap memory]
    advice:
      - text: "Set MORI_SHMEM_HEAP_SIZE=8G, or twice what it is now: mori's heap, 4 GB by default, cannot hold the expert buffers. It takes GPU memory."
        set: { MORI_SHMEM_HEAP_SIZE: 8G }
    examples:
      fires:
        - 'Out of static heap memory! Requested: 9 bytes. Hint: Increase via MORI_SHMEM_HEAP_SIZE'
  - phrases: [HCCL_BUFFSIZE is too SMALL]
    advice:
      - use: enlargeHcclBuffer
    restart:
      answer: does-not-help
      reason: the buffer would be too small again; enlarge it first
    examples:
      fires:
        - name: HCCL's buffer
          flags: device='npu'
          log: |-
            [2026-06-18 20:00:01 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: call aclnnMoeDistributeDispatchV2 failed, error code is 561002
            EZ9999: HCCL_BUFFSIZE is too SMALL, maxBs = 64, NEEDED_HCCL_BUFFSIZE(maxBs * h * 2) = 900MB, HCCL_BUFFSIZE=200MB.
          says: Set HCCL_BUFFSIZE=901
  - phrases: [Getting socket times out]
    advice:
      - text: "Set HCCL_CONNECT_TIMEOUT=1800 on every node: a rank came too late for HCCL. If it still fails, look in the other nodes' logs for one that died."
        set: { HCCL_CONNECT_TIMEOUT: 1800 }
    examples:
      fires:
        - 'EI0006: Getting socket times out.'
  - phrases: [Failed to initialize the HCCP process, Failed to bind the IP port]
    advice:
      - text: "Look for an earlier server on these NPUs (npu-smi info): it holds HCCL's ports. To run two, set HCCL_HOST_SOCKET_PORT_RANGE=auto and HCCL_NPU_SOCKET_PORT_RANGE=auto."
        set: { HCCL_HOST_SOCKET_PORT_RANGE: auto, HCCL_NPU_SOCKET_PORT_RANGE: auto }
    examples:
      fires:
        - 'EJ0001: Failed to initialize the HCCP process.'
        - 'EJ0003: Failed to bind the IP port.'
  - phrases: [DeepEP error]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: deepEpTimeout
    examples:
      fires:
        - name: DeepEP
          raises: 'RuntimeError: DeepEP error: CPU recv timeout'
          says: 'RuntimeError: DeepEP error: CPU recv timeout'
  - phrases:
      - nvshmem_init
      - nvshmem setup connections failed
      - NVSHMEM error
      - ': non-zero status: '
      - ibgda_get_state()
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: setUpNvshmem
    examples:
      fires:
        - name: NVSHMEM
          log: 'nvshmem/src/host/init/init.cu:9: non-zero status: 7 transport setup failed'
          says: 'nvshmem/src/host/init/init.cu:9: non-zero status: 7 transport setup'
        - raises: 'RuntimeError: nvshmem_init failed'
        - raises: 'RuntimeError: nvshmem setup connections failed'
        - raises: 'RuntimeError: NVSHMEM error 7'
        - raises: 'RuntimeError: Assertion failed: ibgda_get_state()->num_rc_per_pe >= num_local_experts'
  - phrases: [op.preamble.length <= op.nbytes]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: ranksOutOfStep
    examples:
      fires:
        - name: ranks out of step
          flags: enable_hierarchical_cache=True
          log: '  what():  [enforce fail at gloo/transport/tcp/pair.cc:1] op.preamble.length <= op.nbytes. 8 vs 4'
          says: Remove --enable-hierarchical-cache
  - phrases: [ms for recv operation, ms for send operation, watchdog got stuck]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: findTheAbsentRank
    examples:
      fires:
        - raises: 'RuntimeError: Timed out waiting 1800000ms for recv operation to complete'
        - raises: 'RuntimeError: Timed out waiting 1800000ms for send operation to complete'
        - raises: "RuntimeError: ProcessGroupNCCL's watchdog got stuck for 480 seconds"
  - phrases: [gloo/transport]
    pattern: (?:Read|Write) error
    unless: *notItsOwn
    strength: byFrames
    advice:
      - text: 'Fetch the log and journalctl -k of the node at {peer|a peer}: it stopped answering in mid-run. If it was well, look for a link that dropped or a firewall that ends idle connections.'
        capture: { peer: 'error (\[[\w.:-]{3,60}\])' }
    examples:
      fires:
        - raises: 'RuntimeError: [gloo/transport/tcp/pair.cc:1] Read error [10.0.0.4]:9: Connection timed out'
  - phrases: [Gloo connectFullMesh failed, gloo/transport]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: chooseInterface
    examples:
      fires:
        - name: Gloo on one node
          flags: nnodes=1
          raises: 'RuntimeError: Gloo connectFullMesh failed'
          says: GLOO_SOCKET_IFNAME=lo and NCCL_SOCKET_IFNAME=lo
        - name: Gloo on Ascend
          flags: device='npu', nnodes=2
          raises: 'RuntimeError: [gloo/transport/tcp/pair.cc:1] connect [127.0.1.1]:9: Connection refused'
          says: HCCL_SOCKET_IFNAME to the interface
        - name: a wrong interface for Gloo
          raises: 'RuntimeError: Gloo connectFullMesh failed with no error'
          says: GLOO_SOCKET_IFNAME
  - phrases:
      - DistStoreError
      - DistNetworkError
      - The client socket has timed out
      - clients joined
      - 'RuntimeError: Socket Timeout'
      - worker ports from node 0
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: joinNodes
    examples:
      fires:
        - name: a node that never joins
          raises: 'torch.distributed.DistStoreError: Timed out after 601 seconds waiting for clients. 8/16 clients joined.'
          says: 'torch.distributed.DistStoreError: Timed out after 601 seconds waiting'
        - raises: 'RuntimeError: The client socket has timed out after 600s'
        - raises: 'RuntimeError: Socket Timeout'
        - raises: 'RuntimeError: Failed to receive worker ports from node 0 within timeout'
        - raises: 'torch.distributed.DistNetworkError: connect failed'
  - phrases: [unhandled system error, ncclSystemError]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: ncclSystemError
    examples:
      fires:
        - name: a system error on one node
          raises: 'RuntimeError: NCCL error: unhandled system error'
          says: --shm-size 32g
        - name: a system error on two
          flags: nnodes=2
          raises: 'RuntimeError: NCCL error: unhandled system error'
          says: On every node, set GLOO_SOCKET_IFNAME
        - name: a reason under "Last error"
          log: |-
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            torch.distributed.DistBackendError: NCCL error in: a.cpp:1, unhandled system error
            Last error:
            Call to ibv_reg_mr failed with error Cannot allocate memory
          says: memlock=-1
        - raises: 'RuntimeError: ncclSystemError: System call failed'
  - phrases: [unhandled cuda error, ncclUnhandledCudaError]
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: ncclCudaError
    examples:
      fires:
        - name: a CUDA error in NCCL while serving
          serving: true
          raises: 'RuntimeError: NCCL error: unhandled cuda error'
          says: Lower --mem-fraction-static
        - name: a CUDA error in NCCL before any weight is loaded
          flags: ''
          raises: 'RuntimeError: NCCL error: unhandled cuda error'
          says: NCCL_P2P_DISABLE=1
        - raises: 'RuntimeError: ncclUnhandledCudaError: Call to CUDA function failed'
  - phrases:
      - NCCL error
      - NCCL Error
      - RCCL error
      - HCCL error
      - HCCL function error
      - DistBackendError
      - NCCL communicator was aborted
      - ncclInternalError
      - ncclRemoteError
      - ncclInvalidUsage
    unless: *notItsOwn
    strength: byFrames
    advice:
      - use: anyCollectiveFailure
    examples:
      fires:
        - raises: 'RuntimeError: NCCL error: internal error'
        - raises: 'RuntimeError: NCCL Error 3: internal error'
        - raises: 'RuntimeError: RCCL error: internal error'
        - raises: 'RuntimeError: HCCL error in: a.cpp:1'
        - raises: 'RuntimeError: HCCL function error: HcclAllReduce, error code is 4'
        - raises: 'RuntimeError: NCCL communicator was aborted on rank 1'
        - raises: 'RuntimeError: ncclInternalError: Internal check failed'
        - raises: 'RuntimeError: ncclRemoteError: A call failed'
        - raises: 'RuntimeError: ncclInvalidUsage: This usually reflects invalid usage'
        - raises: 'torch.distributed.DistBackendError: failed'
  - on: [exception]
    type: RuntimeError|TimeoutError|socket\.
    frames: distributed_c10d|pynccl|rendezvous\.py
    depth: 1
    unless: closed by (?:remote )?peer|reset by peer|Broken pipe|[Ff]ailed to recv|remote process exited
    any:
      - pattern: (?i)time|connect|socket|resolve|address
    strength: byFrames
    advice:
      - use: joinNodes
    examples:
      fires:
        - raises: 'RuntimeError: Cannot resolve node0'
          frames: [torch/distributed/rendezvous.py:create]
advice:
  - use: ncclWithoutErrorLine
examples:
  fires:
    - name: a segfault while the communicator is made
      log: |-
        [2026-06-18 20:00:00 TP0] Init torch distributed begin.
        Fatal Python error: Segmentation fault

        Current thread 0x7f (most recent call first):
          File "/sglang/srt/pynccl_wrapper.py", line 4 in ncclCommInitRank
      says: a segfault inside ncclCommInitRank
    - name: a cut traceback after a long wait to join
      log: |-
        [2026-06-18 20:00:00 TP0] Init torch distributed begin.
        [2026-06-18 20:10:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
      says: after waiting 10m 00s for the others
    - name: a traceback cut inside the rendezvous
      log: |-
        [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/torch/distributed/distributed_c10d.py", line 7, in init_process_group
            step()
      says: cut short inside init_process_group
  silent:
    - name: a cut traceback just after joining began
      log: |-
        [2026-06-18 20:00:00 TP0] Init torch distributed begin.
        [2026-06-18 20:00:02 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
      is: unknown
    - name: a cut traceback long after the ranks have joined
      log: |-
        [2026-06-18 20:00:00 TP0] Init torch distributed begin.
        [2026-06-18 20:00:05 TP0] Load weight begin. avail mem=9.00 GB
        [2026-06-18 20:10:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
      is: unknown
    - name: an abort, whose reason is not where it struck
      log: |-
        [2026-06-18 20:00:00 TP0] Init torch distributed begin.
        Fatal Python error: Aborted
        Current thread 0x7f (most recent call first):
          File "/sglang/srt/pynccl_wrapper.py", line 4 in ncclCommInitRank
      is: unknown
    - name: a rank that saw another one's error
      serving: true
      log: |-
        [2026-06-18 20:00:20 TP1] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        IndexError: list index out of range
        [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        torch.distributed.DistBackendError: NCCL error in: a.cpp:3, remote process exited or there was a network error
      is: unhandled-exception
    - name: a fall back to sockets
      log: n1:7:7 [0] misc/ibvwrap.cc:1 NCCL WARN Call to ibv_open_device failed
    - name: a timeout after another rank has crashed
      log: |-
        [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        IndexError: list index out of range
        [rank2]:[E618 20:10:00.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()
      is: unhandled-exception
    - name: the version line
      line: sglang is using nccl==2.27.3
page:
  title: The ranks cannot communicate
  about: 'A collective timed out or its communicator could not be set up: NCCL, RCCL, HCCL, Gloo, DeepEP or the rendezvous store.'
  recognised: |-
    The library's error or timeout, with no earlier failure on any rank in the input. NCCL's own warning, or its line under `Last error:`, is preferred to the exception, because it names the call that failed.

    Two forms are marked probable: a segfault or cut traceback inside the code that sets up a communicator, and a cut traceback a minute or more after `Init torch distributed begin`.
  mistakenFor: It is more often fallout than cause. When one rank dies or hangs, the others time out. A peer that closed its connection is never counted as this cause.
  todo: |-
    - **A collective timed out.** Fetch the logs of all nodes from a full timeout earlier. At start-up, or after a kernel build began, set `--dist-timeout 3600`.
    - **Not all ranks joined.** Start every node with the same `--dist-init-addr` and its own `--node-rank`.
    - **A socket cannot connect.** Set `GLOO_SOCKET_IFNAME` and `NCCL_SOCKET_IFNAME` (on Ascend, `HCCL_SOCKET_IFNAME`). On one node, `lo` serves.
    - **`unhandled system error`.** On one node it is usually a small `/dev/shm`, and on several the interface.
    - **`unhandled cuda error`.** Lower `--mem-fraction-static`. Before any weight is loaded, check the driver and try `NCCL_P2P_DISABLE=1`.
    - **RDMA errors.** Set `NCCL_IB_HCA` and `NCCL_IB_GID_INDEX`, and lift the memlock limit.
    - **NVLink SHARP cannot bind.** Set `NCCL_NVLS_ENABLE=0`, without `--enable-nccl-nvls` and `--enable-symm-mem`, which overwrite it.
    - **`op.preamble.length <= op.nbytes`.** The ranks ran different collectives. Turn off optional features, or upgrade.
    - **A DeepEP timeout.** A rank crashed or was compiling. Run `python3 -m sglang.compile_deep_gemm` on each node.
    - **NVSHMEM.** Set `NVSHMEM_HCA_LIST` and `NVSHMEM_IB_GID_INDEX`, and enable IBGDA in the driver.
    - **mori's heap is full.** Raise `MORI_SHMEM_HEAP_SIZE`.
    - **HCCL.** Raise `HCCL_BUFFSIZE` or `HCCL_CONNECT_TIMEOUT`, or free its ports, as its message says.

    For any other error, `NCCL_DEBUG=WARN` prints the call that fails.
