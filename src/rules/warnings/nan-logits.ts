import { fitted } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { nanCures } from '../shared/nan.js';

export const nanLogits = defineRule({
  id: 'nan-logits',
  title: "The model's output is NaN",
  explanation: 'The model computed values that are not numbers, so some answers may be nonsense.',
  kind: 'warning',
  source: 'python/sglang/srt/utils/async_probe.py',
  matchers: [
    {
      on: ['other'],
      phrases: ['values were sanitized before sampling', 'NaN in the logits'],
      harm: 'none',
      inWarnings: true,
      summary: "the model's output is NaN, so some answers are nonsense",
      advice: fitted(nanCures),
    },
  ],
});
