# yaml-language-server: $schema=../../schemas/cause.json
id: peer-gone
title: A rank lost its peer
explanation: One of the server's processes lost contact with another.
kind: symptom
family: teardown
source: 'https://github.com/pytorch/gloo/blob/main/gloo/transport/tcp/pair.cc'
harm: fault
lookalikes: [host-oom, gpu-hardware]
detector: peerGoneDetector
links:
  - { effects: [teardown], scope: peers, within: 60, only: down }
matches:
  - phrases: [Connection closed by peer, Connection reset by peer, Broken pipe, ailed to recv]
    pattern: 'gloo|TCPStore|c10d|Dist\w{1,10}Error|RuntimeError: Connection'
    strength: secondary
    summary: the surviving ranks lose their peer
    advice:
      - use: findTheLostPeer
    examples:
      fires:
        - name: a line of PyTorch that does not say which ranks spoke
          flags: nnodes=1
          log: |-
            [2026-06-18 19:59:52 TP0] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:52 TP1] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:53] The server is fired up and ready to roll!
            [W618 20:00:00.1 TCPStore.cpp:1] [c10d] Connection reset by peer
          says: Fetch that node's log
        - name: a rank that said nothing
          flags: nnodes=1
          log: |-
            [2026-06-18 19:59:52 TP0] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:52 TP1] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:53] The server is fired up and ready to roll!
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222
          says: TP1 vanished
        - name: a peer that may be on another node
          flags: nnodes=2
          log: |-
            [2026-06-18 19:59:52 TP0] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:52 TP1] Load weight begin. avail mem=9.00 GB
            [2026-06-18 19:59:53] The server is fired up and ready to roll!
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222
          says: Fetch that node's log
        - name: the survivors alone
          raises: 'RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222'
          says: '[10.0.0.4]:2222'
        - raises: 'torch.distributed.DistNetworkError: Connection reset by peer'
        - raises: 'torch.distributed.DistNetworkError: Broken pipe'
        - raises: 'torch.distributed.DistNetworkError: Failed to recv, got 0 bytes'
examples:
  silent:
    - name: the rank that failed, logged after them
      log: |-
        [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222
        [2026-06-18 20:00:02 TP3] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        KeyError: 1
      is: unhandled-exception
page:
  about: The surviving ranks notice that another has gone.
  recognised: "`Connection closed by peer` or `Connection reset by peer` from Gloo or PyTorch's store."
  mistakenFor: '`nccl-failure`.'
  todo: |-
    Fetch the log of the peer's node. The first rank to fail has the cause.

    When the log has a whole run of a single node, a rank that reported nothing while the others did is named as the one that vanished. That is how SIGKILL looks, so read the kernel's lines for an OOM kill.
