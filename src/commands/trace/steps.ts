import { compareNames } from '../../text/wording.js';
import { isoTime } from '../../time/zone.js';
import type { LoadAtRequest, IndexedMention, RequestPlace, RequestIndex } from './request-index.js';
import type { BacklogThen, TraceStep } from './result.js';

const MAX_STEPS = 100;
/** Ranks report one event within this long of each other. */
const SAME_EVENT = 10_000;
/** An older batch line says nothing about the moment. */
const STALE_LOAD = 300_000;

interface Folded {
  first: IndexedMention;
  time: number;
  ranks: Set<string>;
  lines: number;
  /** The last load before it, for each writer and rank. */
  loads: Map<string, { load: LoadAtRequest; time: number }>;
}

function foldRanks(index: RequestIndex, ids: ReadonlySet<string>): { folded: Folded[]; omittedLines: number } {
  const folded: Folded[] = [];
  let omittedLines = 0;
  const wording = ({ kind, summary }: IndexedMention): string => `${kind} ${summary.replace(/\d+/g, '0')}`;
  for (const mention of index.mentions) {
    if (!ids.has(mention.rid) && !ids.has(mention.room)) continue;
    const time = index.timeAt(mention.at);
    let step = folded.find(
      ({ first, time: began }) =>
        first.at.writer === mention.at.writer &&
        first.room === mention.room &&
        Math.abs(time - began) <= SAME_EVENT &&
        wording(first) === wording(mention),
    );
    if (!step && folded.length < MAX_STEPS)
      folded.push((step = { first: mention, time, ranks: new Set(), lines: 0, loads: new Map() }));
    if (step) step.lines++;
    else omittedLines++;
    if (mention.at.rank) step?.ranks.add(mention.at.rank);
  }
  return { folded: folded.sort((a, b) => a.time - b.time), omittedLines };
}

/** A request on a decode server is waiting for prefill, so prefill's backlog is part of its problem. */
function bearsOn(index: RequestIndex, load: RequestPlace, step: RequestPlace): boolean {
  return (
    load.writer === step.writer || (index.writerAt(load).role === 'prefill' && index.writerAt(step).role === 'decode')
  );
}

function attachLoads(index: RequestIndex, steps: readonly Folded[]): void {
  for (const load of index.loads) {
    const { at } = load;
    const time = index.timeAt(at);
    for (const { first, time: stepTime, loads } of steps) {
      const later = time > stepTime || (time === stepTime && at.source === first.at.source && at.line > first.at.line);
      if (later || stepTime - time > STALE_LOAD || !bearsOn(index, at, first.at)) continue;
      const key = `${at.writer} ${at.rank}`;
      if (time >= (loads.get(key)?.time ?? -Infinity)) loads.set(key, { load, time });
    }
  }
}

/** For each worker, the request's own scheduler where the rank shows it, and else the most loaded. */
function backlogAt(index: RequestIndex, { first, ranks, loads }: Folded): BacklogThen[] {
  const isOwn = ({ at }: LoadAtRequest): number => Number(at.writer === first.at.writer && ranks.has(at.rank));
  const ranked = [...loads.values()].sort(
    ({ load: a }, { load: b }) =>
      isOwn(b) - isOwn(a) || (b.figures[2] ?? 0) - (a.figures[2] ?? 0) || (b.figures[0] ?? 0) - (a.figures[0] ?? 0),
  );
  const own = ranked.find(({ load }) => load.at.writer === first.at.writer);
  const prefill = ranked.find(({ load }) => load.at.writer !== first.at.writer);
  return [prefill ?? [], own ?? []].flat().map(({ load: { at, figures }, time }) => {
    const [queue, pendingTokens, backlogSeconds, handshakeQueue, transferQueue] = figures;
    const { source, line } = at;
    const worker = index.writerAt(at).name;
    return {
      worker,
      time: isoTime(time),
      queue,
      pendingTokens,
      backlogSeconds,
      handshakeQueue,
      transferQueue,
      source,
      line,
    };
  });
}

/** The life of the request with these ids, in order of time. */
export function stepsOf(index: RequestIndex, ids: ReadonlySet<string>): { steps: TraceStep[]; omittedLines: number } {
  const { folded, omittedLines } = foldRanks(index, ids);
  attachLoads(index, folded);
  const steps = folded.map((step) => {
    const { at, ...mention } = step.first;
    return {
      time: isoTime(step.time),
      worker: index.writerAt(at).name,
      ...mention,
      ranks: [...step.ranks].sort(compareNames),
      lines: step.lines,
      source: at.source,
      line: at.line,
      backlog: backlogAt(index, step),
    };
  });
  return { steps, omittedLines };
}
