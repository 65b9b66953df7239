import { decode, prefill, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const step = (second: number, rate: number) => decode(second, { running: 1, rate, pd: false });
const prompt = (tokens = 8000) => prefill(0, { tokens, pd: false });
const answer = (from: number, firstRate: number) => [step(from, firstRate), times(3, (n) => step(from + 1 + n, 50))];

export default {
  fires: {
    'a minute and a half between a prompt and its answer': {
      log: [prompt(), answer(90, 0.44)],
      as: 'warning',
      says: 'answers stand still for 1m 30s after a prefill of 8,000 tokens',
    },
  },
  examples: [],
  nearMisses: {
    'half a minute': { log: [prompt(), answer(30, 1.3)] },
    'lines cut out of a paste': { log: [prompt(), answer(90, 50)] },
    'a server that is always this slow': { log: [prompt(), times(3, (n) => step(90 * (n + 1), 0.44))] },
    "a smaller request's answer after an idle time": { log: [prompt(12_000), answer(90, 0.44)] },
  },
} satisfies RuleCases;
