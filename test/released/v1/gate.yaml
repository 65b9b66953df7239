version: 1
failOn: [warning, transfer-aborted]
maxBacklog: 5m
maxQueue: 50
maxFailedRequests: 30
maxRestarts: 0
maxKvUsage: 90%
minPrefillThroughput: 1000
minDecodeThroughput: 1
minRequests: 50
requireRole: [prefill, decode]
warmup: 1m
baseline: baseline.json
tolerance: 50%
rules: [rules.yaml]
tz: UTC
hostMemory: 480G
numaMemory: 240G
waivers:
  - { id: unbounded-queue, worker: sglang-dsv4-prefill, reason: The load test overloads it on purpose. }
  - { id: transfer-aborted, reason: Its callers give up. }
