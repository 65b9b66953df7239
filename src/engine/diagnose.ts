import type { Analysis, Incident } from '../model/analysis.js';
import type { LogState } from '../model/observed.js';
import type { Finding } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countFailedRequests } from '../rules/findings/findings.js';
import { printable } from '../privacy/safe-text.js';
import { compareNames } from '../text/wording.js';
import { correctFailures, failureCorrections, refusedRequests } from './attribution.js';
import { detailsOf } from './details.js';
import { earliestTemplates } from './evidence.js';
import { adoptTimeless, didHarm, withoutUsualCancels, problemOf } from './harm.js';
import { missingFlags, newerBuildNote } from './flag-notes.js';
import { describeIncident } from './incident.js';
import { linkFindings } from './link.js';
import { addMeasuredImpact, measuredFailures } from './measured.js';
import { buildFindings } from './findings.js';
import { causesOf } from './fleet-causes.js';
import { metricsNotes } from './metrics-gaps.js';
import { inOrderOfUrgency, overviewOf } from './overview.js';
import { compareWithPeers } from './peer-differences.js';
import { beginsMidway, isReported, liesInWindow, reportedPart } from './reported.js';
import { describeServices } from './service-notes.js';
import { unlistedNote, unlistedTotals } from './unlisted.js';
import { judgeHealth } from './verdict.js';
import { describeWarnings } from './warnings.js';
import { summariseWorker } from './workers.js';
import { sum } from '../util/sum.js';

export type InputFacts = Pick<Analysis, 'clock' | 'sources' | 'notes' | 'sample'>;

function totalsOf(log: LogState, { sources }: InputFacts, incidents: readonly Incident[]): Analysis['totals'] {
  // Each request passes the router, prefill and decode.
  const throughAll = (count: 'requests' | 'rejectedRequests'): number => {
    const at = (...roles: string[]): number =>
      sum(
        log.workers.filter(({ role }) => roles.includes(role)),
        ({ stats }) => stats[count],
      );
    return Math.max(at('router'), at('unified', 'unknown') + Math.max(at('prefill'), at('decode')));
  };
  const inIncidents = incidents
    .filter((each) => liesInWindow(log, each))
    .reduce((total, { impact }) => total + impact.failedRequests, 0);
  return {
    lines: sources.reduce((total, { lines }) => total + lines, 0),
    prefillBatches: sum(log.workers, ({ stats }) => stats.prefillBatches),
    decodeBatches: sum(log.workers, ({ stats }) => stats.decodeBatches),
    peakQueue: log.workers.reduce((peak, { stats }) => Math.max(peak, Math.round(stats.peakQueue?.value ?? 0)), 0),
    failedTransfers: log.failedTransfers,
    requests: throughAll('requests'),
    failedRequests: Math.max(
      countFailedRequests([...log.matches, ...(log.unlisted?.matches ?? [])]),
      log.failedTransfers,
      inIncidents,
      measuredFailures(log) - throughAll('rejectedRequests'),
    ),
    failedAtLeast: incidents.some(({ impact }) => impact.atLeast),
    rejectedRequests: throughAll('rejectedRequests'),
    unparsedBatches: log.unparsedBatches,
  };
}

function otherPrograms({ otherPrograms: [first] }: LogState): Analysis['notes'] {
  const where = first && printable(`line ${first.line} of ${first.source}`);
  return where
    ? [{ id: 'other-programs', text: `Another program's errors were left out, the first on ${where}.` }]
    : [];
}

/** From what the tracker kept to the verdict. All knowledge of particular causes is in the rules. */
export function diagnose(whole: LogState, ruleList: readonly Rule[], input: InputFacts, withSeries: boolean): Analysis {
  const rules = new Map(ruleList.map((rule) => [rule.id, rule]));
  const known = adoptTimeless(
    linkFindings(buildFindings(whole, rules), rules).map((tree) => problemOf(tree, whole)),
    rules,
  );
  const reported = known.filter(isReported);
  const log = reportedPart(whole, reported);
  const problems = withoutUsualCancels(reported, log.end - Date.parse(input.clock.start ?? '') || Infinity);
  const harmful = new Set(problems.filter((problem) => didHarm(problem, rules.get(problem.root.ruleId) as Rule)));
  const told = inOrderOfUrgency(
    [...harmful].map((problem) => ({ problem, incident: describeIncident(problem, rules) })),
  );
  if (withSeries)
    for (const { problem, incident } of told)
      incident.details = detailsOf(problem, rules.get(problem.root.ruleId) as Rule);
  for (const { problem, incident } of told) incident.unchecked.push(...missingFlags(problem, incident));
  const incidents = told.map(({ incident }) => incident);
  if (input.notes.some(({ unread }) => unread)) for (const { impact } of incidents) impact.atLeast = true;
  for (const { problem, incident } of told) incident.impact.atLeast ||= beginsMidway(problem);
  addMeasuredImpact(told);
  const warnings = describeWarnings(
    problems.filter((problem) => !harmful.has(problem)),
    rules,
  );

  const findingsOn = new Map<string, Finding[]>(log.workers.map(({ name }) => [name, []]));
  // A stall is dated from the last work, which can lie before the fault that caused it.
  for (const { findings, begin } of problems)
    for (const finding of findings)
      findingsOn.get(finding.worker.name)?.push(finding.begin < begin ? { ...finding, begin } : finding);
  const corrections = failureCorrections(problems.filter((problem) => !harmful.has(problem)));
  const totals = totalsOf(log, input, incidents);
  totals.failedRequests = Math.max(totals.failedRequests, refusedRequests(corrections));
  const { verdict, doubts } = judgeHealth(log, { ...input, incidents, warnings, totals }, rules);
  const workers = log.workers
    .filter(({ role }) => role !== 'host')
    .map((worker) => summariseWorker(worker, log, findingsOn.get(worker.name) ?? [], withSeries))
    .map((summary) => correctFailures(summary, corrections))
    .sort((a, b) => compareNames(a.name, b.name));
  // This can change an incident's first action, which the causes quote.
  const differences = compareWithPeers(whole, told, workers, rules);
  return {
    schemaVersion: 1,
    verdict,
    doubts,
    incidents,
    fleet: { ...overviewOf(told), causes: causesOf(incidents, workers), differences },
    warnings,
    totals,
    unlisted: unlistedTotals(log),
    workers,
    unexplained: earliestTemplates(log.templates.filter(({ wordless }) => !wordless || verdict !== 'healthy')),
    hasKernelLog: log.kernelLogs.length > 0,
    ...input,
    notes: [
      ...input.notes,
      ...metricsNotes(log),
      ...newerBuildNote(log),
      ...unlistedNote(log),
      ...otherPrograms(log),
      ...describeServices(log),
    ],
    sample: log.workers.length === 0 ? input.sample : null,
  };
}
