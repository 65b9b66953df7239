import type { Origin } from '../../model/entry.js';
import { plural } from '../../text/wording.js';
import { childOrigin, TextCache, type Envelope, type EnvelopeContext } from '../record/record.js';

const WRAPPING = /^\((?:([^\s(),]{1,100}),? )?(?:[^()]{1,100}?, )?pid=(\d+)(?:, ip=([\w.:]+))?\)(?: |$)/;
export const RAY_REPEATS = / \[repeated (\d+)x across cluster\]/;

/** Ray's `(Actor pid=N)`, and SkyPilot's `(task, pid=N)`, which is built on it. */
export function ray({ notes }: EnvelopeContext): Envelope {
  const origins = new TextCache<Origin>();
  return {
    name: 'ray',
    firstCharacter: /\(/,
    unwrap(record) {
      const [wrapping, actor = 'worker', pid, address] = WRAPPING.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      record.origin = childOrigin(origins, record.origin, `${actor}:${pid}${address ? `@${address}` : ''}`);
      record.text = record.text.slice(wrapping.length);
      const repeats = RAY_REPEATS.exec(record.text);
      if (repeats) {
        record.text = record.text.slice(0, repeats.index);
        notes.add(
          'ray-repeats',
          (count) => `Ray folded away ${plural(count, 'repeated line')}. Set RAY_DEDUP_LOGS=0 to keep them.`,
          { count: Number(repeats[1]) },
        );
      }
      return 'peeled';
    },
  };
}
