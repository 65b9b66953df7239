// A report without an incident: what the log shows, what was checked, and what could not be.
import { skippedLines, secondsBetween } from '../../../print/phrases.js';
import type { Analysis, WorkerSummary } from '../../../model/analysis.js';
import { formatDuration, formatNumber, listedFirst, plural } from '../../../text/wording.js';
import {
  list,
  optionalSection,
  paragraph,
  strong,
  type Block,
  type Material,
  type Section,
  type Text,
} from '../document/document.js';
import { claim, dayOf } from '../document/wording.js';
import { clause } from './narrative.js';
import { opinions } from './summary.js';

const MOST_NAMED = 5;

/** One subject can be checked on some workers and not on others. */
interface Check {
  subject: string;
  found?: Text;
  gap?: string;
}

function names(workers: readonly WorkerSummary[]): string {
  return listedFirst(
    workers.map(({ name }) => name),
    MOST_NAMED,
  );
}

function describeRequests(analysis: Analysis): string {
  const { requests, failedRequests, rejectedRequests } = analysis.totals;
  const it = skippedLines(analysis) > 0 ? 'The part that was fetched' : 'It';
  const failed = failedRequests > 0 ? formatNumber(failedRequests) : 'none';
  if (failedRequests > requests) return `${it} shows ${plural(failedRequests, 'failed request')}.`;
  if (requests === 0) return `${it} does not show how many requests were made, or whether any failed.`;
  const rejected = rejectedRequests > 0 ? `, apart from ${formatNumber(rejectedRequests)} refused as invalid` : '';
  return `${it} has ${plural(requests, 'request')}, and ${failed} failed${rejected}.`;
}

function describeWarnings({ warnings }: Analysis): string {
  const [worst] = warnings;
  if (!worst) return 'There is no warning.';
  const what = worst.explanation ? clause(worst.explanation) : `the log shows this: ${worst.title}`;
  return warnings.length > 1
    ? `There are ${warnings.length} warnings, chiefly that ${what}.`
    : `There is one warning: ${what}.`;
}

/** A planned restart is no incident, but nothing is served from the stop until the server is ready again. */
function describeRestarts({ workers }: Analysis): string[] {
  const gaps = workers.flatMap((worker) => {
    let stop: string | null = null;
    return worker.healthChanges.flatMap(({ health, time }) => {
      if (health === 'stopped') stop ??= time;
      if (health !== 'serving' || !stop) return [];
      const seconds = secondsBetween(stop, time) ?? 0;
      stop = null;
      return { worker, seconds };
    });
  });
  const total = gaps.reduce((sum, { seconds }) => sum + seconds, 0);
  if (total < 1) return [];
  const who = names([...new Set(gaps.map(({ worker }) => worker))]);
  return gaps.length > 1
    ? [`${gaps.length} planned restarts took ${who} out of service for ${formatDuration(total)} in all.`]
    : [`A planned restart took ${who} out of service for ${formatDuration(total)}.`];
}

export function quietSummary({ analysis, notes }: Material): Block[] {
  const { verdict, doubts, warnings, clock, workers } = analysis;
  if (verdict === 'inconclusive') {
    const why = doubts.map(({ reason }) => reason).join(' ');
    const steps = [...new Set(doubts.map(({ next }) => next))].filter(Boolean);
    return [...opinions(notes.conclusions, why), paragraph(strong(why), ...steps.map((step) => ` ${step}`))];
  }
  const finding =
    warnings.length > 0 ? `No incident, ${plural(warnings.length, 'warning')}.` : 'No incident and no warning.';
  const seconds = secondsBetween(clock.start, clock.end) ?? 0;
  const covers =
    clock.start && seconds >= 1
      ? `covers ${formatDuration(seconds)}, starting on ${dayOf(clock.start, analysis)}, and `
      : '';
  const stopped = workers.filter(({ health }) => health === 'stopped');
  const sentences = [
    `The log ${covers}shows no incident.`,
    describeRequests(analysis),
    ...describeRestarts(analysis),
    describeWarnings(analysis),
    ...(stopped.length > 0 ? [`By its end, ${names(stopped)} had been stopped.`] : []),
  ];
  return [...opinions(notes.conclusions, finding), { ...paragraph(sentences.join(' ')), lead: true }];
}

