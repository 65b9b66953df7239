import { cannotTell, type Result } from '../../analysis/gate/report.js';
import type { Analysis } from '../../model/analysis.js';
import { listed, plural } from '../../text/wording.js';
import type { Figures } from './metrics.js';

/** After these, a part of the input is unread, and the crash may be in that part. */
const UNREAD_INPUT = ['damaged-archive', 'binary-input'];

/** The server's own warm-up and probes are no work. An analysis of the first release cannot tell them apart. */
export function showsWork({ totals, workers }: Figures): boolean {
  const prompts = workers.some(
    (worker) => ('promptTokens' in worker ? Number(worker.promptTokens) : totals.prefillBatches) > 0,
  );
  return prompts || totals.decodeBatches + totals.requests > 0;
}

function whyTooLittle(analysis: Analysis): string | null {
  const { totals, workers, verdict } = analysis;
  if (totals.lines === 0) return 'The input is empty. Check the step that collects the log.';
  if (workers.length === 0)
    return "No SGLang line in the input. Pass each server's whole log, standard error included.";
  if (verdict !== 'incident' && !showsWork(analysis) && totals.unparsedBatches === 0)
    return 'The log shows no batch and no request of a caller. Check that the load reached the server.';
  return verdict === 'inconclusive' && totals.unparsedBatches === 0
    ? 'The log ends in errors that no rule knows. Run sgltriage on it to see them.'
    : null;
}

/** The reasons why finding nothing wrong in this log would prove nothing. */
export function missingEvidence(analysis: Analysis): Result[] {
  const { totals, notes } = analysis;
  const tooLittle = whyTooLittle(analysis);
  const unparsed = `Could not read ${plural(totals.unparsedBatches, 'batch line')}: the format may be new. Upgrade sgltriage.`;
  return [
    ...(tooLittle ? [cannotTell('evidence', tooLittle)] : []),
    ...(totals.unparsedBatches > 0 ? [cannotTell('batch-format', unparsed)] : []),
    ...notes.filter(({ id }) => UNREAD_INPUT.includes(id)).map(({ id, text }) => cannotTell(id, text)),
  ];
}

export function inputNotes({ notes }: Analysis): string[] {
  return notes.filter(({ id }) => !UNREAD_INPUT.includes(id) && id !== 'unparsed-batches').map(({ text }) => text);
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
