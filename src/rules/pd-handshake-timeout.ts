import { defineRule } from './shared/define.js';

export const pdHandshakeTimeout = defineRule({
  id: 'pd-handshake-timeout',
  title: 'PD handshake timeout',
  kind: 'cause',
  family: 'failed-request',
  source: 'python/sglang/srt/disaggregation/common/conn.py',
  matchers: [
    {
      on: ['transfer'],
      phrases: ['in KVPoll.'],
      strength: 'placed',
      harm: 'failed',
      ledger: 'transfer',
      summary: ({ text }) => text.replace(/Request \d+ /, 'requests '),
    },
    { phrases: ['s in KVPoll.'], strength: 'placed', harm: 'failed' },
    // Printed once for each process, so these are never counted as requests.
    {
      phrases: ['Some requests timed out when bootstrapping'],
      strength: 'generic',
      harm: 'failed',
      inWarnings: true,
      summary: 'requests time out in KVPoll.Bootstrapping',
    },
    {
      phrases: ['Some requests fail to receive KV Cache transfer done', ' waiting_timeout'],
      strength: 'generic',
      harm: 'failed',
      inWarnings: true,
      summary: 'requests time out in KVPoll.WaitingForInput',
    },
  ],
  explains: [{ effects: ['self', 'client-abort', 'failed-request'], scope: 'peers', withinSeconds: 120 }],
  // SGLang's PD timers run for 300 s, so they can fire long after the cause has gone.
  showsWithinSeconds: 330,
  lookalikes: ['unbounded-queue', 'kv-cache-exhausted', 'scheduler-hang'],
  advise: ({ root }) => [
    /KVPoll\.Bootstrapping|timed out when bootstrapping/.test(root.sighting?.text ?? '')
      ? {
          text: "Decode never sent its KV destination. Fetch decode's log: look for a full KV pool, a crash, or a request that never reached it. Check that it can reach prefill's bootstrap port. A longer SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT only hides this.",
          verify: '#bootstrap-req on prefill falls to 0 between bursts.',
        }
      : {
          text: "The KV never came. Fetch prefill's log from five minutes earlier: look for a backlog, a crash, an abort or a failed send. A longer SGLANG_DISAGGREGATION_WAITING_TIMEOUT only hides this.",
          verify: '#transfer-req on decode falls to 0 between bursts.',
        },
  ],
});
