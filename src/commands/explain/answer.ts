import { toEvidence } from '../../engine/evidence.js';
import type { Analysis, Evidence, Incident } from '../../model/analysis.js';
import { timeOf } from '../../model/entry.js';
import type { LogState } from '../../model/observed.js';
import type { Rule } from '../../model/rule.js';
import { KERNEL_LINES } from '../../rules/findings/exclusions.js';
import { STEP_CAUSES } from '../../session/steps.js';
import { overlapsWindow } from '../../track/history/window.js';

/** The first that holds for any incident is the answer for the log. */
const FINDINGS = ['found', 'unchecked', 'ruled-out'] as const;

interface Judgement {
  finding: (typeof FINDINGS)[number];
  reason: string;
  evidence: Evidence[];
}

export interface Answer extends Judgement {
  id: string;
  title: string;
  incidents: (Judgement & { number: number })[];
}

const unchecked = (reason: string, evidence: Evidence[] = []): Judgement => ({
  finding: 'unchecked',
  reason,
  evidence,
});

/** Why the lack of a cause's lines does not exclude it, or null when it does. */
function obstacle(rule: Rule, { workers, notes }: Analysis, log: LogState): Judgement | null {
  const matches = log.matches.filter(
    ({ ruleId, first, last }) => ruleId === rule.id && overlapsWindow(log, timeOf(first), timeOf(last)),
  );
  if (matches.length > 0)
    return unchecked(
      'some lines look like it, but nothing ties them to harm (read them)',
      matches.slice(0, 3).map(({ first }) => toEvidence(first)),
    );
  const has = (role: string): boolean => workers.some((worker) => worker.role === role);
  if (workers.every(({ role }) => role === 'router')) return unchecked("no server's lines (add the servers' logs)");
  if (has('prefill') !== has('decode'))
    return unchecked(`one side is missing (add the ${has('prefill') ? 'decode' : 'prefill'} server's log)`);
  if (rule.id === 'no-healthy-workers' && !has('router')) return unchecked("no router's lines (add its log)");
  if (rule.matchers.length === 0 && workers.every((worker) => worker.prefillBatches + worker.decodeBatches === 0))
    return unchecked('no batch lines (pass the whole log, unfiltered)');
  return notes.some(({ unread }) => unread)
    ? unchecked('part of the input was not read (sgltriage LOGS says which)')
    : null;
}

function inIncident(rule: Rule, incident: Incident, blocked: Judgement | null): Judgement {
  const { rootCause, chain } = incident;
  const causeLines = chain.find(({ role }) => role === 'cause')?.evidence.slice(0, 1) ?? [];
  if (rootCause.id === rule.id) {
    const reason = `it is the ${rootCause.confidence === 'probable' ? 'probable ' : ''}root cause`;
    return { finding: 'found', reason, evidence: causeLines };
  }
  const step = chain.find(({ id }) => id === rule.id || STEP_CAUSES.get(id)?.join() === rule.id);
  if (step) {
    const reason = `it is step ${chain.indexOf(step) + 1} of ${chain.length} in the chain (${step.role}), on ${step.worker}`;
    return { finding: 'found', reason, evidence: step.evidence };
  }
  const excluded = incident.ruledOut.find(({ id }) => id === rule.id);
  if (excluded) return { finding: 'ruled-out', reason: excluded.reason, evidence: excluded.evidence ?? causeLines };
  const open = incident.unchecked.find(({ id }) => id === rule.id);
  if (open) return unchecked(open.needs);
  if (blocked) return blocked;
  // A dead server is lost to its peer, whether or not the peer says so.
  if (rule.id === 'pd-peer-lost' && incident.impact.workers.some(({ down }) => down))
    return unchecked(
      "a server is down, but no peer's line says that it lost it (add the peers' later lines)",
      causeLines,
    );
  // A cause with a test of its own, which did not exclude it, is not excluded by silence.
  return rootCause.confidence === 'firm' && !rule.detector.ruleOut
    ? { finding: 'ruled-out', reason: 'no line shows it, and this one shows another cause', evidence: causeLines }
    : unchecked("no line shows or excludes it (add every node's log and journalctl -k, from well before)");
}

function withoutIncident(rule: Rule, analysis: Analysis, blocked: Judgement | null): Judgement {
  const [doubt] = analysis.doubts;
  if (doubt) return unchecked(`${doubt.reason} ${doubt.next}`.trim(), doubt.evidence);
  // A GPU can log faults while its server goes on, and only the kernel's lines would show them.
  const open =
    blocked ??
    (rule.id === 'gpu-hardware'
      ? unchecked(analysis.hasKernelLog ? 'no line shows it (run the GPU diagnostic)' : KERNEL_LINES)
      : null);
  if (open) return { ...open, reason: `There is no incident. For this cause: ${open.reason}.` };
  const evidence = analysis.workers.flatMap(({ healthChanges }) => healthChanges.at(-1)?.evidence ?? []);
  return { finding: 'ruled-out', reason: 'No line shows it, and the servers worked without an incident.', evidence };
}

/** What the logs say of one cause. The analysis must have had it among the lookalikes of every rule. */
export function answerFor(rule: Rule, analysis: Analysis, log: LogState): Answer {
  const blocked = obstacle(rule, analysis, log);
  const incidents = analysis.incidents.map((incident) => {
    const { number, rootCause } = incident;
    const judgement = inIncident(rule, incident, blocked);
    const reason = `In incident ${number} (${rootCause.title} on ${rootCause.worker}): ${judgement.reason}.`;
    return { number, ...judgement, reason };
  });
  const warnings = analysis.warnings
    .filter(({ id }) => id === rule.id)
    .map(({ worker, summary, evidence }): Judgement => ({
      finding: 'found',
      reason: `As a warning on ${worker}, outside any incident: ${summary}`,
      evidence,
    }));
  const [lead = withoutIncident(rule, analysis, blocked)] = [...incidents, ...warnings].sort(
    (a, b) => FINDINGS.indexOf(a.finding) - FINDINGS.indexOf(b.finding),
  );
  return {
    id: rule.id,
    title: rule.title,
    finding: lead.finding,
    reason: lead.reason,
    evidence: lead.evidence,
    incidents,
  };
}
