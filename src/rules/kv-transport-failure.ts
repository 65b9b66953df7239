import type { Story } from '../model/finding.js';
import type { Advice } from '../model/rule.js';
import { workAfter } from '../track/history.js';
import { liftBlacklist, toTransfer } from './kv-transport-failure/advice.js';
import { BLACKLISTING, FORMS, omenOf, OMENS } from './kv-transport-failure/forms.js';
import { endsInside, isSegfault } from './shared/cut-short.js';
import { defineRule } from './shared/define.js';
import { involvedServers } from './shared/exclusions.js';
import { sightingsOf } from './shared/findings.js';
import { againIfAtStart } from './shared/last-resort.js';

const ID = 'kv-transport-failure';
const TRANSPORT_CODE = /nixl(?!\/conn\.py)|libuc[pt]|:uc[pt]_|mooncake::|mooncake\/engine|transfer_engine\.py|mori::io/;

function isBlacklisted({ findings }: Story): boolean {
  return sightingsOf(findings).some(({ matcher }) => BLACKLISTING.includes(matcher));
}

function advise(story: Story): Advice[] {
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

export const kvTransportFailure = defineRule({
  id: ID,
  title: 'KV transport failure',
  explanation:
    'The connection that carries each request from the server that reads its prompt to the one that writes its answer failed.',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/disaggregation/mooncake/conn.py',
  matchers: [...OMENS, ...FORMS],
  // An unused NIC gives these warnings too, so they only explain a failure that is found otherwise.
  review: (finding, { matcher }) => (OMENS.includes(matcher) ? null : finding),
  find: (log) => endsInside(log, ID, TRANSPORT_CODE),
  explains: [
    { effects: ['self', 'client-abort', 'failed-request'], scope: 'peers', withinSeconds: 90 },
    { effects: ['unhandled-exception', 'process-died', 'stall'], scope: 'run', withinSeconds: 10 },
  ],
  followsOutage: true,
  lookalikes: ['unbounded-queue', 'unhandled-exception', 'gpu-oom', 'host-oom', 'gpu-hardware'],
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
  advise,
  restart(story) {
    if (story.findings.some(({ harm }) => harm === 'down')) return againIfAtStart(story);
    if (!isBlacklisted(story)) return null;
    // The transport's own line, or a warning at its start, shows a fault that the next send will meet too.
    return omenOf(story) || story.root.sighting?.text.includes('.cpp:')
      ? { answer: 'does-not-help', reason: 'the next send would fail too. Mend the cause, then restart decode' }
      : { answer: 'helps', reason: 'restart decode, which prefill has blacklisted after a failed send' };
  },
});
