import type { Note } from '../model/analysis.js';
import type { LogState } from '../model/observed.js';
import { printable } from '../privacy/safe-text.js';
import { compareNames, listed, plural } from '../text/wording.js';

function firstOf(items: readonly string[], most: number): string {
  const sorted = items.toSorted(compareNames);
  return listed(sorted.length > most ? [...sorted.slice(0, most), `${sorted.length - most} more`] : sorted);
}

/** Says which pods or files were taken for one worker, and what became of a status that named no trouble. */
export function describeServices({ succession, pods, workers }: LogState): Note[] {
  const chains = succession.map((names) => (names.length > 3 ? [names[0], '…', names.at(-1)] : names).join(' → '));
  const notes = [
    chains.length > 0 && { id: 'succession', text: `Read as one worker: ${firstOf(chains, 1)}.` },
    pods.foreign.length > 0 &&
      !workers.some(({ pod }) => pod) && {
        id: 'other-pods',
        text: `Left out for showing no sign of SGLang: the status of ${firstOf(pods.foreign, 2)}.`,
      },
    pods.ours.length > 0 &&
      !workers.some(({ recognised }) => recognised) && {
        id: 'status-only',
        text: `The input has the status of ${plural(pods.ours.length, 'pod')}, and no log. sgltriage -l SELECTOR gathers both.`,
      },
  ];
  return notes.flatMap((note) => (note ? { ...note, text: printable(note.text) } : []));
}
