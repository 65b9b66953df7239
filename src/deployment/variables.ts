import type { Setting } from './setting.js';

/** Environment variables that advice names. SGLang's own were read in python/sglang/srt at the release tags. */
export const VARIABLES: readonly Setting[] = [
  { name: 'SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN', since: 305 },
  { name: 'SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK', since: 407 },
  { name: 'SGLANG_DETOKENIZER_MAX_STATES', since: 402 },
  { name: 'SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT', since: 407 },
  { name: 'SGLANG_DISAGGREGATION_FORCE_QUERY_PREFILL_DP_RANK', since: 511 },
  { name: 'SGLANG_DISAGGREGATION_WAITING_TIMEOUT', since: 410 },
  { name: 'SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION', since: 506 },
  { name: 'SGLANG_ENABLE_JIT_DEEPGEMM', since: 503, vendors: ['nvidia'] },
  { name: 'SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_IDLE', since: 506 },
  { name: 'SGLANG_FLASHINFER_WORKSPACE_SIZE', since: 504, vendors: ['nvidia'] },
  { name: 'SGLANG_HEALTH_CHECK_TIMEOUT', since: 404 },
  { name: 'SGLANG_REQ_RUNNING_TIMEOUT', since: 509 },
  { name: 'SGLANG_REQ_WAITING_TIMEOUT', since: 509 },
  { name: 'SGLANG_USE_AITER', since: 407, vendors: ['amd'] },
  { name: 'SGLANG_USE_MODELSCOPE' },
  { name: 'SGLANG_WARMUP_TIMEOUT', since: 506 },
  { name: 'SGL_ENABLE_JIT_DEEPGEMM', since: 404, until: 503, vendors: ['nvidia'] },
  { name: 'HF_HOME' },
  { name: 'HF_TOKEN' },
  { name: 'PYTORCH_CUDA_ALLOC_CONF', vendors: ['nvidia'] },
  { name: 'PYTORCH_NPU_ALLOC_CONF', vendors: ['ascend'] },
  { name: 'no_proxy' },
];
