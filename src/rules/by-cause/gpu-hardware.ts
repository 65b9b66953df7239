import type { Vendor } from '../../deployment/setting.js';
import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Problem } from '../../model/finding.js';
import type { Match } from '../../model/observed.js';
import type { Advice, Exclusion } from '../../model/rule.js';
import { matchesBy } from '../../track/history/lookup.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { KERNEL_LINES, kernelLogsOf } from '../findings/exclusions.js';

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

/** What a hardware fault leaves in the kernel's lines. Those of other vendors are not known. */
const KERNEL_SIGN: Partial<Record<Vendor, string>> = {
  nvidia: 'hardware Xid',
  amd: 'amdgpu reset or uncorrectable error',
  unknown: 'GPU hardware error',
};

function ruleOut(problem: Problem): Exclusion | null {
  const { log, worker, root, begin } = problem;
  const { vendor } = deploymentOf(worker, root.run, root.match);
  const sign = KERNEL_SIGN[vendor];
  if (!sign) return { needs: `the log cannot show it (run ${HEALTH_CHECK[vendor]})` };
  const kernelLogs = kernelLogsOf(problem);
  if (kernelLogs.length === 0) return { needs: KERNEL_LINES };
  if (matchesBy(log, 'gpu-hardware').length > 0) return null;
  // A stray line does not show that the driver's would be there too. What -u fetched is whole.
  const wouldShow = kernelLogs.some(
    ({ source, first, last, hasGpuDriver }) =>
      hasGpuDriver || source.endsWith(' -k') || (timeOf(first) < begin && timeOf(last) > begin + FOUND_OUT_LATE),
  );
  return wouldShow
    ? { reason: `the kernel lines show no ${sign}` }
    : { needs: 'too few kernel lines (add all of journalctl -k, from before to after)' };
}

export const gpuHardwareDetector = defineDetector({
  // Broken hardware is often found out only after the fault that it caused.
  review: (finding) => ({
    ...finding,
    explainsFrom: finding.explainsFrom - FOUND_OUT_LATE,
    causedBy: finding.causedBy - FOUND_OUT_LATE,
  }),
  ruleOut,
  restart: () => ({
    answer: 'does-not-help',
    reason: 'not on this node, until its GPU is reset. Start the server on another',
  }),
});
