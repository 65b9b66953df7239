import { openSession, resolveInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { readSources, type ReadOptions } from '../../input/read-sources.js';
import type { Analysis } from '../../model/analysis.js';
import { isoTime } from '../../time/zone.js';
import { findRequests, joinIds, MAX_CANDIDATES, type RequestHit } from './find-request.js';
import { RequestIndex } from './request-index.js';
import type { Candidate, Trace, TraceResult, TraceStep } from './result.js';
import { stepsOf } from './steps.js';

function incidentDuring(steps: readonly TraceStep[], { incidents }: Analysis): Trace['incident'] {
  const incident = incidents.find(({ start, end, impact }) =>
    steps.some(
      ({ time, worker }) =>
        time && start && end && start <= time && time <= end && impact.workers.some(({ name }) => name === worker),
    ),
  );
  return incident
    ? { rootCause: incident.rootCause, state: incident.state, start: incident.start, end: incident.end }
    : null;
}

function traceOf(index: RequestIndex, id: string, analysis: Analysis): Trace {
  const { steps, omittedLines } = stepsOf(index, joinIds(index.mentions, id));
  const rids = new Map(steps.filter(({ rid }) => rid).map(({ rid, worker }) => [`${rid} ${worker}`, { rid, worker }]));
  return {
    rooms: [...new Set(steps.map(({ room }) => room).filter(Boolean))],
    rids: [...rids.values()],
    steps,
    omittedLines,
    incident: incidentDuring(steps, analysis),
  };
}

function candidateOf(index: RequestIndex, { id, first: { at, room, summary } }: RequestHit): Candidate {
  return {
    id,
    kind: id === room ? 'room' : 'rid',
    time: isoTime(index.timeAt(at)),
    worker: index.writerAt(at).name,
    summary,
  };
}

/** Reads the inputs, and asks their index one question. */
export async function withIndex<Result>(
  inputs: readonly Input[],
  options: AnalyseOptions & ReadOptions,
  ask: (index: RequestIndex, analysis: Analysis) => Result,
): Promise<Result> {
  const session = await openSession(options);
  const { sources, unreadable } = await resolveInputs(inputs, options, session);
  const index = new RequestIndex(session.settings);
  try {
    const failed = unreadable.map((source) => ({ ...source, lines: 0, formats: [] }));
    const analysis = index.analysis([...(await readSources(sources, index, options)), ...failed], { series: false });
    return ask(index, analysis);
  } finally {
    index.close();
  }
}

/** Finds one request by one of its ids, or by the start of one. */
export async function trace(
  prefix: string,
  inputs: readonly Input[],
  options: AnalyseOptions & ReadOptions,
): Promise<TraceResult> {
  return withIndex(inputs, options, (index, analysis): TraceResult => {
    const matches = findRequests(index.mentions, prefix);
    const [match] = matches;
    if (!match) return { outcome: 'unknown', analysis, mentions: index.mentions.length };
    if (matches.length === 1)
      return { outcome: 'found', analysis, trace: index.mask.release(traceOf(index, match.id, analysis)) };
    const candidates = matches.slice(0, MAX_CANDIDATES).map((each) => index.mask.release(candidateOf(index, each)));
    return { outcome: 'ambiguous', analysis, candidates, more: matches.length > MAX_CANDIDATES };
  });
}
