version: 1
rules:
  - id: nfs-stall
    title: The model share stalls
    pattern: 'nfs: server \S+ not responding'
    explains: [scheduler-hang, model-load-failure]
    within: 2m
    advice: Page the storage team.
    examples:
      fires: ['nfs: server store1 not responding, still trying']
      silent: ['nfs: server store1 OK']

  - id: slow-handshakes
    metric: { name: handshakeQueue, above: 20, for: 1m, role: prefill }
    explains: [client-abort, pd-handshake-timeout]
    advice: Add a decode server.
