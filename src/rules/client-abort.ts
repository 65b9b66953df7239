import { hasPrefillBatches } from '../track/history.js';
import { defineRule } from './shared/define.js';

export const clientAbort = defineRule({
  id: 'client-abort',
  title: 'Requests aborted upstream',
  kind: 'cause',
  family: 'failed-request',
  source: 'python/sglang/srt/managers/tokenizer_manager.py',
  matchers: [
    {
      stepId: 'transfer-aborted',
      on: ['transfer'],
      phrases: ['Aborted by AbortReq'],
      // An abort can overwrite the real reason, so any other reason for the same room outranks it.
      strength: 'generic',
      harm: 'cancelled',
      ledger: 'transfer',
      summary: 'KVTransferError: Aborted by AbortReq',
    },
    { stepId: 'transfer-aborted', phrases: ['): Aborted by AbortReq'], harm: 'cancelled' },
    {
      stepId: 'caller-disconnected',
      phrases: [
        'disconnected from the client side',
        'Abort request ',
        'but the state was deleted in TokenizerManager',
        'ClientDisconnect',
      ],
      when: ({ text }) => !text.includes('not found in rid_to_state'),
      harm: 'cancelled',
      ledger: 'abort',
      inWarnings: true,
      summary: 'callers disconnect before their answer is ready',
    },
  ],
  explains: [
    // Only when unexplained: otherwise a trickle of routine cancels would keep an old incident alive.
    { effects: ['self'], scope: 'peers', withinSeconds: 120, only: 'root' },
    {
      effects: ['transfer-failed', 'http-errors'],
      scope: 'peers',
      withinSeconds: 5,
      only: 'root',
      excuses: true,
      perRequest: true,
    },
  ],
  // A disconnect is noticed within seconds.
  showsWithinSeconds: 20,
  lookalikes: ['unbounded-queue', 'scheduler-hang', 'kv-cache-exhausted'],
  advise: ({ worker, log }) => [
    ...(worker.role === 'decode' && !hasPrefillBatches(log)
      ? [
          {
            text: "Add prefill's log for the same minutes: a backlog or a hang there causes the same aborts, and decode cannot show it.",
            verify: 'sgltriage still reports client-abort from both logs.',
          },
        ]
      : []),
    {
      text: 'No backlog or stall is visible behind these aborts. Look upstream: timeouts and cancels in the client, a proxy or the router, and calls to /abort_request.',
      verify: "The callers' own logs show the same requests ending on their side.",
    },
  ],
});
