import { timeOf } from '../../../model/entry.js';
import type { Problem } from '../../../model/finding.js';
import type { Advice, Matcher } from '../../../model/rule.js';
import { matchesIn } from '../../../track/history/lookup.js';
import { workAfter } from '../../../track/history/history.js';
import type { Match } from '../../../model/observed.js';
import type { Situation } from '../../advice/situation.js';
import { liftBlacklist, toTransfer } from './advice.js';
import { endsInside, isSegfault } from '../../findings/cut-short.js';
import { defineDetector } from '../../findings/define.js';
import { involvedServers } from '../../findings/exclusions.js';
import { matchesOf } from '../../findings/findings.js';
import { againIfAtStart } from '../../advice/last-resort.js';

const ID = 'kv-transport-failure';
const TRANSPORT_CODE = /nixl(?!\/conn\.py)|libuc[pt]|:uc[pt]_|mooncake::|mooncake\/engine|transfer_engine\.py|mori::io/;

function isBlacklisted({ findings }: Problem): boolean {
  return matchesOf(findings).some(
    ({ ruleId, matcher }) =>
      ruleId === ID && (matcher.stepId === 'peer-blacklisted' || matcher.phrases?.includes('Session ')),
  );
}

export function cureTransport({ incident: problem }: Situation<unknown>): Advice[] {
  const { match } = problem.root;
  if (match && match.ruleId !== ID) {
    return [
      toTransfer(
        isSegfault(match)
          ? 'Upgrade the transport (pip install -U nixl or mooncake-transfer-engine) to one version on both sides: the crash is in its native code. If a peer had just restarted, restart both sides together.'
          : "Fetch the rest of the traceback and the transport's own lines above it, which name the cure.",
      ),
    ];
  }
  return isBlacklisted(problem) ? [liftBlacklist(problem)] : [];
}

/** The latest warning that foretells the failure. */
function startupWarningOf({ log, root, end }: Problem): Match | undefined {
  const warnings = matchesIn(log, root.run).filter(({ ruleId, matcher }) => ruleId === ID && matcher.harm === 'none');
  return warnings.findLast(({ first }) => timeOf(first) <= end + 1000) ?? warnings[0];
}

/** For a line that says only that something failed: what an start-up warning of the same run asks for. */
export function cureTransportOmen({ incident }: Situation): Advice | Advice[] {
  const startupWarning = startupWarningOf(incident);
  const advice = startupWarning && (startupWarning.matcher as Matcher).advice;
  return startupWarning && typeof advice === 'function' ? advice(startupWarning, incident) : [];
}

/** A line of the transport's own, without glog's head and the addresses of a slice. */
export function describeTransportLine({ text }: Match): string {
  return text
    .replace(/^.{0,120}?\.cpp:\d+\] /, '')
    .replace(/\(opcode.{0,400}?local_nic: ([\w.-]+).{0,200}\):/, 'on $1:');
}

export function describePrefillReply({ text }: Match): string {
  return `prefill tells the router: ${/Failed to send[^"]*|Decode instance could[^"]*|NIXL_ERR\w*/.exec(text)?.[0]}`;
}

export const kvTransportFailureDetector = defineDetector({
  // An unused NIC gives these warnings too, so they only explain a failure that is found otherwise.
  review: (finding, { matcher }) => (matcher.harm === 'none' ? null : finding),
  find: (log) => endsInside(log, ID, TRANSPORT_CODE),
  ruleOut(problem) {
    const decode = involvedServers(problem).find(({ role }) => role === 'decode');
    const hasTransportError = problem.findings.some(({ ruleId }) => ruleId === ID);
    return !hasTransportError &&
      decode &&
      workAfter(decode, problem.end) &&
      !problem.findings.some(({ harm }) => harm === 'down')
      ? { reason: 'no send failed, and decode went on receiving KV' }
      : null;
  },
  steps: ['transport-warning'],
  narrate(problem) {
    const startupWarning = startupWarningOf(problem);
    return startupWarning
      ? [
          {
            id: 'transport-warning',
            role: 'contributing',
            summary: startupWarning.text,
            logLines: [startupWarning.first],
          },
        ]
      : [];
  },
  restart(problem) {
    if (problem.findings.some(({ harm }) => harm === 'down')) return againIfAtStart(problem);
    if (!isBlacklisted(problem)) return null;
    // The transport's own line, or a warning at its start, shows a fault that the next send will meet too.
    return startupWarningOf(problem) || problem.root.match?.text.includes('.cpp:')
      ? { answer: 'does-not-help', reason: 'the next send would fail too. Mend the cause, then restart decode' }
      : { answer: 'helps', reason: 'restart decode, which prefill has blacklisted after a failed send' };
  },
});
