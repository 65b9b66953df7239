import { defineRule } from '../shared/define.js';

export const partialWeightUpdate = defineRule({
  id: 'partial-weight-update',
  title: 'A weight update stopped half way',
  explanation: 'An update of the model stopped half way, so answers may come from a mix of two versions.',
  kind: 'warning',
  source: 'python/sglang/srt/model_executor/model_runner_components/weight_updater.py',
  matchers: [
    {
      // The reason lies between the two, and can run over several lines.
      phrases: ['Failed to update parameter online', 'weights of the ModelRunner are partially updated'],
      harm: 'none',
      inWarnings: true,
      summary: ({ text }) => `the server goes on with mixed weights: ${text.replace(/\. The full weights.*/, '')}`,
      advice: {
        text: 'Stop sending it requests, and load all the weights again (POST /update_weights_from_disk) or restart it. Discard what it has answered since this line.',
        verify: 'The update returns success, and a known prompt gets its usual answer.',
      },
    },
  ],
});
