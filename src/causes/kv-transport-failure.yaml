# yaml-language-server: $schema=../../schemas/cause.json
id: kv-transport-failure
title: KV transport failure
explanation: The connection that carries each request from the server that reads its prompt to the one that writes its answer failed.
family: fault
source: python/sglang/srt/disaggregation/mooncake/conn.py
harm: disruption
verify: A test request through the router completes.
lookalikes: [unbounded-queue, unhandled-exception, gpu-oom, host-oom, gpu-hardware]
detector: kvTransportFailureDetector
followsOutage: true
links:
  - { effects: [self, client-abort, failed-request], scope: peers, within: 90 }
  - { effects: [unhandled-exception, process-died, stall], scope: run, within: 10 }
matches:
  # Those without harm are warnings that foretell a failure.
  - phrases: [GID is NULL]
    harm: none
    inWarnings: true
    advice:
      - &gid "Set MC_GID_INDEX on prefill and decode to the NIC's RoCE v2 entry in show_gids, often 3: Mooncake has no usable address on it."
    examples:
      fires:
        - name: a failure long after a null GID
          log: |-
            W0618 20:00:00.000001 77 rdma_context.cpp:1] GID is NULL, please check your GID index by specifying MC_GID_INDEX
            [2026-06-18 20:15:00 TP0] Session 10.0.0.9:15001 failed.
          says: Set MC_GID_INDEX
  - phrases: [No RDMA devices found]
    harm: none
    inWarnings: true
    advice:
      - use: giveRdmaDevices
    examples:
      fires:
        - name: a failure on a host without RDMA
          log: |-
            W0618 20:00:00.000001 77 topology.cpp:1] No RDMA devices found
            [2026-06-18 20:00:01 TP0] Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed to send kv chunk of 1 to 10.0.0.9:1
          says: /dev/infiniband
  - phrases: [Failed to register memory]
    pattern: '(?:^|\s)W(?:\d{4}){1,2} \d\d:'
    harm: none
    inWarnings: true
    advice:
      - use: allowMemoryRegistration
    examples:
      fires:
        - name: a failure after buffers were left unregistered
          log: |-
            W0618 20:00:00.000001 77 rdma_transport.cpp:1] Failed to register memory: addr 0x7f length 4096
            [2026-06-18 20:15:00 TP0] Session 10.0.0.9:15001 failed.
          says: memlock
  - phrases: [queue-full rejection]
    harm: none
    inWarnings: true
    advice: "Mooncake's TCP send queue overflowed. Cap the long prompts in flight before the router, or give both servers RDMA NICs so that KV does not go over TCP."
    examples:
      fires:
        - name: a full TCP queue
          log: |-
            W0618 20:00:00.000001 77 tcp_transport_lane_impl.h:1] TCP lane queue-full rejection count: 16
            [2026-06-18 20:00:00 TP0] Session 10.0.0.9:15001 failed.
          says: TCP send queue overflowed
  # Those with a cure of their own come first.
  - phrases:
      - state component count mismatch
      - PD KV layout mismatch
      - tate index length mismatch
      - count mismatch between Prefill and Decode
      - dst_kv_item_lens length mismatch
      - memory kind length mismatch
      - geometry length mismatch
    unless: truncating
    harm: fault
    advice: &sameLayout 'Prefill and decode lay out their caches differently. Run the same SGLang build and model on both, with the same speculative, page size, KV dtype and memory pool flags: compare their server_args lines.'
    restart: &meetsItAgain
      answer: does-not-help
      reason: the two sides will disagree again at the next transfer
    examples:
      fires:
        - name: sides that disagree on their state
          raises: 'RuntimeError: PD state transfer failed: state component count mismatch (local=2, remote=1)'
          says: same SGLang build and model
        - raises: 'RuntimeError: PD KV layout mismatch on the whole-envelope path'
        - raises: 'RuntimeError: State index length mismatch at component 0'
        - raises: 'AssertionError: State indices count mismatch between Prefill and Decode'
        - raises: 'ValueError: dst_kv_item_lens length mismatch: got 2'
        - raises: 'ValueError: KV source/destination memory kind length mismatch: src=2'
        - raises: 'ValueError: NIXL prepared dlist geometry length mismatch: 2'
  - on: [transfer]
    pattern: (?:count|layout|index length) mismatch
    harm: requests
    step: send-failed
    countsAs: transfer
    advice: *sameLayout
    restart: *meetsItAgain
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='a' req.bootstrap_room=5 with exception KVTransferError(bootstrap_room=5): State index length mismatch at component 0"
          says: same SGLang build and model
  - phrases: [does not support TP-mismatched]
    harm: fault
    advice: "Give prefill and decode the same attention TP size (--tp-size over the DP size): this model's state cannot be sent between different sizes."
    restart: *meetsItAgain
    examples:
      fires:
        - raises: 'RuntimeError: PD state transfer does not support TP-mismatched non-MLA SWA models'
          says: same attention TP size
  - on: [exception]
    pattern: (?i)mismatch|must match
    frames: disaggregation/\w+/conn\.py
    depth: 1
    strength: byFrames
    harm: fault
    advice: *sameLayout
    restart: *meetsItAgain
    examples:
      fires:
        - raises: 'ValueError: kv_data_mem_kinds length mismatch: got 1'
          frames: [sglang/srt/disaggregation/nixl/conn.py:send]
  - on: [exception]
    phrases: [Failed to register buffer to Mooncake Store]
    harm: fault
    advice:
      - if: { frames: draft }
        text: "Start without speculative decoding (--speculative-algorithm and its flags), or without --hicache-storage-backend: it is the draft model's pool that Mooncake's store fails to register. Then try another SGLang release."
        verify: The server comes up.
        else: "Lift the limit on locked memory (docker run --ulimit memlock=-1 --cap-add IPC_LOCK), or make HiCache's host pool smaller: Mooncake cannot register it with this host's NIC."
    restart:
      answer: does-not-help
      reason: the same pool is registered at each start
    examples:
      fires:
        - name: the draft model's pool
          raises: 'RuntimeError: Failed to register buffer to Mooncake Store, error code: -1'
          frames:
            [sglang/srt/managers/cache_controller.py:set_draft_kv_pool, sglang/srt/mooncake_store.py:register_buffer]
          says: without speculative decoding
        - name: the host pool
          raises: 'RuntimeError: Failed to register buffer to Mooncake Store, error code: -1'
          says: memlock
  - phrases: [Cannot assign requested address]
    pattern: tcp_transport\.cpp|TcpTransport
    summary:
      use: describeTransportLine
    advice:
      - use: poolTcpConnections
      - use: tryNixl
    examples:
      fires:
        - name: ports used up
          log: 'E0618 20:00:00.000001 77 tcp_transport.cpp:1] connect: Cannot assign requested address'
          says: MC_TCP_ENABLE_CONNECTION_POOL=1
  - phrases: [Bad address]
    pattern: tcp_transport\.cpp
    summary:
      use: describeTransportLine
    advice:
      - 'Upgrade Mooncake on both sides (pip install -U mooncake-transfer-engine): this build has fallen back to TCP, and cannot send GPU memory over it.'
      - use: tryNixl
    examples:
      fires:
        - name: GPU memory over TCP
          log: 'E0618 20:00:00.000001 77 tcp_transport.cpp:1] Session::writeBody failed. Error: Bad address'
          says: Upgrade Mooncake
  - phrases:
      - local protection error
      - remote access error
      - Failed to register memory
      - Memory region not registered
      - without nvidia-peermem
    # A paste can begin in the middle of one of these long lines.
    pattern: 'retry_cnt|(?:^|\s)E(?:\d{4}){1,2} \d\d:'
    summary:
      use: describeTransportLine
    advice:
      - use: allowMemoryRegistration
      - use: tryNixl
    examples:
      fires:
        - name: a protection error whose head is cut off
          log: '00, local_nic: mlx5_2, retry_cnt: 0): local protection error'
          says: nvidia-peermem
        - E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] remote access error
        - E0618 20:00:00.000001 77 rdma_transport.cpp:1] Memory region not registered by any active device(s)
        - E20260618 20:00:00.000001 rdma_context.cpp:1] DMA BUF supported required for GPU RDMA without nvidia-peermem
        - 'E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] Failed to register memory 0x7f: Input/output error [5]'
  - phrases: [memory registration failed]
    pattern: NIXL|Mooncake
    advice:
      - use: allowMemoryRegistration
    examples:
      fires:
        - name: memory that NIXL cannot register on ROCm
          flags: attention_backend='aiter'
          raises: 'Exception: NIXL memory registration failed for VRAM kv tensors'
          says: 'KV memory: lift the limit'
  - phrases: [transport retry counter exceeded]
    # glog's error and fatal levels, and two warnings that take a NIC out of use.
    pattern: &glogError (?:^|\s)[EF](?:\d{4}){1,2} \d\d:|Too many errors|mark it inactive
    summary:
      use: describeTransportLine
    advice:
      - use: withTransportPath
        with: 'Packets{path} are lost. Set --disaggregation-ib-device on both sides to NICs on one fabric, and on RoCE set MC_GID_INDEX to the v2 entry in show_gids.'
      - use: pairNicsByName
        with: 'Where only NICs of the same name can reach each other, set MC_ENABLE_DEST_DEVICE_AFFINITY=1 on both sides.'
    examples:
      fires:
        - name: an RDMA error
          log: 'E0618 20:00:00.000001 77 worker_pool.cpp:1] Worker: Process failed for slice (opcode: 1, local_nic: mlx5_2, peer_nic: 10.0.0.9:15001@mlx5_4, retry_cnt: 0): transport retry counter exceeded'
          says: NIC mlx5_2 to 10.0.0.9:15001@mlx5_4
  - phrases: [Failed to modify QP to RTR]
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      - *gid
    examples:
      fires:
        - E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] Failed to modify QP to RTR, check mtu, gid
  - phrases: [Failed to create QP]
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      - use: pairNicsByName
        with: 'Set MC_ENABLE_DEST_DEVICE_AFFINITY=1 on both sides, and upgrade Mooncake: the NIC has run out of queue pairs, and this makes fewer.'
    examples:
      fires:
        - 'E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] Failed to create QP: Cannot allocate memory'
  - phrases: [No available RNIC]
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      - use: cureTransportOmen
      - use: startTransport
    examples:
      fires:
        - 'E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] RdmaTransport: No available RNIC'
  - phrases: [Sync batch data transfer timeout]
    advice:
      - use: lengthenMooncakeTimeout
      - use: checkTransportPath
    examples:
      fires:
        - I0618 20:00:00.000001 77 transfer_engine_py.cpp:1] Sync batch data transfer timeout after 30000000000ns
  - on: [exception]
    phrases: [Address family not supported]
    frames: transfer_engine|mooncake
    depth: 2
    harm: fault
    advice: 'Enable IPv6 in the kernel and the container, or upgrade Mooncake (pip install -U mooncake-transfer-engine): it opens a kind of socket that this host lacks.'
    examples:
      fires:
        - name: a host without IPv6
          raises: 'RuntimeError: open: Address family not supported by protocol'
          frames: [sglang/srt/disaggregation/mooncake/transfer_engine.py:initialize]
          says: Enable IPv6
  - on: [transfer, exception, other]
    phrases: [Increase SGLANG_DISAGG_STAGING_POOL_SIZE_MB]
    harm: requests
    advice:
      - use: enlargeStagingPool
    examples:
      fires:
        - line: '[Staging] a chunk exceeds the staging ring; failing affected requests. Increase SGLANG_DISAGG_STAGING_POOL_SIZE_MB or reduce chunked_prefill_size.'
  - phrases: [Context corruption detected, Metadata unexpectedly not ready]
    harm: requests
    countsAs: error
    summary: decode gets KV whose metadata is missing or is another request's
    advice:
      # The line is decode's, so prefill's flags are not known here.
      - text: 'Upgrade SGLang on both sides: requests collide in the metadata buffer under load. Until then run prefill with --disable-overlap-schedule, which makes that rarer.'
        verify: The same load runs without the line.
        changes:
          - { target: prefill, setting: --disable-overlap-schedule, value: '' }
    examples:
      fires:
        - name: another request's metadata
          line: 'Context corruption detected: Request aa01 (bootstrap_room=5) received metadata from bootstrap_room=3.'
          says: --disable-overlap-schedule
        - line: 'Metadata unexpectedly not ready after readiness gate: request aa01'
  - on: [transfer]
    phrases: [KV transfer exceeded SLA]
    harm: requests
    step: send-failed
    countsAs: transfer
    advice:
      - use: liftMoriTimeout
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): KV transfer exceeded SLA 500ms"
  - on: [transfer]
    phrases: [SQ full]
    harm: requests
    step: send-failed
    countsAs: transfer
    advice:
      - use: addMoriQueuePairs
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): KV transfer failed: SQ full (write): ep=0"
  - on: [transfer]
    pattern: 'NIXL_ERR|NIXL transfer encountered|nixl\w{0,30}Error|Remote disconnect|KVSender failed to '
    harm: requests
    step: send-failed
    countsAs: transfer
    advice:
      - &ucx 'If decode has just restarted, restart prefill too. Otherwise set UCX_NET_DEVICES on both to the RDMA ports, such as mlx5_0:1: NIXL ignores --disaggregation-ib-device.'
    examples:
      fires:
        - name: a NIXL error with no KVTransferError around it
          line: Prefill transfer failed for request rank=0 req.rid='a' req.bootstrap_room=5 with exception NIXL_ERR_REMOTE_DISCONNECT
          says: NIXL_ERR_REMOTE_DISCONNECT (1 request)
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): KVSender failed to post transfer"
  - on: [transfer]
    pattern: 'Failed to send|KV transfer failed[: ]+\w'
    harm: requests
    step: send-failed
    countsAs: transfer
    advice:
      - use: cureTransportOmen
      - use: checkTransportPath
    examples:
      fires:
        - name: a failed send and its echoes
          log: |-
            [2026-06-18 20:00:00 TP1] Prefill transfer failed for request rank=1 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed due to an unknown reason from another rank
            [2026-06-18 20:00:00 TP0] Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed to send kv chunk of 1 to 10.0.0.9:15001
            [2026-06-18 20:00:01 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by AbortReq.
          says: to 10.0.0.9:15001
  - on: [transfer]
    phrases: [Decode instance could be dead]
    strength: byFrames
    harm: requests
    step: peer-blacklisted
    countsAs: transfer
    summary: the peer is blacklisted, so every later send to it fails
    advice:
      - use: cureTransportOmen
      - use: withTransportPath
        with: 'Fetch prefill''s log from before its first "Session … failed" line, where Mooncake says why the send{path} failed, and check that decode is up.'
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Decode instance could be dead, remote mooncake session 10.0.0.9:1 is not alive"
  - phrases: ['Session ']
    pattern: Session \S{1,100} failed\.
    advice:
      - use: cureTransportOmen
      - use: checkTransportPath
    examples:
      fires:
        - name: a blacklisted peer
          line: Session 10.0.0.9:15001 failed.
          says: restart decode
  - on: [transfer]
    phrases:
      - Failed to get kvcache from prefill instance
      - NIXL KVSender Exception
      - NIXL KVReceiver Exception
    strength: secondary
    harm: requests
    probable: true
    step: transfer-failed
    countsAs: transfer
    advice:
      - use: cureTransportOmen
      - text: These lines only echo an earlier failure. Fetch prefill's log from before them, with Mooncake's or NIXL's own lines.
        verify: It shows the first failed send.
      - use: checkUcxOrPath
        with: *ucx
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed to get kvcache from prefill instance, it might be dead"
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): NIXL KVSender Exception"
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): NIXL KVReceiver Exception"
  # The router logs the body of prefill's reply, which has prefill's own reason.
  - on: [router]
    phrases: [Failed to send kv chunk, Decode instance could be dead, NIXL_ERR]
    harm: requests
    summary:
      use: describePrefillReply
    advice:
      - use: withTransportPath
        with: "Fetch prefill's log from just before, where the transport says why the send{path} failed, and check that decode is up."
    examples:
      fires:
        - name: a reason that the router relays
          log: '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Prefill server returned error status prefill_url=http://p:1 status=500 Internal Server Error body={"message":"KVTransferError(bootstrap_room=1): Failed to send kv chunk of 1 to 10.0.0.9:15001"}'
          says: the send to 10.0.0.9:15001 failed
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Prefill server returned error status status=500 body=Decode instance could be dead'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Prefill server returned error status status=500 body=NIXL_ERR_BACKEND'
  - phrases: ['ucx_backend.cpp:', 'ucx_utils.cpp:', 'nixl_agent.cpp:']
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      - *ucx
    examples:
      fires:
        - E0618 20:00:00.000001 77 ucx_backend.cpp:1] the call failed
        - E0618 20:00:00.000001 77 ucx_utils.cpp:1] the call failed
        - E0618 20:00:00.000001 77 nixl_agent.cpp:1] the call failed
  - phrases: [UCX  ERROR, UCX ERROR, NIXL_ERR, NIXL transfer encountered, Transport retry count exceeded]
    advice:
      - *ucx
    examples:
      fires:
        - name: UCX giving up
          log: ib_mlx5_log.c:1  UCX  DIAG  Transport retry count exceeded on mlx5_0:1/IB
          says: ib_mlx5_log.c:1  UCX  DIAG  Transport retry count exceeded on
        - name: a NIXL error
          raises: 'nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND'
          says: 'nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND'
        - line: ib_md.c:1  UCX  ERROR ibv_reg_mr failed
        - line: UCX ERROR no active messages transport
        - line: NIXL transfer encountered ERR room=1
  - phrases: [Transfer Engine initialization failed]
    advice:
      - use: cureTransportOmen
      - use: startTransport
    examples:
      fires:
        - name: Ascend's engine
          flags: device='npu'
          raises: 'RuntimeError: Ascend Transfer Engine initialization failed.'
          says: ASCEND_MF_STORE_URL
  - phrases:
      - 'worker_pool.cpp:'
      - 'rdma_transport.cpp:'
      - 'rdma_endpoint.cpp:'
      - 'rdma_context.cpp:'
      - 'tcp_transport.cpp:'
      - 'nvlink_transport.cpp:'
      - 'ascend_direct_transport.cpp:'
      - 'multi_transport.cpp:'
      - 'transfer_metadata.cpp:'
      - 'transfer_metadata_plugin.cpp:'
      - 'transfer_engine.cpp:'
      - 'transfer_engine_impl.cpp:'
      - 'transfer_engine_py.cpp:'
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      - use: cureTransportOmen
      - use: checkTransportPath
    examples:
      fires:
        - E0618 20:00:00.000001 77 worker_pool.cpp:1] the call failed
        - E0618 20:00:00.000001 77 rdma_transport.cpp:1] the call failed
        - E0618 20:00:00.000001 77 rdma_endpoint.cpp:1] the call failed
        - E0618 20:00:00.000001 77 rdma_context.cpp:1] the call failed
        - E0618 20:00:00.000001 77 tcp_transport.cpp:1] the call failed
        - E0618 20:00:00.000001 77 nvlink_transport.cpp:1] the call failed
        - E0618 20:00:00.000001 77 ascend_direct_transport.cpp:1] the call failed
        - E0618 20:00:00.000001 77 multi_transport.cpp:1] the call failed
        - E0618 20:00:00.000001 77 transfer_metadata.cpp:1] the call failed
        - E0618 20:00:00.000001 77 transfer_metadata_plugin.cpp:1] the call failed
        - E0618 20:00:00.000001 77 transfer_engine.cpp:1] the call failed
        - E0618 20:00:00.000001 77 transfer_engine_impl.cpp:1] the call failed
        - E0618 20:00:00.000001 77 transfer_engine_py.cpp:1] the call failed
  - phrases:
      - Transfer thread failed
      - Failed to send kv chunk
      - Failed to transfer data from
      - KVTransferError
    pattern: ^(?!.{0,200}(?:AbortReq|timed out after))
    advice:
      - use: cureTransportOmen
      - use: checkTransportPath
    examples:
      fires:
        - line: Transfer thread failed because of 1.
        - line: Failed to send kv chunk of 1 to 10.0.0.9:1
        - line: Failed to transfer data from 1 to 2
        - line: 'KVTransferError(bootstrap_room=1): cut'
  - phrases: ['transfer_task.cpp:']
    pattern: *glogError
    summary:
      use: describeTransportLine
    advice:
      # HiCache's store uses the same transport, with settings of its own.
      - &store
        text: HiCache cannot reach its Mooncake store. Set MOONCAKE_DEVICE to NICs that reach each other, or MOONCAKE_PROTOCOL=tcp to rule out RDMA, and check that mooncake_master is up.
        verify: Every rank logs that its Mooncake store warm-up succeeded.
    examples:
      fires:
        - name: HiCache's store
          log: E0618 20:00:00.000001 77 transfer_task.cpp:1] Failed to complete transfers after 60 seconds
          says: MOONCAKE_PROTOCOL=tcp
  - on: [exception]
    frames: mooncake_store\.py
    depth: 1
    strength: byFrames
    harm: fault
    advice:
      - *store
    examples:
      fires:
        - raises: AssertionError
          frames: [sglang/srt/mooncake_store/mooncake_store.py:warmup]
  - on: [exception]
    frames: /(?:mooncake|nixl)/(?:transfer_engine|_api)|mooncake_transfer_engine\.py
    depth: 1
    strength: byFrames
    harm: fault
    advice:
      - use: cureTransportOmen
      - use: checkTransportPath
    examples:
      fires:
        - raises: AssertionError
          frames: [sglang/srt/nixl/_api.py:transfer]
