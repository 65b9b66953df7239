import type { Story } from '../model/finding.js';
import type { Advice, Matcher } from '../model/rule.js';
import { sightingsIn } from '../track/lookup.js';
import { workAfter } from '../track/history.js';
import type { Sighting } from '../model/observed.js';
import type { Situation } from './shared/situation.js';
import { liftBlacklist, toTransfer } from './kv-transport-failure/advice.js';
import { endsInside, isSegfault } from './shared/cut-short.js';
import { defineDetector } from './shared/define.js';
import { involvedServers } from './shared/exclusions.js';
import { sightingsOf } from './shared/findings.js';
import { againIfAtStart } from './shared/last-resort.js';

const ID = 'kv-transport-failure';
const TRANSPORT_CODE = /nixl(?!\/conn\.py)|libuc[pt]|:uc[pt]_|mooncake::|mooncake\/engine|transfer_engine\.py|mori::io/;

function isBlacklisted({ findings }: Story): boolean {
  return sightingsOf(findings).some(
    ({ ruleId, matcher }) =>
      ruleId === ID && (matcher.stepId === 'peer-blacklisted' || matcher.phrases?.includes('Session ')),
  );
}

export function cureTransport({ incident: story }: Situation<unknown>): Advice[] {
  const { sighting } = story.root;
  if (sighting && sighting.ruleId !== ID) {
    return [
      toTransfer(
        isSegfault(sighting)
          ? 'Upgrade the transport (pip install -U nixl or mooncake-transfer-engine) to one version on both sides: the crash is in its native code. If a peer had just restarted, restart both sides together.'
          : "Fetch the rest of the traceback and the transport's own lines above it, which name the cure.",
      ),
    ];
  }
  return isBlacklisted(story) ? [liftBlacklist(story)] : [];
}

/** A warning at start-up that foretells a failure. */
function omenOf({ log, root }: Story): Sighting | undefined {
  return sightingsIn(log, root.run).find(({ ruleId, matcher }) => ruleId === ID && matcher.harm === 'none');
}

/** For a line that says only that something failed: what an omen of the same run asks for. */
export function cureTransportOmen({ incident }: Situation): Advice | Advice[] {
  const omen = omenOf(incident);
  const advice = omen && (omen.matcher as Matcher).advice;
  return omen && typeof advice === 'function' ? advice(omen, incident) : [];
}

/** A line of the transport's own, without glog's head and the addresses of a slice. */
export function describeTransportLine({ text }: Sighting): string {
  return text
    .replace(/^.{0,120}?\.cpp:\d+\] /, '')
    .replace(/\(opcode.{0,400}?local_nic: ([\w.-]+).{0,200}\):/, 'on $1:');
}

export function describePrefillReply({ text }: Sighting): string {
  return `prefill tells the router: ${/Failed to send[^"]*|Decode instance could[^"]*|NIXL_ERR\w*/.exec(text)?.[0]}`;
}

export const kvTransportFailureDetector = defineDetector({
  // An unused NIC gives these warnings too, so they only explain a failure that is found otherwise.
  review: (finding, { matcher }) => (matcher.harm === 'none' ? null : finding),
  find: (log) => endsInside(log, ID, TRANSPORT_CODE),
  ruleOut(story) {
    const decode = involvedServers(story).find(({ role }) => role === 'decode');
    const hasTransportError = story.findings.some(({ ruleId }) => ruleId === ID);
    return !hasTransportError &&
      decode &&
      workAfter(decode, story.end) &&
      !story.findings.some(({ harm }) => harm === 'down')
      ? { reason: 'no send failed, and decode went on receiving KV' }
      : null;
  },
  steps: ['transport-warning'],
  narrate(story) {
    const omen = omenOf(story);
    return omen ? [{ id: 'transport-warning', role: 'contributing', summary: omen.text, marks: [omen.first] }] : [];
  },
  restart(story) {
    if (story.findings.some(({ harm }) => harm === 'down')) return againIfAtStart(story);
    if (!isBlacklisted(story)) return null;
    // The transport's own line, or a warning at its start, shows a fault that the next send will meet too.
    return omenOf(story) || story.root.sighting?.text.includes('.cpp:')
      ? { answer: 'does-not-help', reason: 'the next send would fail too. Mend the cause, then restart decode' }
      : { answer: 'helps', reason: 'restart decode, which prefill has blacklisted after a failed send' };
  },
});
