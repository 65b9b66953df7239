import type { Slice } from './account.js';

/** No pass or stretch of decode steps takes this long. With work in hand, a scheduler prints well within the shorter. */
const LONGEST_SILENCE = { busy: 120_000, free: 30_000 };

/** It has a batch line of work. Other slices only carry the last queue on. */
export const hasWork = ({ passes, running }: Slice): boolean => passes > 0 || running > 0;

/**
 * Whether the scheduler idled between two slices with work. No line says that a queue has emptied because its callers
 * left, so the last length that was printed does not hold across such a silence.
 */
function idledBetween(before: Slice, after: Slice): boolean {
  const silence = after.time - before.time - 1000 * after.fullSeconds;
  return silence > LONGEST_SILENCE[before.running > 0 || before.handshakes > 0 ? 'busy' : 'free'];
}

/** Splits an account where the scheduler idled, so that no wait is measured across idle time. */
export function busyStretches(slices: readonly Slice[]): Slice[][] {
  const stretches: Slice[][] = [];
  let [stretch, since]: [Slice[], Slice[]] = [[], []];
  for (const slice of slices) {
    if (!hasWork(slice)) {
      since.push(slice);
      continue;
    }
    const before = stretch.at(-1);
    if (before && idledBetween(before, slice)) {
      stretches.push(stretch);
      [stretch, since] = [[], since.map((each) => ({ ...each, waiting: 0, handshakes: 0 }))];
    }
    for (const each of since.splice(0)) stretch.push(each);
    stretch.push(slice);
  }
  return [...stretches, stretch.concat(since)];
}
