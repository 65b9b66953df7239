import { fitted } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { nanCures } from '../shared/nan.js';

export const nanLogits = defineRule({
  id: 'nan-logits',
  title: "The model's output is NaN",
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
