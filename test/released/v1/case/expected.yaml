version: 1
verdict: incident
incidents:
  - cause: unbounded-queue
    state: recovered
    chain: [load-rise, unbounded-queue, no-admission-limit, callers-time-out, transfer-aborted]
    failedRequests: 22
warnings: []
totals:
  prefillBatches: 39
  decodeBatches: 72
  peakQueue: 23
  failedTransfers: 22
absent: [gpu-oom, host-oom, unhandled-exception, scheduler-hang, kv-cache-exhausted, throughput-collapse]
