import { defineRule } from '../shared/define.js';

export const transferFailed = defineRule({
  id: 'transfer-failed',
  title: 'KV transfers failed',
  explanation: 'Requests could not be handed from the server that reads prompts to the one that writes answers.',
  kind: 'symptom',
  family: 'failed-request',
  source: 'python/sglang/srt/disaggregation/decode.py',
  matchers: [
    {
      on: ['transfer'],
      fallback: true,
      strength: 'echo',
      harm: 'failed',
      ledger: 'transfer',
      summary: ({ text }) => `KV transfers fail${text && `: ${text}`}`,
    },
  ],
  explains: [
    { effects: ['self', 'http-errors', 'no-healthy-workers'], scope: 'peers', withinSeconds: 90, only: 'root' },
  ],
  lookalikes: ['unbounded-queue'],
  advise: () => [
    {
      text: 'These lines give no reason that is known to be a cause. Fetch the logs of all prefill and decode ranks for the same minute, and follow one room with sgltriage trace.',
      verify: 'One rank gives another reason for the same room.',
    },
  ],
});