function highest(
  workers: readonly WorkerSummary[],
  key: 'peakBacklogSeconds' | 'peakKvUsage',
  describe: (value: number) => string,
): Text | undefined {
  const [top] = workers
    .flatMap(({ name, schedulers, [key]: peak }) => (peak ? { name, schedulers, ...peak } : []))
    .sort((a, b) => b.value - a.value);
  return top && claim(`${describe(top.value)} on ${top.schedulers > 1 ? 'one rank of ' : ''}${top.name}`, top.evidence);
}

function missingPeer({ workers }: Analysis): string | undefined {
  const has = (role: WorkerSummary['role']): boolean => workers.some((worker) => worker.role === role);
  const missing = (['prefill', 'decode', 'router'] as const).filter((role) => !has(role));
  return (has('prefill') || has('decode')) && missing.length > 0
    ? `the input has no ${missing.join(' or ')} log, so failures seen only there are not counted.`
    : undefined;
}

function checksOf(analysis: Analysis): Check[] {
  const { totals, workers, clock, hasKernelLog, notes } = analysis;
  const servers = workers.filter(({ role }) => role !== 'router');
  const lacking = (has: (worker: WorkerSummary) => unknown, what: string, among = servers): string | undefined => {
    const without = among.filter((worker) => !has(worker));
    return without.length > 0 ? `the log of ${names(without)} has no ${what}.` : undefined;
  };
  const restarts = workers.reduce((sum, worker) => sum + worker.restarts, 0);
  const skipped = skippedLines(analysis);
  const configured = servers.filter(({ config }) => config);
  return [
    totals.lines === 0
      ? { subject: 'Crashes and failed starts', gap: 'the metrics show no restart, and only a log shows more.' }
      : {
          subject: 'Crashes and failed starts',
          found: `none in ${plural(totals.lines, 'line')}${restarts > 0 ? `, which show ${plural(restarts, 'restart')}` : ''}.`,
        },
    totals.requests > 0
      ? {
          subject: 'Failed requests',
          found: `${formatNumber(totals.failedRequests)}, beside ${plural(totals.requests, 'request')} with an access line.`,
        }
      : { subject: 'Failed requests', gap: 'the log has no access lines.' },
    {
      subject: 'Backlog',
      found: highest(servers, 'peakBacklogSeconds', (seconds) => `at most ${formatNumber(seconds)} s of work waiting`),
      gap: lacking(
        ({ peakBacklogSeconds }) => peakBacklogSeconds,
        'prefill batch line that shows its speed',
        servers.filter(({ role }) => role !== 'decode'),
      ),
    },
    {
      subject: 'KV pool',
      found: highest(servers, 'peakKvUsage', (usage) => `usage of at most ${usage.toFixed(2)}`),
      gap: lacking(({ peakKvUsage }) => peakKvUsage, 'batch line with its usage'),
    },
    {
      subject: 'Start-up flags',
      found: configured.length > 0 ? `those of ${names(configured)}, for known pitfalls.` : undefined,
      gap: lacking(({ config }) => config, 'server_args line. Pass it from its start'),
    },
    hasKernelLog
      ? { subject: 'Host memory and GPU hardware', found: "the kernel's lines show no harm to a server." }
      : {
          subject: 'Host memory and GPU hardware',
          gap: 'the input has no kernel lines. Add the output of journalctl -k.',
        },
    {
      subject: 'Stretches that were not fetched',
      gap:
        skipped > 0
          ? `${plural(skipped, 'line')} were only searched for known trouble, and are in no figure above. Add --store-all to read them.`
          : undefined,
    },
    { subject: 'Stalls', gap: clock.start ? undefined : 'the log has no clock.' },
    { subject: 'The rest of the deployment', gap: missingPeer(analysis) },
    {
      subject: 'Parts of the input',
      gap: notes.length > 0 ? `see the ${plural(notes.length, 'remark')} under Inputs, in the appendix.` : undefined,
    },
    workers.some(({ metrics }) => metrics?.latency)
      ? { subject: 'The quality of answers', gap: 'only callers can judge that.' }
      : { subject: 'Latency and the quality of answers', gap: 'only callers can measure these.' },
  ];
}

export function checkSections(analysis: Analysis): Section[] {
  const checks = checksOf(analysis);
  const items = (key: 'found' | 'gap'): Block[] =>
    list(checks.flatMap(({ subject, [key]: text }) => (text ? [[strong(`${subject}:`), ' ', ...[text].flat()]] : [])));
  return [
    ...optionalSection('What was checked', items('found')),
    ...optionalSection('What could not be checked', items('gap')),
  ];
}
