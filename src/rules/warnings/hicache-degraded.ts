import { fitted, verifiedBy } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { figures } from '../shared/exceptions.js';
import { scaleHicache } from '../shared/hicache.js';

const cure = verifiedBy('The line stops, and #cached-token rises under the same load.');

const enlarge = fitted((deployment, sighting) => {
  const [host, device] = figures(sighting, /\((\d+) tokens\) is smaller than the device pool \((\d+)/).map(Number);
  const { text, change } = scaleHicache(deployment, host && device ? (2 * device) / host : 1.5);
  return cure(`${text}, if the host has the RAM for that on every rank (free -g).`, change);
});

export const hicacheDegraded = defineRule({
  id: 'hicache-degraded',
  title: 'HiCache loses prefixes',
  explanation: 'The cache of prompts in main memory is losing entries, so some prompts are computed again.',
  kind: 'warning',
  source: 'python/sglang/srt/mem_cache/hiradix_cache.py',
  matchers: [
    {
      phrases: ['is smaller than the device pool (', 'without backup due to host memory pressure'],
      harm: 'none',
      inWarnings: true,
      advice: enlarge,
    },
    {
      phrases: ['load_back: FAILED to load'],
      harm: 'none',
      advice: cure(
        'Keep fewer requests in flight, or enlarge the KV pool: it had no room to take a prefix back from the host, so the prefix was computed again.',
      ),
    },
    {
      phrases: ['Write page to storage: ', 'failed to retrieve page'],
      harm: 'none',
      advice: fitted(({ flags }) =>
        cure(
          `Check that HiCache's storage tier (${flags.get('--hicache-storage-backend') ?? '--hicache-storage-backend'}) is up and has room. Requests still succeed, but their prefixes are computed again.`,
        ),
      ),
    },
  ],
  // The pool's size is said only once, at start-up.
  review: (finding) => ({ ...finding, quiet: false }),
});
