import { set } from '../deployment/change.js';
import { timeOf } from '../model/entry.js';
import type { Sighting, Worker } from '../model/observed.js';
import type { Finding, Story } from '../model/finding.js';
import type { Advice, Restart } from '../model/rule.js';
import { isDisaggregated } from '../track/history.js';
import { deploymentAt, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';

/** These come as the reason of a failed request, and also on a line of their own. */
const HEARTBEAT_LOST = ['Lost connection with prefill instance', 'is healthy before, but now it is down'];
const UNREACHABLE = ['Could not fetch prefill parallel info', 'Could not fetch bootstrap info'];
const RANK_UNREACHABLE = ['send_metadata to prefill', '_register_kv_args to prefill'];

const NOTHING_LOST = /\b0 (?:requests|transfers) affected|affected 0 |Attempting to reconnect/;
/** A minute of missed heartbeats, in place of ten seconds. */
const PATIENT_FAILURES = 12;

/** A log that ends longer before the loss than this may only have been cut there. */
const NOTICED_WITHIN = 60_000;

const toReach = verifiedBy('A test request through the router completes.');
const THE_PEER: Restart = {
  answer: 'unknown',
  reason: 'restart the peer if it is down. Restarting this side changes nothing',
};

function at(sighting: Sighting): string {
  const [address, host, port] = figures(
    sighting,
    /(?:bootstrap_addr: |_url=|info from |to prefill )([\w.:/-]{3,100}\d)|host='([\w.-]{1,100})', port=(\d+)/,
  );
  return address ? ` at ${address}` : host ? ` at ${host}:${port}` : '';
}

/** The peer whose log is here, and ends as it is lost. A killed process prints nothing. */
function silentPeer({ log, root, worker }: Story): Worker | undefined {
  return log.workers.find(
    (peer) =>
      isDisaggregated(peer) &&
      peer.role !== worker.role &&
      timeOf(peer.lastLine) <= root.begin + 1000 &&
      timeOf(peer.lastLine) >= root.begin - NOTICED_WITHIN,
  );
}

function fetchItsLog(sighting: Sighting, story: Story, side = 'prefill'): Advice {
  const peer = silentPeer(story);
  return toReach(
    peer
      ? `Start ${peer.name} again, and if it is still there, kill it first: it stopped printing with no error, as a killed process does. journalctl -k on its host shows whether the OOM killer did it.`
      : `Fetch the log of the ${side} server${at(sighting)} from before this time: it went away, and the reason is there.`,
  );
}

function restart(story: Story): Restart | null {
  if (story.findings.some(({ run }) => run.death)) return null;
  const peer = silentPeer(story);
  return peer
    ? { answer: 'helps', reason: `${peer.name} only, which has printed nothing since it was lost` }
    : THE_PEER;
}

function heartbeatLost(sighting: Sighting, story: Story): Advice[] {
  const patient = set(deploymentAt(sighting), 'SGLANG_DISAGGREGATION_HEARTBEAT_MAX_FAILURE', PATIENT_FAILURES);
  const busy =
    patient && `If it was up and only busy, set ${patient.text} on decode, which then waits a minute for it.`;
  return [fetchItsLog(sighting, story), ...(busy ? [toReach(busy, patient)] : [])];
}

function unreachable(sighting: Sighting): Advice {
  return toReach(
    `Decode cannot reach prefill's bootstrap port${at(sighting)}. Check that prefill is up with --host 0.0.0.0, that the router was given its --disaggregation-bootstrap-port, and that this port is open.`,
  );
}

function review(finding: Finding, { text, run }: Sighting): Finding {
  // An idle decode server says this whenever a prefill server is taken away, as at the end of every test run.
  if (NOTHING_LOST.test(text) && run.batches > 0) return { ...finding, harm: 'none' };
  // A connect with no timeout blocks the scheduler, and is logged only when the kernel gives up on it.
  return text.includes('ConnectTimeout') ? { ...finding, explainsFrom: finding.begin - 140_000 } : finding;
}

export const pdPeerLost = defineRule({
  id: 'pd-peer-lost',
  title: 'PD peer lost',
  explanation: 'The server that reads prompts and the one that writes answers lost contact with each other.',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/disaggregation/common/conn.py',
  matchers: [
    { on: ['transfer'], phrases: HEARTBEAT_LOST, harm: 'failed', ledger: 'transfer', advice: heartbeatLost },
    {
      phrases: [...HEARTBEAT_LOST, 'be failed due to prefill down', 'Attempting to reconnect to '],
      pattern: /prefill|reconnect to \S{1,100}:\d+\.\.\./i,
      harm: 'disruption',
      advice: heartbeatLost,
    },
    { on: ['transfer'], phrases: UNREACHABLE, harm: 'failed', ledger: 'transfer', advice: unreachable },
    {
      phrases: [
        ...UNREACHABLE,
        'Error fetching prefill',
        'Failed to get prefill server info',
        'Failed to get prefill parallel info',
      ],
      harm: 'disruption',
      advice: unreachable,
    },
    {
      on: ['transfer'],
      phrases: RANK_UNREACHABLE,
      harm: 'failed',
      ledger: 'transfer',
      advice: (sighting) =>
        toReach(
          `Decode cannot reach the prefill rank${at(sighting)}. If prefill is up, set SGLANG_HOST_IP on it to an address that decode can reach, and open all ports between them: ranks pick theirs at random.`,
        ),
    },
    {
      phrases: ['Prefill instance failed to register'],
      harm: 'disruption',
      advice: toReach(
        'Restart prefill: a rank could not register with its own bootstrap server, which may only have been late. If that recurs, upgrade SGLang, which now retries, and unset any http_proxy.',
      ),
      restart: { answer: 'helps', reason: 'a rank registers only at start-up, and decode cannot find it until it has' },
    },
    {
      stepId: 'server-unreachable',
      on: ['router'],
      phrases: ['Prefill server failed (CRITICAL)', 'Decode request failed'],
      strength: 'generic',
      harm: 'failed',
      probable: true,
      advice: (sighting, story) => [
        fetchItsLog(sighting, story, sighting.text.startsWith('Decode') ? 'decode' : 'prefill'),
        toReach('If it was up, check that it listens on --host 0.0.0.0 and that the router can reach that address.'),
      ],
    },
  ],
  review,
  explains: [
    // Decode gives up on an unreachable prefill through the same abort that a caller uses.
    { effects: ['self', 'client-abort', 'failed-request'], scope: 'peers', withinSeconds: 90 },
    { effects: ['scheduler-hang', 'detokenizer-stall'], scope: 'run', withinSeconds: 30 },
  ],
  followsOutage: true,
  lookalikes: ['unbounded-queue'],
  restart,
});
