import { set } from '../deployment/change.js';
import type { Vendor } from '../deployment/setting.js';
import type { Sighting } from '../model/observed.js';
import type { Advice, Matcher } from '../model/rule.js';
import { sightingsBy } from '../track/lookup.js';
import { deploymentAt, fitted, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { hasKernelLog, KERNEL_LINES } from './shared/exclusions.js';

const ID = 'gpu-hardware';
const FOUND_OUT_LATE = 30_000;
const XID = /Xid \((?:PCI:)?([\w:.]{1,20})\): (\d+)/;

const HEALTH_CHECK: Record<Vendor, string> = {
  nvidia: 'dcgmi diag -r 3',
  amd: 'amd-smi metric --ecc',
  ascend: 'npu-smi info',
  other: "the vendor's diagnostic",
  unknown: 'dcgmi diag -r 3 (on AMD, amd-smi metric --ecc)',
};

/** `cure` is given the GPU's name. A reset needs the GPU idle, so the node is drained first. */
function outOfService(cure: (gpu: string) => string): (sighting: Sighting) => Advice {
  return (sighting) => {
    const [address] = figures(sighting, /\b([\da-f]{4}:[\da-f]{2}:[\da-f]{2})\b/i);
    return {
      text: `Take the node out of service, then ${cure(address ? `the GPU at ${address}` : 'the GPU')}.`,
      verify: `${HEALTH_CHECK[deploymentAt(sighting).vendor]} shows no error, and none appears under load.`,
    };
  };
}

const reset = outOfService((gpu) => `reset ${gpu} or reboot. Have it replaced if the error returns`);
const memory = outOfService(
  (gpu) =>
    `reset ${gpu} or reboot, which retires the bad memory. Have it replaced if nvidia-smi -q -d ROW_REMAPPER shows a failure, or the error returns`,
);
const link = outOfService(
  (gpu) =>
    `reboot it, which retrains the links of ${gpu}. If nvidia-smi nvlink -e still counts errors, the board or its switch needs repair`,
);
const offTheBus = outOfService(
  (gpu) =>
    `power-cycle it: a reset cannot reach ${gpu}. If it drops again, have its power, cooling and seating checked`,
);

/** `codes` gives each Xid's meaning. */
function xids(codes: Record<number, string>, advice: Matcher['advice'], pattern?: RegExp): Matcher {
  return {
    on: ['kernel'],
    phrases: ['NVRM: Xid'],
    pattern,
    when: ({ text }) => (XID.exec(text)?.[2] ?? '') in codes,
    harm: 'fault',
    summary(sighting) {
      const [address, code] = figures(sighting, XID);
      return `Xid ${code} on the GPU at ${address}: ${codes[Number(code)]}`;
    },
    advice,
  };
}

const NVLINK_XIDS = Object.fromEntries([74, 144, 145, 146, 147, 148, 149, 150].map((code) => [code, 'NVLink error']));

export const gpuHardware = defineRule({
  id: ID,
  title: 'GPU hardware',
  explanation: 'A GPU, or a link between GPUs, had a hardware fault.',
  kind: 'cause',
  family: 'fault',
  source: "NVIDIA's kernel driver: its Xid messages",
  matchers: [
    xids(
      {
        48: 'double-bit ECC error',
        64: 'row remapping failure',
        95: 'uncontained ECC error',
        140: 'unrecovered ECC error',
      },
      memory,
    ),
    {
      ...xids(
        { 94: 'contained ECC error' },
        {
          text: 'Reset the GPU at the next quiet time, which retires the bad memory. The error struck only the process that used it, and others can go on.',
          verify: 'nvidia-smi -q -d ROW_REMAPPER shows nothing pending.',
        },
      ),
      restart: { answer: 'helps', reason: 'the error was contained, so a new process can use the GPU' },
    },
    xids(NVLINK_XIDS, link, /^(?!.*Non-?fatal)/i),
    xids({ 79: 'the GPU fell off the bus' }, offTheBus),
    xids({ 62: 'micro-controller halt', 119: 'GSP timeout', 120: 'GSP error' }, reset),
    xids(
      { 154: 'the driver asks for a reboot' },
      outOfService(() => 'reboot it, as the driver asks'),
      /to 0x\w+ \([^)]*Reboot/,
    ),
    xids({ 154: 'the driver asks for a reset' }, reset, /to 0x[1-9a-f]/),
    {
      on: ['kernel', 'exception', 'other'],
      phrases: ['fallen off the bus', 'GPU is lost', 'Unable to determine the device handle for GPU'],
      harm: 'fault',
      advice: offTheBus,
    },
    { on: ['kernel'], phrases: ['SXid '], pattern: /^(?!.*Non-fatal)/, harm: 'fault', advice: link },
    { on: ['kernel'], phrases: ['GPU reset begin', 'uncorrectable hardware error'], harm: 'fault', advice: reset },
    { phrases: ['uncorrectable NVLink error'], harm: 'fault', advice: link },
    {
      phrases: [
        'uncorrectable ECC error',
        'ECC_UNCORRECTABLE',
        'ECCUncorrectable',
        'GPU requires reset',
        'multi-bit ECC',
      ],
      harm: 'fault',
      advice: reset,
    },
    {
      phrases: ['over nvlink or a hardware error'],
      harm: 'fault',
      probable: true,
      advice: fitted((deployment) => {
        const allReduce = set(deployment, '--disable-custom-all-reduce');
        const toTell = verifiedBy('With the kernel lines in its input, sgltriage is sure of the cause.');
        return [
          toTell(
            "Give sgltriage that node's kernel lines too (journalctl -k): an Xid tells a failed link from a kernel's bad access.",
          ),
          ...(allReduce
            ? [toTell(`With no Xid there, add ${allReduce.text}: that all-reduce reads other GPUs' memory.`, allReduce)]
            : []),
        ];
      }),
      restart: { answer: 'unknown', reason: 'it helps if a kernel made a bad access, and not if a link has failed' },
    },
  ],
  // Broken hardware is often found out only after the fault that it caused.
  review: (finding) => ({
    ...finding,
    explainsFrom: finding.explainsFrom - FOUND_OUT_LATE,
    causedBy: finding.causedBy - FOUND_OUT_LATE,
  }),
  lookalikes: ['gpu-oom', 'host-oom'],
  ruleOut: (story) => {
    if (!hasKernelLog(story)) return { needs: KERNEL_LINES };
    return sightingsBy(story.log, ID).length > 0 ? null : { reason: 'the kernel lines show no hardware Xid' };
  },
  restart: () => ({
    answer: 'does-not-help',
    reason: 'not on this node, until its GPU is reset. Start the server on another',
  }),
});
