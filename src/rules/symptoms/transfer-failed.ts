import type { Rule } from '../../model/rule.js';
import { FAILED_REQUESTS } from '../shared/links.js';

export const transferFailed: Rule = {
  id: 'transfer-failed',
  title: 'KV transfers failed',
  kind: 'symptom',
  matchers: [
    {
      on: ['transfer'],
      strength: 'echo',
      harm: 'failed',
      ledger: 'transfer',
      summary: ({ text }) => `KV transfers fail${text && `: ${text}`}`,
    },
  ],
  explains: [{ effects: FAILED_REQUESTS, scope: 'peers', withinSeconds: 90, only: 'root' }],
  lookalikes: ['unbounded-queue'],
  advise: () => [
    {
      text: 'These lines give no reason that is known to be a cause. Fetch the logs of all prefill and decode ranks for the same minute, and follow one room with sgltriage trace.',
      verify: 'One rank gives another reason for the same room.',
    },
  ],
};
