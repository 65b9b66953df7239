import { openSession, resolveInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { Session } from '../../session/session.js';
import { readSources, type ReadOptions } from '../../input/read-sources.js';
import type { Source } from '../../sources/source.js';
import type { SourceSummary } from '../../model/analysis.js';
import type { Entry } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Episode, Gauges, Worker } from '../../model/observed.js';
import { batchFields, fieldFor } from '../../parse/batch.js';
import { beforePrompt, safeText } from '../../privacy/safe-text.js';
import { BACKLOG } from '../../track/load/backlog.js';
import { groupBy } from '../../util/group-by.js';
import type { BatchRow, Figure } from './batch-row.js';
import { Naming, type Foresight } from './naming.js';

/** Fields that no rule needs, and so no Batch holds. */
const MORE_FIGURES = new Map<string, Figure>([
  ['#retracted-req', 'retracted_queue'],
  ['accept len', 'accept_length'],
  ['accept rate', 'accept_rate'],
]);
/** SGLang's keys are a few plain words. Anything else is another writer's text that ran into the line. */
const PLAIN_KEY = /^[#a-z][\w #()/.-]{0,50}$/i;

function fieldsOf(
  message: string,
  batch: Batch,
  backlogSeconds: number,
  msPerToken: number,
): Pick<BatchRow, 'figures' | 'other'> {
  const figures = {
    batches: 1,
    new_sequences: batch.newSequences,
    new_tokens: batch.newTokens,
    cached_tokens: batch.cachedTokens,
    running: batch.running,
    queue: batch.queue,
    pending_tokens: batch.pendingTokens,
    backlog_seconds: Math.round(backlogSeconds * 100) / 100,
    handshake_queue: batch.handshakeQueue,
    transfer_queue: batch.transferQueue,
    retracted_queue: NaN,
    used_tokens: batch.usedTokens,
    kv_usage: batch.kvUsage,
    preallocated_usage: batch.preallocatedUsage,
    throughput: batch.throughput,
    accept_length: NaN,
    accept_rate: NaN,
    ms_per_token: Math.round(msPerToken * 100) / 100,
  };
  const other: BatchRow['other'] = {};
  for (const [key, value] of batchFields(beforePrompt(message))?.fields ?? []) {
    const figure = MORE_FIGURES.get(key);
    if (figure) figures[figure] = Number(value);
    else if (!fieldFor(key) && PLAIN_KEY.test(key) && safeText(`${key}: ${value}`).endsWith(value)) other[key] = value;
  }
  return { figures, other };
}

async function firstPass(sources: readonly Source[], session: Session, options: ReadOptions): Promise<Foresight> {
  const workers = new Set<Worker>();
  session.tracker.listen(({ outside }, { kind }, placement) => {
    if (placement && kind === 'batch' && !outside) workers.add(placement.worker);
  });
  await readSources(sources, session, options);
  session.clocks.align(session.tracker.traffic);
  const corrected = session.tracker.observed().episodes.filter(({ correction }) => correction !== undefined);
  return {
    names: [...workers].map(({ name }) => name),
    clocks: session.clocks,
    corrected: groupBy(corrected, ({ worker }) => worker.name),
  };
}

/** The line's estimate, held to the drain that followed as the diagnosis holds it. */
function backlogOf({ rank, order }: Entry, batch: Batch, gauges: Gauges, corrected: readonly Episode[] = []): number {
  if (!(BACKLOG.measure(batch, gauges, null) > 0)) return gauges.backlogSeconds;
  const episode = corrected.find(
    (each) =>
      each.rank === rank && order >= (each.rises[0] ?? each.peak).reading.logLine.order && order <= each.last.order,
  );
  return gauges.backlogSeconds * (episode?.correction ?? 1);
}

/** Calls `onRow` for each batch line. Files are read twice, so that names, times and backlogs are those of the diagnosis. */
export async function readBatchRows(
  inputs: readonly Input[],
  options: AnalyseOptions & ReadOptions,
  onRow: (row: BatchRow) => void,
): Promise<SourceSummary[]> {
  const session = await openSession(options);
  const { sources, unreadable } = await resolveInputs(inputs, options, session);
  const rereadable = sources.every(({ reopens }) => reopens);
  const foresight = rereadable ? await firstPass(sources, new Session(session.settings), options) : null;
  const naming = new Naming(session, foresight);
  session.tracker.listen((entry, event, placement) => {
    if (!placement || event.kind !== 'batch' || entry.outside) return;
    const { worker, gauges } = placement;
    const name = naming.nameOf(worker);
    const backlog =
      gauges && worker.stats.prefillBatches > 0 ? backlogOf(entry, event, gauges, foresight?.corrected.get(name)) : NaN;
    onRow({
      time: naming.timeOf(entry),
      worker: session.mask.release(name),
      rank: entry.rank,
      phase: event.phase,
      ...fieldsOf(entry.message, event, backlog, gauges ? (1000 * gauges.runningSeconds) / gauges.timedTokens : NaN),
      timedTokens: gauges?.timedTokens ?? 0,
      source: entry.source,
      line: entry.line,
      repeated: gauges === null,
    });
  });
  return [
    ...(await readSources(sources, session, options)),
    ...unreadable.map((source) => ({ ...source, lines: 0, formats: [] })),
  ];
}
