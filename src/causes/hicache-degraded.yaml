# yaml-language-server: $schema=../../schemas/cause.json
id: hicache-degraded
title: HiCache loses prefixes
explanation: The cache of prompts in main memory is losing entries, so some prompts are computed again.
kind: warning
source: python/sglang/srt/mem_cache/hiradix_cache.py
verify: 'The line stops, and #cached-token rises under the same load.'
detector: hicacheDegradedDetector
matches:
  - phrases: [is smaller than the device pool (, without backup due to host memory pressure]
    inWarnings: true
    advice:
      - use: enlargeHicache
    examples:
      fires:
        - name: a host pool smaller than the GPU pool
          flags: hicache_size=10
          log: |-
            [2026-06-18 20:00:01 TP0] HiCache kv host pool (500 tokens) is smaller than the device pool (1000 tokens);
            [2026-06-18 20:00:02] The server is fired up and ready to roll!
          says: Set --hicache-size 40
        - serving: true
          line: 'write_back: KV subtree dropped without backup due to host memory pressure, root node 7'
  - phrases: ['load_back: FAILED to load']
    advice: 'Keep fewer requests in flight, or enlarge the KV pool: it had no room to take a prefix back from the host, so the prefix was computed again.'
    examples:
      fires:
        - name: a prefix with no room on the GPU
          serving: true
          line: 'load_back: FAILED to load 900 tokens for node 7'
          says: enlarge the KV pool
  - phrases: ['Write page to storage: ', failed to retrieve page]
    advice:
      - use: checkHicacheStorage
    examples:
      fires:
        - name: a storage tier that fails
          serving: true
          line: 'Write page to storage: 3 pages failed.'
          says: storage tier
        - serving: true
          line: Prefetch operation a failed to retrieve page b.
  # Each storage backend words its own failures. They are logged with no level, and the request goes on.
  - phrases:
      [
        HiCacheHF3FS,
        Hf3fsUsrBioClient,
        HiCacheNixl,
        'eic mget ',
        'eic mset ',
        'eic get data ',
        'eic exists ',
        'UMBP v2 ',
        Failed to save tensor,
      ]
    pattern: '[Ff]ailed|mismatch|exceeds'
    strength: generic
    advice:
      - use: checkHicacheStorage
    examples:
      fires:
        - name: a storage backend's own error
          serving: true
          line: '[Rank 0] HiCacheHF3FS set abc failed'
          says: storage tier
        - { serving: true, line: '[Hf3fsUsrBioClient] read_shm failed: 5' }
        - { serving: true, line: 'HiCacheNixl: batch size 200 exceeds bounce buffer capacity 128' }
        - { serving: true, line: 'eic mget 4 keys failed, status_code 2' }
        - { serving: true, line: 'eic mset 4 failed, status_code 2' }
        - { serving: true, line: 'eic get data abc failed, err_code 2' }
        - { serving: true, line: 'eic exists 4 failed, status_code 2' }
        - { serving: true, line: 'UMBP v2 get result-size mismatch for pool kv: expected=2 actual=1' }
        - { serving: true, line: 'Failed to save tensor abc: No space left on device' }
examples:
  silent:
    - name: a write that worked
      serving: true
      line: eic mset 4 success
    - name: the host pool's allocation
      serving: true
      line: Allocating 7.00 GB host memory for hierarchical KV cache.
page:
  about: HiCache could not keep a prefix or bring one back. Requests still succeed, but the prefix is computed again.
  recognised: "SGLang's own warnings: a host pool smaller than the GPU's, a prefix dropped without backup, a failed load back to the GPU, or a failed read or write in the storage tier."
  mistakenFor: '`host-oom`. "Host memory pressure" here means that the host pool is full, not the host.'
  todo: |-
    - A small or full host pool: raise `--hicache-size` or `--hicache-ratio`, if the host has that RAM for every rank.
    - A failed load back: keep fewer requests in flight, or enlarge the KV pool.
    - A storage failure: check the service behind `--hicache-storage-backend`.
