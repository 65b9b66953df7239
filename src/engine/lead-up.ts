// What the struck worker was doing just before the cause. It is context, and no part of the diagnosis.
import type { Incident } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import type { Problem } from '../model/finding.js';
import { LIMITS } from '../model/limits.js';
import type { Run, Worker } from '../model/observed.js';
import { parseBatch } from '../parse/batch.js';
import { FULL_POOL } from '../replay/bottleneck.js';
import { matchesOf } from '../rules/findings/findings.js';
import { formatNumber } from '../text/wording.js';
import { changedFlags, describeChange } from '../track/history/config.js';
import { cameUp, lastGoodRun, quoteSettings } from '../track/history/history.js';
import { sentence, toEvidence } from './evidence.js';

type Item = Incident['leadUp'][number];
type Draft = Pick<Item, 'kind' | 'note'> & { logLine: LogLine };

/** Below its floor a figure is small for any server, however it compares with its neighbours. */
const FIGURES = [
  { field: 'newTokens', name: 'new tokens', floor: 1024 },
  { field: 'newSequences', name: 'new requests', floor: 8 },
  { field: 'running', name: 'running', floor: 8 },
  { field: 'queue', name: 'queued', floor: 8 },
] as const;

/** A figure stands out at twice that of every other batch shown. It takes two others to say what is usual. */
function unusual(batch: Batch, all: readonly Batch[]): string[] {
  const others = all.filter((other) => other !== batch && other.phase === batch.phase);
  const outliers = FIGURES.flatMap(({ field, name, floor }) => {
    const next = Math.max(...others.map((other) => other[field]));
    return others.length >= 2 && batch[field] >= Math.max(floor, 2 * next)
      ? `${formatNumber(batch[field])} ${name} (the others: at most ${formatNumber(next)})`
      : [];
  });
  const filled = batch === all.find(({ kvUsage }) => kvUsage >= FULL_POOL);
  return filled ? [...outliers, `KV usage ${batch.kvUsage.toFixed(2)}`] : outliers;
}

function markBatches(logLines: readonly LogLine[]): Draft[] {
  const batches = logLines.map(({ text }) => parseBatch(text)).map((each) => (each === 'unparsed' ? null : each));
  const parsed = batches.filter((batch) => batch !== null);
  return logLines.map((logLine, index) => {
    const batch = batches[index];
    return { kind: 'batch', logLine, note: (batch && unusual(batch, parsed).join(', ')) || null };
  });
}

/** Of a start that failed, the changed flags are a step of the chain. */
function flagChanges(worker: Worker, run: Run): Draft[] {
  const before = cameUp(run) ? lastGoodRun(worker, run)?.config : undefined;
  const changes = before && run.config ? changedFlags(before, run.config) : [];
  if (changes.length === 0) return [];
  const note = sentence(`started with changed flags: ${changes.map(describeChange).join(', ')}`);
  const keys = changes.map(({ key }) => key);
  return quoteSettings(run, keys).map((logLine) => ({ kind: 'flags', logLine, note }));
}

export function leadUp({ root, findings, worker }: Problem): Item[] {
  const own = findings.filter((finding) => finding.worker === worker);
  const first = own.includes(root) ? root : own[0];
  if (!first) return [];
  const { run, episode } = first;
  const cause = episode?.rises[0]?.reading.logLine ?? root.logLines[0];
  const until = cause ? timeOf(cause) : root.begin;
  const isBefore = (logLine: LogLine): boolean =>
    cause?.source === logLine.source && cause.clock === logLine.clock
      ? logLine.order <= cause.order && timeOf(logLine) <= until
      : timeOf(logLine) <= until;
  // A batch that was worked out from the metrics was never printed.
  const isShown = (each: LogLine | null | undefined): each is LogLine => !!each && !each.query && isBefore(each);
  const latest = (most: number, ...logLines: (LogLine | null | undefined)[]): LogLine[] =>
    [...new Map(logLines.filter(isShown).map((each) => [each.order, each])).values()]
      .sort((a, b) => a.order - b.order)
      .slice(-most);

  const contexts = matchesOf(own.filter((finding) => finding.run === run)).map(({ errorContext }) => errorContext);
  const batches = latest(
    LIMITS.lastBatches,
    ...contexts.flatMap((context) => context.batches),
    ...(run === worker.runs.at(-1) ? worker.lastBatches() : []),
    episode?.before,
    episode?.queueBegan?.logLine,
    run.cutOff?.last,
  );
  const replies = latest(LIMITS.lastReplies, ...contexts.flatMap((context) => context.replies), run.lastReply);
  const drafts: Draft[] = [
    ...flagChanges(worker, run),
    ...latest(1, ...(run.weightUpdates ?? [])).map((logLine): Draft => ({
      kind: 'weights',
      logLine,
      note: 'a call to update the weights',
    })),
    ...markBatches(batches),
    ...replies.map((logLine): Draft => ({ kind: 'request', logLine, note: null })),
  ];
  return drafts
    .sort((a, b) => timeOf(a.logLine) - timeOf(b.logLine) || a.logLine.order - b.logLine.order)
    .map(({ kind, note, logLine }) => ({ kind, note, evidence: toEvidence(logLine) }));
}
