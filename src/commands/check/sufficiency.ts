import { cannotTell, type Result } from '../../gate/report.js';
import type { Analysis } from '../../model/analysis.js';
import { listed } from '../../text/wording.js';
import type { Figures } from './metrics.js';

/** The server's own warm-up and probes are no work. An analysis of the first release cannot tell them apart. */
export function showsWork({ totals, workers }: Figures): boolean {
  const prompts = workers.some(
    (worker) => ('promptTokens' in worker ? Number(worker.promptTokens) : totals.prefillBatches) > 0,
  );
  return prompts || totals.decodeBatches + totals.requests > 0;
}

/** The reasons why finding nothing wrong in this log would prove nothing. */
export function missingEvidence({ doubts }: Analysis): Result[] {
  return doubts.map(({ id, reason, next, evidence }) => ({ ...cannotTell(id, `${reason} ${next}`.trim()), evidence }));
}

export function inputNotes({ notes, doubts }: Analysis): string[] {
  const told = new Set(doubts.map(({ reason }) => reason));
  return notes.map(({ text }) => text).filter((text) => !told.has(text));
}

export function checkRoles({ workers }: Analysis, roles: readonly string[]): Result[] {
  const present = listed([...new Set(workers.map(({ role }) => role))]) || 'none';
  return [...new Set(roles)].map((role) => {
    const names = workers.filter((worker) => worker.role === role).map(({ name }) => name);
    return names.length > 0
      ? { id: 'require-role', status: 'passed', message: `${role}: ${listed(names)}`, evidence: [] }
      : cannotTell('require-role', `No ${role} worker in the input (roles found: ${present}). Add its log.`);
  });
}
