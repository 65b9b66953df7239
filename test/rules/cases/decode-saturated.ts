import { at, decode, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

/** A line for each batch size, 40 steps apart, where a step takes 20 ms and 1 ms for each request. */
function decoding(sizes: number[]) {
  let second = 0;
  return sizes.map((running) => {
    const step = (20 + running) / 1000;
    return decode((second += 40 * step), { running, rate: running / step, pd: false });
  });
}

const light = times(20, () => 5);
const climbing = decoding([...light, ...times(20, (n) => 10 + 8 * n)]);
const left = times(5, (n) => at(90, `Received output for rid='r${n}' but the state was deleted in TokenizerManager.`));

export default {
  fires: {
    'a running set that climbs': { log: climbing, as: 'warning', says: 'with 162 running, a step takes 7.' },
    'callers who leave it': { log: [climbing, left], says: 'callers time out before their answers end' },
  },
  nearMisses: {
    'a running set that climbs as its KV comes in': {
      log: climbing.map((line) => line.replace('cuda graph', '#prealloc-req: 0, #transfer-req: 200, cuda graph')),
    },
    'a benchmark that steps up its concurrency': {
      log: decoding([...light, ...[16, 32, 64, 128, 256].flatMap((size) => times(15, () => size))]),
    },
  },
} satisfies RuleCases;
