import type { Sighting } from '../model/observed.js';
import { formatNumber, listed } from '../text/wording.js';
import { defineRule } from './shared/define.js';

/** Each pool is reported on a line of its own, as a total and the parts that should add up to it. */
function imbalance(line: string): string[] {
  const values = [...line.matchAll(/([\w.()]{1,80})=(\d+)/g)].map(([, key = '', value]) => ({
    key,
    value: Number(value),
  }));
  const total = values.find(({ key }) => /total|\.size$/.test(key));
  const parts = values.filter(({ key }) => /available|evictable|protected|session_held|uncached/.test(key));
  const missing = (total?.value ?? NaN) - parts.reduce((sum, { value }) => sum + value, 0);
  if (!missing || parts.length === 0) return [];
  const pool =
    /\[(\w{1,20})\]|\b(full|swa|mamba)_available|(req_to_token)_pool memory/.exec(line)?.slice(1).find(Boolean) ??
    'token';
  const slots = `${formatNumber(Math.abs(missing))} of ${formatNumber(total?.value ?? 0)}`;
  return [missing > 0 ? `the ${pool} pool has lost ${slots} slots` : `the ${pool} pool counts ${slots} slots twice`];
}

function summary({ text, following }: Sighting): string {
  const pools = [text, ...following].flatMap(imbalance);
  return pools.length > 0 ? `the idle check fails: ${listed(pools)}` : text;
}

export const kvPoolLeak = defineRule({
  id: 'kv-pool-leak',
  title: 'KV pool leak',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/managers/scheduler_components/invariant_checker.py',
  matchers: [
    {
      phrases: ['memory leak detected', 'pool leak detected', 'Mem Leak Detected', 'Memory leak detected'],
      harm: 'fault',
      inWarnings: true,
      summary,
    },
  ],
  lookalikes: ['host-oom'],
  advise: ({ root }) => [
    {
      text: `This is a bookkeeping bug in SGLang, not a lack of memory (${root.summary}). Upgrade, or report it with these figures. Until then turn off what it came with, one at a time: speculative decoding, HiCache, mixed chunks, a page size above 1.`,
      verify: 'The server goes idle after the same load and stays up.',
    },
  ],
});
