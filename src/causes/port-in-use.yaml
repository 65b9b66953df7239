# yaml-language-server: $schema=../../schemas/cause.json
id: port-in-use
title: Port in use
explanation: A network port that the server needs was already taken by another process.
family: fault
source: python/sglang/srt/utils/network.py
harm: fault
detector: portInUseDetector
matches:
  - phrases: [ddress already in use]
    frames: disaggregation/\w{1,20}/conn\.py:_run_server$
    advice:
      - use: freePort
        with: --disaggregation-bootstrap-port, one for each prefill server
    examples:
      fires:
        - name: the bootstrap port
          flags: ''
          raises: 'OSError: [Errno 98] Address already in use'
          frames: [sglang/srt/disaggregation/common/conn.py:_run_server]
          says: --disaggregation-bootstrap-port
  - phrases: [error while attempting to bind on address]
    pattern: (?i)already in use
    harm: crash
    advice:
      - use: freePort
        with: --port
    examples:
      fires:
        - name: the HTTP port, though a ready line follows
          flags: ''
          log: |-
            [2026-06-18 20:00:09] ERROR:    [Errno 98] error while attempting to bind on address ('0.0.0.0', 30000): address already in use
            [2026-06-18 20:00:10] The server is fired up and ready to roll!
          says: port 30000
  - phrases: [EADDRINUSE, The server socket has failed]
    pattern: (?i)already in use|EADDRINUSE
    advice:
      - use: freePort
        with: --nccl-port or, on several nodes, port in --dist-init-addr
    examples:
      fires:
        - name: a port that SGLang picked
          flags: ''
          raises: 'torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address. port: 42173, name: EADDRINUSE, message: address already in use'
          frames: []
          says: Start it again
        - name: a rendezvous port that was given
          flags: nccl_port=42173
          raises: 'torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address. port: 42173, name: EADDRINUSE, message: address already in use'
          frames: []
          says: choose another --nccl-port
  - phrases: ['engine_info_bootstrap_port ']
    pattern: is already in use
    advice:
      - use: freePort
        with: --engine-info-bootstrap-port
    examples:
      fires:
        - 'RuntimeError: engine_info_bootstrap_port 6789 is already in use.'
  - on: [exception, other, router]
    phrases: [ddress already in use, is used by a process already, ' is not available in ']
    pattern: Errno (?:98|48)|ZMQError|os error 98|used by a process already|[Pp]ort.{0,20}\d+ is not available
    advice:
      - use: freePort
        with: --port, from which this one is derived
    examples:
      fires:
        - name: a ZMQ port
          log: "zmq.error.ZMQError: Address already in use (addr='tcp://127.0.0.1:30235')"
          says: port 30235
        - 'ValueError: rpc_port at 30235 is not available in 30 seconds. rpc_port is used by a process already.'
examples:
  silent:
    - name: another program's port
      log: 'nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)'
page:
  title: A port is taken
  about: The HTTP, ZMQ or rendezvous port is held by another process, often an earlier server that is still draining.
  recognised: "`address already in use` from Uvicorn, ZMQ or PyTorch's store, or SGLang's own port check."
  mistakenFor: |-
    - A network fault, because PyTorch raises `DistNetworkError`.
    - A good start: the warm-up can reach the old server and print `ready to roll`.
  todo: |-
    Find the holder with `ss -ltnp` and stop it. Or move the port: `--port` for HTTP and the ports derived from it, `--nccl-port` or `--dist-init-addr` for the rendezvous, and `--disaggregation-bootstrap-port` for prefill's bootstrap server.

    A port of 32768 or above that no flag names is one that SGLang picked and lost a race for. Only then does a restart help.
