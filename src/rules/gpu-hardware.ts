import type { Sighting } from '../model/observed.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { KERNEL_LINES } from './shared/exclusions.js';

const ID = 'gpu-hardware';
const FOUND_OUT_LATE = 30_000;
const XID = /Xid \((?:PCI:)?([\w:.]{1,20})\): (\d+)/;
const HARDWARE_XIDS: Record<string, string> = {
  48: 'double-bit ECC error',
  62: 'micro-controller halt',
  64: 'row remapping failure',
  74: 'NVLink error',
  79: 'the GPU fell off the bus',
  94: 'contained ECC error',
  95: 'uncontained ECC error',
  119: 'GSP timeout',
  120: 'GSP error',
  140: 'unrecovered ECC error',
  149: 'NVLink error',
};

function describeXid(sighting: Sighting): string {
  const [address, code = ''] = figures(sighting, XID);
  return `Xid ${code} on the GPU at ${address}: ${HARDWARE_XIDS[code]}`;
}

export const gpuHardware = defineRule({
  id: ID,
  title: 'GPU hardware',
  kind: 'cause',
  family: 'fault',
  source: "NVIDIA's kernel driver: its Xid messages",
  matchers: [
    {
      on: ['kernel'],
      phrases: ['NVRM: Xid'],
      when: ({ text }) => (XID.exec(text)?.[2] ?? '') in HARDWARE_XIDS,
      harm: 'fault',
      summary: describeXid,
    },
    {
      on: ['kernel'],
      phrases: ['fallen off the bus', 'GPU reset begin', 'uncorrectable hardware error', 'SXid '],
      pattern: /^(?!.*Non-fatal)/,
      harm: 'fault',
    },
    {
      phrases: [
        'uncorrectable ECC error',
        'uncorrectable NVLink error',
        'ECC_UNCORRECTABLE',
        'ECCUncorrectable',
        'fallen off the bus',
        'GPU is lost',
        'Unable to determine the device handle for GPU',
        'GPU requires reset',
        'multi-bit ECC',
      ],
      harm: 'fault',
    },
    { phrases: ['over nvlink or a hardware error'], harm: 'fault', probable: true },
  ],
  // Broken hardware is often found out only after the fault that it caused.
  review: (finding) => ({
    ...finding,
    explainsFrom: finding.explainsFrom - FOUND_OUT_LATE,
    causedBy: finding.causedBy - FOUND_OUT_LATE,
  }),
  lookalikes: ['gpu-oom', 'host-oom'],
  ruleOut: ({ log }) => {
    if (!log.hasKernelLines) return { needs: KERNEL_LINES };
    return log.sightings.some(({ ruleId }) => ruleId === ID)
      ? null
      : { reason: 'the kernel lines show no hardware Xid' };
  },
  advise: ({ root }) => [
    {
      text: `${root.probable ? 'This can also be a bad peer access by a kernel: look for an Xid first (journalctl -k | grep Xid). ' : ''}Take the node out of service, check it (nvidia-smi -q -d ECC,ROW_REMAPPER; nvidia-smi nvlink -e), then reset the GPU or reboot. Replace it if the error returns.`,
      verify: 'dcgmi diag -r 3 passes and no new Xid appears under load.',
    },
  ],
});
