// Health is earned: the input was read whole, each server is accounted for at its end, and requests were served.
import type { Analysis, Doubt } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { LogState, Worker } from '../model/observed.js';
import type { Rule } from '../model/rule.js';
import { formatDuration, formatNumber, plural } from '../text/wording.js';
import { cameUp, hasPrefillBatches, latestConfig, servers } from '../track/history/history.js';
import { lastWorkBeforeSilence } from '../deployment/absences.js';
import { overlapsWindow } from '../track/history/window.js';
import { isFurtherNode } from '../track/history/nodes.js';
import { toEvidence } from './evidence.js';
import { metricsDoubts } from './metrics-gaps.js';

type HealthEvidence = Pick<Analysis, 'incidents' | 'warnings' | 'totals' | 'sources' | 'notes'>;

/** A fragment this short that ends in an unknown error cannot be called healthy. */
const FEW_BATCHES = 20;
/** Ranks write over each other's lines now and then. */
const GARBLED_SHARE = 0.01;
const WHOLE_LOG = "Pass each server's whole log, unfiltered and with standard error.";

function doubt(id: string, reason: string, next: string, worker?: Worker, logLine?: LogLine | null): Doubt {
  return { id, reason, next, worker: worker?.name ?? null, evidence: logLine ? [toEvidence(logLine)] : [] };
}

function unreadInput({ sources, notes, totals }: HealthEvidence): Doubt[] {
  const { unparsedBatches, prefillBatches, decodeBatches } = totals;
  const batches = prefillBatches + decodeBatches;
  const unparsed = `Could not read ${plural(unparsedBatches, 'batch line')}: the format may be new.`;
  return [
    ...sources.flatMap(({ name, error }) => (error ? doubt('unreadable', `Cannot read ${name}: ${error}`, '') : [])),
    ...notes.flatMap(({ id, text, unread }) => (unread ? doubt(id, text, '') : [])),
    ...(unparsedBatches > GARBLED_SHARE * batches ? [doubt('batch-format', unparsed, 'Upgrade sgltriage.')] : []),
  ];
}

function unaccountedServers(log: LogState, { incidents }: HealthEvidence): Doubt[] {
  const inIncident = new Set(
    incidents.flatMap(({ state, impact }) => (state === 'recovered' ? [] : impact.workers.map(({ name }) => name))),
  );
  const starting = servers(log).flatMap((worker) => {
    const run = worker.runs.at(-1);
    if (!run || cameUp(run) || run.stop || isFurtherNode(run) || inIncident.has(worker.name)) return [];
    const next =
      'Wait if its processes are busy in top: loading and compiling can take many minutes. If they are idle, run py-spy dump on sglang::scheduler, and check that every node has started.';
    return doubt('not-ready', `${worker.name} is still starting where the log ends.`, next, worker, run.lastWords);
  });
  const silent = servers(log).flatMap((worker) => {
    const last = inIncident.has(worker.name) ? undefined : lastWorkBeforeSilence(log, worker);
    if (!last || !overlapsWindow(log, timeOf(last), Infinity)) return [];
    const reason = `The work of ${worker.name} breaks off ${formatDuration((log.end - timeOf(last)) / 1000)} before the end, while its replicas go on.`;
    const next =
      "If it is serving, pass the rest of its log. If it hangs, take it out of the router, run py-spy dump on sglang::scheduler and restart it. If it is gone, add the kernel's lines (journalctl -k) or its pod's status.";
    return doubt('falls-silent', reason, next, worker, last);
  });
  const error = log.templates.find(
    ({ severe, run, last, worker }) =>
      severe &&
      !inIncident.has(worker.name) &&
      // A router has no batches, and the servers' show how it went on.
      (worker.role !== 'router' || !hasPrefillBatches(log)) &&
      !run.stop &&
      run.batches < FEW_BATCHES &&
      last.order > Math.max(run.lastProgress?.order ?? -1, run.ready?.order ?? -1),
  );
  const reason = 'No rule knows these errors, and no work is logged after them.';
  return [
    ...(error ? [doubt('ends-in-errors', reason, WHOLE_LOG, error.worker, error.first)] : []),
    ...starting,
    ...silent,
  ];
}

function unservedRequests(log: LogState, found: HealthEvidence, rules: ReadonlyMap<string, Rule>): Doubt[] {
  const { totals, warnings, notes } = found;
  if (log.workers.length === 0) {
    if (notes.some(({ id }) => id === 'outside-window')) {
      const next = 'Run it without them to see which times the log covers.';
      return [doubt('evidence', 'No SGLang line lies within --since and --until.', next)];
    }
    const reason = totals.lines === 0 ? 'The input is empty.' : 'No SGLang line and no known failure in the input.';
    return [doubt('evidence', reason, WHOLE_LOG)];
  }
  // The server's own warm-up and its probes are no caller's work.
  const served = log.workers.some(
    ({ stats }) =>
      stats.newTokens + stats.cachedTokens + stats.decodeBatches + stats.skippedRequests > 0 ||
      stats.requests > stats.failedResponses + stats.rejectedRequests,
  );
  // A line about a full pool or a cut prompt shows a server at work too. A caller who left does not.
  const showsWork = warnings.some(({ id }) => rules.get(id)?.family === 'load') && totals.failedRequests === 0;
  if (served || showsWork) return [];

  const failed = totals.failedRequests + totals.rejectedRequests;
  const reason =
    failed > 0
      ? `No request is seen to be served, and ${formatNumber(failed)} failed or were given up.`
      : 'The log shows no batch and no request of a caller.';
  const level = log.workers.map((worker) => latestConfig(worker)?.log_level).find(Boolean);
  const next =
    totals.prefillBatches + totals.decodeBatches > 0 || level === 'info'
      ? 'Check that the load reached the server, and pass its log for that time.'
      : `${WHOLE_LOG} At --log-level warning or error SGLang prints no batch lines: run it with --log-level info.`;
  return [doubt('evidence', reason, next)];
}

/** The one place that decides whether a log is healthy. Every command goes by its answer. */
export function judgeHealth(
  log: LogState,
  found: HealthEvidence,
  rules: ReadonlyMap<string, Rule>,
): Pick<Analysis, 'verdict' | 'doubts'> {
  const doubts = [...unreadInput(found), ...unaccountedServers(log, found), ...metricsDoubts(log, found.incidents)];
  if (found.incidents.length > 0) return { verdict: 'incident', doubts };
  if (!doubts.some(({ worker }) => worker !== null)) doubts.push(...unservedRequests(log, found, rules));
  if (doubts.length > 0) return { verdict: 'inconclusive', doubts };
  return { verdict: found.warnings.length > 0 ? 'degraded' : 'healthy', doubts };
}
