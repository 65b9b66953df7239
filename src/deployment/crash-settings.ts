import type { Setting } from './setting.js';

/** Variables that the crash, hang and transport rules advise. An entry for a flag adds to what the table knows of it. */
export const CRASH_SETTINGS: readonly Setting[] = [
  // Read in python/sglang/srt at the release tags.
  { name: 'SGLANG_DISAGGREGATION_HEARTBEAT_MAX_FAILURE', since: 407 },
  { name: 'SGLANG_DISAGG_STAGING_POOL_SIZE_MB', since: 510 },
  { name: 'SGLANG_ENABLE_FAILED_SESSION_PROBE', since: 513 },
  { name: 'SGLANG_HOST_IP', since: 402 },
  { name: 'SGLANG_MORI_QP_PER_TRANSFER', since: 509, vendors: ['amd'] },
  { name: 'SGLANG_MORI_TRANSFER_TIMEOUT_MS', since: 513, vendors: ['amd'] },
  { name: 'SGLANG_SANITIZE_NAN_LOGITS', since: 514 },
  // The libraries under SGLang read these, whatever its release.
  { name: 'AMD_SERIALIZE_KERNEL', vendors: ['amd'] },
  { name: 'ASCEND_LAUNCH_BLOCKING', vendors: ['ascend'] },
  { name: 'CUDA_LAUNCH_BLOCKING', vendors: ['nvidia'] },
  { name: 'GLOO_SOCKET_IFNAME' },
  { name: 'HCCL_BUFFSIZE', vendors: ['ascend'] },
  { name: 'HCCL_CONNECT_TIMEOUT', vendors: ['ascend'] },
  { name: 'HCCL_HOST_SOCKET_PORT_RANGE', vendors: ['ascend'] },
  { name: 'HCCL_NPU_SOCKET_PORT_RANGE', vendors: ['ascend'] },
  { name: 'MC_ENABLE_DEST_DEVICE_AFFINITY' },
  { name: 'MC_FORCE_TCP' },
  { name: 'MC_TCP_ENABLE_CONNECTION_POOL' },
  { name: 'MC_TRANSFER_TIMEOUT' },
  { name: 'MORI_SHMEM_HEAP_SIZE', vendors: ['amd'] },
  { name: 'NCCL_DEBUG', vendors: ['nvidia', 'amd'] },
  { name: 'NCCL_IB_DISABLE', vendors: ['nvidia', 'amd'] },
  { name: 'NCCL_NVLS_ENABLE', vendors: ['nvidia'] },
  { name: 'NCCL_P2P_DISABLE', vendors: ['nvidia', 'amd'] },
  { name: 'NCCL_SOCKET_IFNAME', vendors: ['nvidia', 'amd'] },
];
