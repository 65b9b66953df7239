import type { Sighting } from '../model/observed.js';
import type { Finding } from '../model/rule.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';

const PHRASES = [
  ...[
    'Lost connection with prefill instance',
    'is healthy before, but now it is down',
    'be failed due to prefill down',
  ],
  ...[
    'Could not fetch prefill parallel info',
    'Could not fetch bootstrap info',
    'Error fetching prefill',
    'Failed to get prefill server info',
  ],
  ...['Failed to get prefill parallel info', 'Prefill instance failed to register', 'Attempting to reconnect to '],
];

const NOTHING_LOST = /\b0 (?:requests|transfers) affected|affected 0 |Attempting to reconnect/;

function review(finding: Finding, { text, run }: Sighting): Finding {
  // An idle decode server says this whenever a prefill server is taken away, as at the end of every test run.
  if (NOTHING_LOST.test(text) && run.batches > 0) return { ...finding, harm: 'none' };
  // A connect with no timeout blocks the scheduler, and is logged only when the kernel gives up on it.
  return text.includes('ConnectTimeout') ? { ...finding, explainsFrom: finding.begin - 140_000 } : finding;
}

export const pdPeerLost = defineRule({
  id: 'pd-peer-lost',
  title: 'PD peer lost',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/disaggregation/common/conn.py',
  matchers: [
    { on: ['transfer'], phrases: PHRASES, harm: 'failed', ledger: 'transfer' },
    { phrases: PHRASES, pattern: /prefill|bootstrap|reconnect to \S{1,100}:\d+\.\.\./i, harm: 'disruption' },
    {
      stepId: 'server-unreachable',
      on: ['router'],
      phrases: ['Prefill server failed (CRITICAL)', 'Decode request failed'],
      strength: 'generic',
      harm: 'failed',
      probable: true,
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
  advise({ root }) {
    const [address, host, port] = root.sighting
      ? figures(
          root.sighting,
          /(?:bootstrap_addr: |_url=|info from )([\w.:/-]{3,100}\d)|host='([\w.-]{1,100})', port=(\d+)/,
        )
      : [];
    const peer = address ?? (host ? `${host}:${port}` : null);
    const side = root.sighting?.text.startsWith('Decode request failed') ? 'decode' : 'prefill';
    return [
      {
        text: `Fetch the log of the ${side} server${peer ? ` at ${peer}` : ''} from before this time: why it went away is there. If it was up, check that it can be reached at that address, and that --disaggregation-bootstrap-port matches what the router was given.`,
        verify: `From the other side, the ${side} server's /health answers.`,
      },
    ];
  },
});
