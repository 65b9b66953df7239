import type { Rule } from '../model/rule.js';
import * as a from './list-a.js';
import * as b from './list-b.js';
import * as c from './list-c.js';
import * as d from './list-d.js';

declare module '../model/rule.js' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface RuleIds extends Record<
    | 'client-abort'
    | 'cuda-fault'
    | 'cut-traceback'
    | 'detokenizer-stall'
    | 'external-stop'
    | 'failed-probes'
    | 'gpu-hardware'
    | 'gpu-oom'
    | 'hicache-degraded'
    | 'hicache-host-memory'
    | 'hicache-no-benefit'
    | 'host-oom'
    | 'http-errors'
    | 'inert-queue-limit'
    | 'invalid-config'
    | 'kv-cache-exhausted'
    | 'kv-pool-leak'
    | 'kv-transport-failure'
    | 'long-pause'
    | 'loose-queue-limit'
    | 'low-speculative-acceptance'
    | 'missing-dependency'
    | 'model-load-failure'
    | 'nan-logits'
    | 'nccl-failure'
    | 'no-healthy-workers'
    | 'partial-weight-update'
    | 'pd-handshake-timeout'
    | 'pd-peer-lost'
    | 'peer-gone'
    | 'port-in-use'
    | 'process-died'
    | 'queue-limit-reached'
    | 'request-too-long'
    | 'requests-rejected'
    | 'scheduler-hang'
    | 'shm-exhausted'
    | 'start-unfinished'
    | 'throughput-collapse'
    | 'transfer-failed'
    | 'unbounded-queue'
    | 'unexplained-errors'
    | 'unhandled-exception'
    | 'waiting-for-prefill'
    | 'warm-up-failed',
    true
  > {}
}

export const UNCONVERTED = [a, b, c, d].flatMap((list) => Object.values<Rule>(list));
