import type { GatedProblem } from '../../gate/problems.js';
import type { Result } from '../../gate/report.js';
import { listed } from '../../text/wording.js';
import type { Waiver } from './settings.js';

/** Turns problems into failures, unless a waiver covers them, and remembers which waivers were of use. */
export class Waivers {
  private readonly used = new Set<Waiver>();

  constructor(private readonly waivers: readonly Waiver[] = []) {}

  /** `id` is what the problem fails for: its own id, or that of a step in its chain. */
  judge({ worker, message, evidence }: GatedProblem, id: string, remark = ''): Result {
    const waiver = this.waivers.find((each) => each.id === id && (each.worker ?? worker) === worker);
    if (!waiver) return { id, status: 'failed', message: remark + message, worker, evidence };
    this.used.add(waiver);
    return { id, status: 'waived', message: `${remark}${message}. Waived: ${waiver.reason}`, worker, evidence };
  }

  /** For a result that is about the whole run. */
  excuse(result: Result): Result {
    const waiver = this.waivers.find(({ id }) => id === result.id);
    if (!waiver) return result;
    this.used.add(waiver);
    return { ...result, status: 'waived', message: `${result.message} Waived: ${waiver.reason}` };
  }

  unusedNotes(): string[] {
    return this.waivers
      .filter((waiver) => !this.used.has(waiver))
      .map(({ id, worker }) => `Unused waiver: ${id}${worker ? ` on ${worker}` : ''} did not fail this run.`);
  }
}

function failsFor({ kind, id, ids }: GatedProblem, failOn: readonly string[]): string[] {
  const byKind = failOn.includes('warning') || (kind === 'incident' && failOn.includes('incident'));
  return [...new Set([...(byKind ? [id] : []), ...ids.filter((each) => failOn.includes(each))])];
}

/** Judges each problem once, whether `failOn` names it, or it is new since the baseline, or both. */
export function checkCauses(
  problems: readonly GatedProblem[],
  failOn: readonly string[],
  isNew: (problem: GatedProblem) => boolean,
  waivers: Waivers,
): { results: Result[]; notes: string[] } {
  const results: Result[] = [];
  const notes: string[] = [];
  for (const problem of problems) {
    const ids = failsFor(problem, isNew(problem) ? [...failOn, problem.id] : failOn);
    results.push(...ids.map((id) => waivers.judge(problem, id, isNew(problem) ? 'New since the baseline. ' : '')));
    if (ids.length === 0) notes.push(`Not gated by --fail-on: the ${problem.kind} ${problem.id} on ${problem.worker}.`);
  }
  if (results.length === 0 && !failOn.includes('none')) {
    const subjects = new Set(failOn.flatMap((word) => (word === 'warning' ? ['incident', word] : word)));
    const message = listed([...subjects].map((subject) => `no ${subject}`));
    results.push({ id: 'fail-on', status: 'passed', message, evidence: [] });
  }
  return { results, notes: [...new Set(notes)] };
}
