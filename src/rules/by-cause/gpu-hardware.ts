import type { Vendor } from '../../deployment/setting.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { matchesBy } from '../../track/history/lookup.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { hasKernelLog, KERNEL_LINES } from '../findings/exclusions.js';

const FOUND_OUT_LATE = 30_000;
const XID = /Xid \((?:PCI:)?([\w:.]{1,20})\): (\d+)/;

const HEALTH_CHECK: Record<Vendor, string> = {
  nvidia: 'dcgmi diag -r 3',
  amd: 'amd-smi metric --ecc',
  ascend: 'npu-smi info',
  other: "the vendor's diagnostic",
  unknown: 'dcgmi diag -r 3 (on AMD, amd-smi metric --ecc)',
};

/** For the matches that take Xids of several meanings. The others give theirs in `with`. */
const XID_MEANINGS: Record<number, string> = {
  48: 'double-bit ECC error',
  62: 'micro-controller halt',
  64: 'row remapping failure',
  95: 'uncontained ECC error',
  119: 'GSP timeout',
  120: 'GSP error',
  140: 'unrecovered ECC error',
};

export function describeXid(match: Match, meaning: string): string {
  const [address, code] = figures(match, XID);
  return `Xid ${code} on the GPU at ${address}: ${meaning || XID_MEANINGS[Number(code)]}`;
}

/** `with` is the cure, and may name the {gpu}. A reset needs the GPU idle, so the node is drained first. */
export function takeNodeOutOfService({ deployment, match, argument }: Situation): Advice {
  const [address] = figures(match, /\b([\da-f]{4}:[\da-f]{2}:[\da-f]{2})\b/i);
  const cure = argument.replace('{gpu}', address ? `the GPU at ${address}` : 'the GPU');
  return {
    text: `Take the node out of service, then ${cure}.`,
    verify: `${HEALTH_CHECK[deployment.vendor]} shows no error, and none appears under load.`,
  };
}

export const gpuHardwareDetector = defineDetector({
  // Broken hardware is often found out only after the fault that it caused.
  review: (finding) => ({
    ...finding,
    explainsFrom: finding.explainsFrom - FOUND_OUT_LATE,
    causedBy: finding.causedBy - FOUND_OUT_LATE,
  }),
  ruleOut: (problem) => {
    if (!hasKernelLog(problem)) return { needs: KERNEL_LINES };
    return matchesBy(problem.log, 'gpu-hardware').length > 0
      ? null
      : { reason: 'the kernel lines show no hardware Xid' };
  },
  restart: () => ({
    answer: 'does-not-help',
    reason: 'not on this node, until its GPU is reset. Start the server on another',
  }),
});
