// Which of a worker's runs are kept once there are very many.
import { LIMITS } from '../../model/limits.js';
import { elapsed } from '../../model/entry.js';
import type { Run, Match } from '../../model/observed.js';
import { changedFlags } from '../history/config.js';
import { cameUp } from '../history/history.js';

/** The engine takes failed starts for one outage while they are no further apart than this. */
const SLOWEST_LOOP = 1_800_000;
/** And a server that came up for part of a loop when it dies again this soon. */
const BRIEFLY_UP = 120_000;

type Errors = (run: Run) => readonly Match[];

/** Which secondary errors get printed before the end differs from one start to the next. */
function causesIn(matches: readonly Match[]): string {
  const named = matches.filter(({ matcher }) => matcher.strength !== 'secondary').map(({ ruleId }) => ruleId);
  return [...new Set(named)].sort().join();
}

/** Whether the second of these three runs is only one more turn of a crash loop. */
export function isRepeat([before, run, after]: readonly Run[], errorsOf: Errors): boolean {
  if (!before || !run?.launch || !after?.launch) return false;
  const { launch: next } = after;
  const alike = (other: Run): boolean =>
    cameUp(other) === cameUp(run) &&
    changedFlags(other.config ?? {}, run.config ?? {}).length === 0 &&
    causesIn(errorsOf(other)) === causesIn(errorsOf(run));
  const isShort = (each: Run): boolean =>
    !cameUp(each) || (each.ready !== null && each.death !== null && elapsed(each.ready, each.death) <= BRIEFLY_UP);
  return (
    elapsed(run.launch, next) <= SLOWEST_LOOP && [before, run, after].every(isShort) && alike(before) && alike(after)
  );
}

/** The first and the latest runs, and around each that has errors, all that its outage is measured by. */
export function runsWorthKeeping(runs: readonly Run[], errorsOf: Errors): Run[] {
  const ends = LIMITS.runsPerWorker / 4;
  const kept = new Set([...runs.slice(0, ends), ...runs.slice(-ends)]);
  for (const inOrder of [runs, runs.toReversed()]) {
    let afterErrors = false;
    let seekingGood = false;
    for (const run of inOrder) {
      const hasErrors = errorsOf(run).length > 0;
      if (hasErrors || afterErrors || (seekingGood && cameUp(run))) kept.add(run);
      seekingGood = hasErrors || (seekingGood && !cameUp(run));
      afterErrors = hasErrors;
    }
  }
  return runs.filter((run) => kept.has(run));
}
