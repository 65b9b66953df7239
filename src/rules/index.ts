import type { Rule } from '../model/rule.js';
import { clientAbort } from './client-abort.js';
import { cudaFault } from './cuda-fault.js';
import { detokenizerStall } from './detokenizer-stall.js';
import { externalStop } from './external-stop.js';
import { gpuHardware } from './gpu-hardware.js';
import { gpuOom } from './gpu-oom.js';
import { hostOom } from './host-oom.js';
import { invalidConfig } from './invalid-config.js';
import { kvCacheExhausted } from './kv-cache-exhausted.js';
import { kvPoolLeak } from './kv-pool-leak.js';
import { kvTransportFailure } from './kv-transport-failure.js';
import { missingDependency } from './missing-dependency.js';
import { modelLoadFailure } from './model-load-failure.js';
import { ncclFailure } from './nccl-failure.js';
import { noHealthyWorkers } from './no-healthy-workers.js';
import { pdHandshakeTimeout } from './pd-handshake-timeout.js';
import { pdPeerLost } from './pd-peer-lost.js';
import { portInUse } from './port-in-use.js';
import { queueLimitReached } from './queue-limit-reached.js';
import { requestTooLong } from './request-too-long.js';
import { schedulerHang } from './scheduler-hang.js';
import { shmExhausted } from './shm-exhausted.js';
import { cutTraceback } from './symptoms/cut-traceback.js';
import { httpErrors } from './symptoms/http-errors.js';
import { peerGone } from './symptoms/peer-gone.js';
import { processDied } from './symptoms/process-died.js';
import { transferFailed } from './symptoms/transfer-failed.js';
import { waitingForPrefill } from './symptoms/waiting-for-prefill.js';
import { warmUpFailed } from './symptoms/warm-up-failed.js';
import { throughputCollapse } from './throughput-collapse.js';
import { unboundedQueue } from './unbounded-queue.js';
import { unhandledException } from './unhandled-exception.js';
import { hicacheHostMemory } from './warnings/hicache-host-memory.js';
import { hicacheNoBenefit } from './warnings/hicache-no-benefit.js';
import { inertQueueLimit } from './warnings/inert-queue-limit.js';
import { looseQueueLimit } from './warnings/loose-queue-limit.js';
import { unexplainedErrors } from './warnings/unexplained-errors.js';

/** When two matchers of equal strength fit a line the earlier rule wins, so narrow ones precede catch-alls. */
export const BUILT_IN_RULES: readonly Rule[] = [
  kvPoolLeak,
  kvCacheExhausted,
  shmExhausted,
  gpuOom,
  hostOom,
  gpuHardware,
  portInUse,
  requestTooLong,
  missingDependency,
  invalidConfig,
  cudaFault,
  ncclFailure,
  modelLoadFailure,
  pdPeerLost,
  pdHandshakeTimeout,
  kvTransportFailure,
  clientAbort,
  queueLimitReached,
  noHealthyWorkers,
  unboundedQueue,
  throughputCollapse,
  detokenizerStall,
  schedulerHang,
  externalStop,
  peerGone,
  warmUpFailed,
  processDied,
  httpErrors,
  unhandledException,
  cutTraceback,
  transferFailed,
  waitingForPrefill,
  inertQueueLimit,
  looseQueueLimit,
  hicacheHostMemory,
  hicacheNoBenefit,
  unexplainedErrors,
];
