import { readSources, type ReadOptions } from '../input/read-sources.js';
import { findSources, type Unreadable } from '../sources/find.js';
import { unitSources } from '../sources/journalctl.js';
import { streamSource, type Source } from '../sources/source.js';
import type { StoreOptions } from '../opensearch/read.js';
import type { PrometheusOptions } from '../prometheus/api.js';
import type { SourceSummary } from '../model/analysis.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { UsageError } from '../util/errors.js';
import { parseZone, zoneOffset } from '../time/zone.js';
import { Session } from './session.js';

/** A path to a file or folder, `-` for standard input, or a stream of bytes or text with the name to cite it by. */
export type Input =
  string | { name: string; stream: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string> };

export interface AnalyseOptions {
  /** systemd units or patterns to read by running journalctl. */
  units?: readonly string[];
  /** A label selector for pods to read by running kubectl, and their namespace. */
  selector?: string;
  namespace?: string;
  /** An OpenSearch index to search. It needs `since`. */
  store?: StoreOptions;
  /** Adds the servers' metrics for the time that the logs cover. With `since`, it needs no log. */
  prometheus?: PrometheusOptions;
  /** In journalctl's spellings. */
  since?: string;
  until?: string;
  /** The zone of stamps that have none: an IANA name or an offset. */
  tz?: string;
  /** Paths of YAML files with your own rules. */
  rules?: readonly string[];
  /** Your target for a first token. A backlog beyond it is a warning, and limits are sized for it. */
  waitSeconds?: number;
  hostMemoryGb?: number;
  numaMemoryGb?: number;
  /** What relative times count from, in milliseconds since 1970. Defaults to the wall clock. */
  now?: number;
  /** Ends the reading early. The result covers what was read. */
  signal?: AbortSignal;
}

/** The engine links nothing to a cause that is further back. */
const JOURNAL_MARGIN = 1_800_000;

function checkSelection({ selector, namespace }: AnalyseOptions): void {
  if (selector?.trim() === '') throw new UsageError('The selector is empty. Give labels, as in -l app=sglang.');
  if (namespace !== undefined && selector === undefined)
    throw new UsageError('-n only says where to look. Add the labels of the pods, as in -l app=sglang.');
}

function dateIn(zone: string, time: number): string {
  return new Date(time + zoneOffset(zone, time)).toISOString().slice(0, 10);
}

export async function openSession(options: AnalyseOptions): Promise<Session> {
  checkSelection(options);
  const { tz, waitSeconds, hostMemoryGb, numaMemoryGb } = options;
  const zone = tz === undefined ? undefined : parseZone(tz);
  const wallClock = (): { now: number; zone: string } => ({
    now: options.now ?? Date.now(),
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  // journalctl's users expect the machine's zone.
  const isJournal = Boolean(options.units?.length) && !options.selector && !options.store;
  const windowZone = zone ?? (isJournal && (options.since ?? options.until) ? wallClock().zone : undefined);
  // The logs of pods and units begin on different days, so for them a bare time of day is today's.
  const [since, until] = [options.since, options.until].map((time) =>
    (options.selector || isJournal) && time && /^\d\d?:\d\d/.test(time)
      ? `${dateIn(windowZone ?? 'UTC', wallClock().now)} ${time}`
      : time,
  );
  // Loaded on demand: zod and the YAML parser each cost more than a small diagnosis.
  const window =
    since === undefined && until === undefined
      ? undefined
      : new (await import('../input/time/window.js')).TimeWindow(since, until, windowZone, wallClock);
  const rules = options.rules?.length
    ? await (await import('./rule-files.js')).loadRules(options.rules)
    : BUILT_IN_RULES;
  return new Session({ rules, zone, window, waitSeconds, hostMemoryGb, numaMemoryGb });
}

/** journalctl's own flags for the window, with enough around it to show what led up to it and what came of it. */
export function windowArguments({ since, until }: AnalyseOptions, { settings: { window } }: Session): string[] {
  const span = window?.span();
  const instant = (time = NaN): string | undefined =>
    Number.isFinite(time) ? `@${Math.max(Math.floor(time / 1000), 0)}` : undefined;
  const from = instant(span && span.from - JOURNAL_MARGIN) ?? since;
  const to = instant(span && span.to + JOURNAL_MARGIN) ?? until;
  return [...(from === undefined ? [] : [`--since=${from}`]), ...(to === undefined ? [] : [`--until=${to}`])];
}

export async function resolveInputs(
  inputs: readonly Input[],
  options: AnalyseOptions,
  session: Session,
): Promise<{ sources: Source[]; unreadable: Unreadable[] }> {
  const { sources, unreadable } = await findSources(inputs.filter((input) => typeof input === 'string'));
  const streams = inputs.flatMap((input) =>
    typeof input === 'string' ? [] : [streamSource(input.name, input.stream)],
  );
  const units = options.units?.length ? unitSources(options.units, windowArguments(options, session)) : [];
  const { selector, namespace, signal } = options;
  const since = session.settings.window?.span().from;
  const pods = selector
    ? await (
        await import('../kubernetes/kubectl/gather.js')
      ).gatherPods({ selector, namespace, since, signal }, session.notes)
    : { sources: [], unreadable: [] };
  return {
    sources: [...sources, ...streams, ...units, ...pods.sources],
    unreadable: [...unreadable, ...pods.unreadable],
  };
}

/** Reads the inputs into the session. One that cannot be read is reported, and does not stop the others. */
export async function readInputs(
  inputs: readonly Input[],
  options: AnalyseOptions & ReadOptions,
  session: Session,
): Promise<SourceSummary[]> {
  const { prometheus, now, signal } = options;
  const readMetrics = prometheus && (await import('./metrics-read.js')).metricsReader(prometheus, now, signal);
  const { sources, unreadable } = await resolveInputs(inputs, options, session);
  // Where only the metrics are asked for, as from cron, standard input is empty and is no log.
  const read = (await readSources(sources, session, options)).filter(
    ({ name, lines, error }) => !(prometheus && name === '-' && lines === 0 && error === null),
  );
  for (const input of inputs) session.silentSources.named.add(typeof input === 'string' ? input : input.name);
  if (options.store) read.push(await (await import('./store-search.js')).searchStore(options.store, session, options));
  if (readMetrics) read.push(await readMetrics(session));
  if (signal?.aborted)
    session.notes.add('interrupted', () => 'The reading was interrupted before the end of the input.', {
      unread: true,
    });
  return [...read, ...unreadable.map(({ name, error }) => ({ name, lines: 0, formats: [], error }))];
}
