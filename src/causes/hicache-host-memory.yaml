# yaml-language-server: $schema=../../schemas/cause.json
id: hicache-host-memory
title: HiCache host memory
explanation: The cache of prompts may need more main memory than the machine can give it.
kind: warning
source: python/sglang/srt/mem_cache/pool_host/base.py
detector: hicacheHostMemoryDetector
matches:
  - phrases: ['Allocating ']
    pattern: Allocating .{0,80}?([\d.]+) GB host
    amount: hostPoolGigabytes
advice:
  - use: fitHicacheToHost
page:
  title: HiCache may not fit in host RAM
  about: "`--hicache-size` is in decimal GB for each rank: 150 with four ranks on a host is 600 GB. SGLang's own check looks at one rank and ignores NUMA binding, so it can pass and the server still be killed."
  recognised: Size × local ranks, or the sum of the `Allocating … host memory` lines, is held against `--host-memory` and `--numa-memory`. Without those flags, a size that several ranks multiply is pointed out.
  mistakenFor: 'A total for the whole server. Also, a size of 0 does not turn HiCache off: it defers to `--hicache-ratio`.'
  todo: Lower the size or the ratio until all local ranks take at most 80% of the memory that the server may use. The advice gives that value.
