// What the rules about settings and start-up share to word their advice.
import { changesOf, type Change } from '../../deployment/change.js';
import { deploymentOf, mayBeScaled, type Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice, Restart } from '../../model/rule.js';
import { backAt, cameUp, lastGoodRun } from '../../track/history/history.js';

export const STARTS = 'The server reaches "ready to roll".';

type Cure = (text: string, ...changes: (Change | null | undefined)[]) => Advice;

/** Makes advice that is verified in one way. */
export function verifiedBy(verify: string): Cure {
  return (text, ...changes) => ({ text, verify, changes: changesOf(...changes) });
}

export const toStart = verifiedBy(STARTS);

export function deploymentAt(match: Match): Deployment {
  return deploymentOf(match.worker, match.run, match);
}

/** ` (now 0.85)`, or nothing when the log does not show the value. */
export function now(deployment: Deployment, flag: string): string {
  const value = deployment.flags.get(flag);
  if (value && mayBeScaled(deployment, flag)) return ` (the log's ${value} may be scaled down for aiter)`;
  return value === undefined || value === null ? '' : ` (now ${value})`;
}

export function hundredths(value: number): number {
  return Number(value.toFixed(2));
}

/** For a cause that outlives the process. A fragment does not show the engine that the server never came up. */
export function failsAgain({ root: { harm, worker, run, end } }: Problem): Restart | null {
  // One that has served meets the cause only with some requests, and serves the others again.
  const served = cameUp(run) && run.batches > 0;
  if (harm !== 'down' || served || backAt(worker, run, end) < Infinity) return null;
  const cure = lastGoodRun(worker, run) ? 'go back to the last good flags' : 'mend the cause first';
  return { answer: 'does-not-help', reason: `it fails the same way at each start; ${cure}` };
}