advice:
  - use: cureTransport
examples:
  fires:
    - name: a segfault in UCX
      serving: true
      log: |-
        [n1:7:0:9] Caught signal 11 (Segmentation fault: address not mapped)
        ==== backtrace (tid: 9) ====
         0  /lib/libucs.so.0(ucs_handle_error+0x2e4) [0x7f01]
         1  /lib/libucp.so.0(ucp_worker_progress+0x3a) [0x7f02]
      says: a segfault inside ucp_worker_progress
  silent:
    - name: a send to a decode server that has crashed
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:01 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/disaggregation/decode.py", line 7, in event_loop_normal_disagg_decode
            step()
        KeyError: 3
        [2026-06-18 20:00:09 TP0] Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed to send kv chunk of 1 to 10.0.0.9:1
      is: unhandled-exception
page:
  title: KV could not be sent from prefill to decode
  about: Mooncake, NIXL, UCX or mori failed to move KV. With Mooncake, one failed send blacklists the peer, so every later transfer to it fails while both servers stay up.
  recognised: |-
    - A primary reason such as `Failed to send kv chunk` or a NIXL error, `Session … failed.`, or the transport's own error lines. The router's line counts when it quotes such a reason from prefill's reply.
    - Failure lines are joined by `bootstrap_room`, and a primary reason outranks the echoes on other ranks and on decode.
    - `Context corruption detected`, where decode gets another request's metadata.
    - Marked probable: decode's echo alone, or a segfault or cut traceback whose innermost frames are the transport's.
    - `GID is NULL`, `No RDMA devices found`, and warnings of unregistered memory or a full TCP queue raise nothing by themselves. They choose the advice when a send of the same run fails.
  mistakenFor: |-
    - A dead peer, because the messages say "could be dead" and "might be dead".
    - `unbounded-queue`, whose transfer errors are all aborts.
  todo: |-
    The transport's own line names the cure:

    - `GID is NULL`, `Failed to modify QP to RTR`: set `MC_GID_INDEX`.
    - `No RDMA devices found`, `No available RNIC`: give the container `/dev/infiniband`, or set `MC_FORCE_TCP=1`.
    - A protection error, or memory that cannot be registered: load `nvidia-peermem` and lift the memlock limit.
    - `transport retry counter exceeded`: choose NICs on one fabric with `--disaggregation-ib-device`.
    - `Failed to create QP`: `MC_ENABLE_DEST_DEVICE_AFFINITY=1`.
    - `Cannot assign requested address`: `MC_TCP_ENABLE_CONNECTION_POOL=1`.
    - `TCP lane queue-full`: fewer long prompts at once, or RDMA.
    - A mismatch of layout or state: the same build, model and cache flags on both sides.
    - `Bad address` over TCP: upgrade Mooncake.
    - `Sync batch data transfer timeout`: check the link, then raise `MC_TRANSFER_TIMEOUT`.
    - NIXL and UCX errors: set `UCX_NET_DEVICES`. NIXL ignores `--disaggregation-ib-device`.
    - mori's `SQ full`: raise `SGLANG_MORI_QP_PER_TRANSFER`.
    - A chunk that exceeds the staging ring: raise `SGLANG_DISAGG_STAGING_POOL_SIZE_MB`.
    - `Context corruption detected`: upgrade, and run prefill with `--disable-overlap-schedule` until then.
    - Errors of HiCache's Mooncake store: check `MOONCAKE_DEVICE`, `MOONCAKE_PROTOCOL` and the master.

    Once the cause is fixed, restart decode to clear Mooncake's blacklist. From v0.5.13, `SGLANG_ENABLE_FAILED_SESSION_PROBE=1` on prefill clears it without one.
