import { elapsed } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';

/** Only the number in brackets counts: SGLang's own advice mentions -9 and the OOM killer whatever the code was. */
export const KILLED_CHILD =
  /crashed with exit code -9\b|\(exit code: -9\)|Exit code: -9\b|unexpectedly failed with (?:an exit code |exitcode=)-?9\b|Controller \d+ terminated with -9\b/;

/** The OOM killer takes one process. Several children of a working server at once is a script's kill -9. */
export function killedAllAtOnce({ text, lines, run, first, last, duringStart }: Match): boolean {
  return (
    KILLED_CHILD.test(text) && lines > 1 && !run.death && elapsed(first, last) < 1000 && run.batches > 0 && !duringStart
  );
}
