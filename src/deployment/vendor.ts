import type { Config } from '../model/event.js';
import type { Vendor } from './setting.js';

export interface Hardware {
  vendor: Vendor;
  /** The command that lists the devices and what runs on them. */
  smi: string;
  /** The variable that chooses the devices. */
  visibleDevices: string;
}

const TOOLS: Record<Vendor, Omit<Hardware, 'vendor'>> = {
  nvidia: { smi: 'nvidia-smi', visibleDevices: 'CUDA_VISIBLE_DEVICES' },
  amd: { smi: 'rocm-smi', visibleDevices: 'HIP_VISIBLE_DEVICES' },
  ascend: { smi: 'npu-smi info', visibleDevices: 'ASCEND_RT_VISIBLE_DEVICES' },
  other: { smi: "the vendor's device monitor", visibleDevices: "the vendor's visible-devices variable" },
  // PyTorch on ROCm reads CUDA's variable too.
  unknown: { smi: 'nvidia-smi (or rocm-smi)', visibleDevices: 'CUDA_VISIBLE_DEVICES' },
};

/** PyTorch calls a ROCm device `cuda` and keeps `torch/cuda` in its paths, so the word alone shows nothing. */
const WORDS: readonly [Vendor, RegExp][] = [
  ['ascend', /\bNPU\b|torch_npu|\baclnn|\bHCCL|[Aa]scend\b/],
  [
    'amd',
    /\bHIP\b|\bhip[A-Z]|hipcc|\bHSA_|[Rr][Oo][Cc]m|amdsmi|amdgpu|\bRCCL|\baiter\b|\bgfx\d|Memory access fault by GPU/,
  ],
  [
    'nvidia',
    /CUDA (?:error|out of memory|driver)|No CUDA GPUs|\bcuda[A-Z]|CUBLAS_|NVIDIA|NVRM|nvcc|flashinfer|deep_gemm|\bfa[34]\b|trtllm|\bsm_?\d\d/,
  ],
];

/** A list of the devices that SGLang supports says nothing of this machine. */
const DEVICE_LIST =
  /\b(?:CUDA|ROCm|HIP|[CGHNX]PU|MUSA|MPS|Ascend)\b(?:(?:,? (?:or|and)|,) (?:CUDA|ROCm|HIP|[CGHNX]PU|MUSA|MPS|Ascend)\b)+/gi;

/** `words` is what an error and its frames say. The backends that SGLang chose for the device are surer. */
export function hardwareOf(config: Config | null, words: string): Hardware {
  const { device, attention_backend: attention, sampling_backend: sampling } = config ?? {};
  const named = (text: string): Vendor | undefined => WORDS.find(([, pattern]) => pattern.test(text))?.[0];
  const byDevice = device === 'npu' ? 'ascend' : typeof device === 'string' && device !== 'cuda' ? 'other' : undefined;
  // Compiling the pattern takes a few milliseconds, and an overload has no such words.
  const byWords = (): Vendor | undefined => (words.trim() ? named(words.replace(DEVICE_LIST, '')) : undefined);
  const vendor = byDevice ?? named(`${attention} ${sampling}`) ?? byWords() ?? 'unknown';
  return { vendor, ...TOOLS[vendor] };
}
