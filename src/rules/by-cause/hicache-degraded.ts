import type { Advice } from '../../model/rule.js';
import { hicacheOf } from '../../track/history/metrics.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { scaleHicache } from '../advice/hicache.js';

const cure = verifiedBy('The line stops, and #cached-token rises under the same load.');

export function enlargeHicache({ deployment, match }: Situation): Advice {
  const [host, device] = figures(match, /\((\d+) tokens\) is smaller than the device pool \((\d+)/).map(Number);
  const { text, change } = scaleHicache(deployment, host && device ? (2 * device) / host : 1.5);
  return cure(`${text}, if the host has the RAM for that on every rank (free -g).`, change);
}

export function checkHicacheStorage({ deployment: { flags } }: Situation): Advice {
  return cure(
    `Check that HiCache's storage tier (${flags.get('--hicache-storage-backend') ?? '--hicache-storage-backend'}) is up and has room. Requests still succeed, but their prefixes are computed again.`,
  );
}

export const hicacheDegradedDetector = defineDetector({
  // The pool's size is said only once, at start-up.
  review(finding, { worker }, log) {
    const tiers = hicacheOf(worker, log);
    const summary = tiers ? `${finding.summary.replace(/\.$/, '')}; ${tiers.summary}` : finding.summary;
    return { ...finding, summary, logLines: [...finding.logLines, ...(tiers ? [tiers.logLine] : [])], quiet: false };
  },
});
