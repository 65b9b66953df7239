// Turns the workers' series into the lines of each chart, bounded however many workers there are.
import type { WorkerSummary } from '../../../model/analysis.js';
import { formatDuration, plural } from '../../../text/wording.js';

type ChartSeries = NonNullable<WorkerSummary['series']>;
type Column = Exclude<keyof ChartSeries, 'stepSeconds' | 'time'>;
type Point = [time: number, value: number];

export const NAMED_WORKERS = 6;
const MOST_POINTS = 720;
const MOST_BARS = 150;
/** A server at light load logs a batch every few seconds. A longer silence is a gap. */
const SHORTEST_GAP = 30;

interface ChartKind {
  title: string;
  unit: string;
  /** The first column is drawn solid, and any others dashed. */
  columns: readonly (readonly [Column, name?: string])[];
  share?: boolean;
  /** How data-parallel ranks make up the worker's figure. */
  ranks: 'sum' | 'highest' | 'together';
}

const CHART_KINDS: readonly ChartKind[] = [
  { title: 'Backlog', unit: 'seconds of work waiting', columns: [['backlogSeconds']], ranks: 'highest' },
  {
    title: 'Queue depths',
    unit: 'requests',
    columns: [
      ['queue', 'waiting'],
      ['handshakeQueue', 'handshake'],
      ['transferQueue', 'transfer'],
    ],
    ranks: 'sum',
  },
  { title: 'Prefill throughput', unit: 'tokens/s', columns: [['prefillThroughput']], ranks: 'sum' },
  { title: 'Decode throughput', unit: 'tokens/s', columns: [['decodeThroughput']], ranks: 'sum' },
  { title: 'Time per output token', unit: 'ms, stalls included', columns: [['msPerToken']], ranks: 'together' },
  { title: 'KV usage', unit: 'share of the pool', columns: [['kvUsage']], share: true, ranks: 'highest' },
  {
    title: 'Prefix-cache hits',
    unit: 'share of prompt tokens',
    columns: [['cacheHitShare']],
    share: true,
    ranks: 'together',
  },
];

const PEAKS: Partial<Record<Column, 'peakBacklogSeconds' | 'peakQueue' | 'peakKvUsage'>> = {
  backlogSeconds: 'peakBacklogSeconds',
  queue: 'peakQueue',
  kvUsage: 'peakKvUsage',
};

export interface ChartLine {
  worker: string;
  /** Which of the chart's figures this is, when it has several. */
  figure?: string;
  /** A worker keeps its colour on every chart. -1 is for the rest, taken together. */
  colour: number;
  dash: number;
  /** Seconds after the origin. */
  time: number[];
  /** Null breaks the line. */
  values: (number | null)[];
  /** The seconds that a point covers. */
  step: number;
  /** The time of the one point that stands at its line's own time, whatever the step. */
  exact?: number;
}

export interface Chart {
  title: string;
  unit: string;
  share?: boolean;
  barSeconds?: number;
  lines: ChartLine[];
}

interface ChartGroup {
  label: string;
  colour: number;
  workers: readonly WorkerSummary[];
  step: number;
}

function bucketed(points: readonly Point[], step: number, merge: (a: number, b: number) => number): Point[] {
  const buckets = new Map<number, number>();
  for (const [time, value] of points) {
    const start = Math.floor(time / step) * step;
    buckets.set(start, merge(buckets.get(start) ?? 0, value));
  }
  return [...buckets].sort(([a], [b]) => a - b);
}

function pointsOf({ series }: WorkerSummary, column: Column): Point[] {
  return (
    series?.[column]?.flatMap((value, index): Point[] =>
      value === null ? [] : [[series.time[index] as number, value]],
    ) ?? []
  );
}

/** Steps are powers of two, as the workers' own are, so that a coarser one holds a whole number of them. */
function commonStep(workers: readonly WorkerSummary[], least: number): number {
  return Math.max(
    2 ** Math.ceil(Math.log2(Math.max(least, 1))),
    ...workers.map(({ series }) => series?.stepSeconds ?? 1),
  );
}

function groupsOf(workers: readonly WorkerSummary[], span: number): ChartGroup[] {
  const rest = workers.slice(NAMED_WORKERS);
  const label = `highest of ${plural(rest.length, 'other worker')}`;
  return [
    ...workers
      .slice(0, NAMED_WORKERS)
      // A router has only failures to draw, so the servers get the colours that differ most.
      .sort((a, b) => Number(a.role === 'router') - Number(b.role === 'router'))
      .map((worker, colour) => ({ label: worker.name, colour, workers: [worker], step: commonStep([worker], 1) })),
    ...(rest.length > 0 ? [{ label, colour: -1, workers: rest, step: commonStep(rest, span / MOST_POINTS) }] : []),
  ];
}

/** The time of the line behind a group's peak, which the text of the report gives too. */
function peakTime(points: readonly Point[], { workers, step }: ChartGroup, column: Column): number | undefined {
  const key = PEAKS[column];
  const highest = points.reduce((most, [, value]) => Math.max(most, value), 0);
  return workers
    .flatMap((worker) =>
      key && worker[key]?.value === highest ? Date.parse(worker[key].evidence.time ?? '') / 1000 : [],
    )
    .find((at) => points.some(([time, value]) => value === highest && at >= time && at < time + step));
}

function lineOf(
  points: readonly Point[],
  group: ChartGroup,
  column: Column,
  origin: number,
): Omit<ChartLine, 'worker' | 'colour' | 'dash'> {
  const { workers, step } = group;
  const exact = peakTime(points, group, column);
  const interruptions = (workers.length === 1 ? (workers[0]?.healthChanges ?? []) : []).flatMap(({ time, health }) =>
    time && health !== 'serving' && health !== 'saturated' ? Date.parse(time) / 1000 : [],
  );
  const placed = (time: number): number => (exact !== undefined && exact >= time && exact < time + step ? exact : time);
  const line: Pick<ChartLine, 'time' | 'values'> = { time: [], values: [] };
  points.forEach(([time, value], index) => {
    const [previous = time] = points[index - 1] ?? [];
    if (time - previous > Math.max(SHORTEST_GAP, step) || interruptions.some((at) => at >= previous && at < time)) {
      line.time.push((placed(previous) + time) / 2 - origin);
      line.values.push(null);
    }
    line.time.push(placed(time) - origin);
    line.values.push(value);
  });
  return { ...line, step, exact: exact === undefined ? undefined : exact - origin };
}

/** Says whether a figure is the worker's total or one rank's. */
function labelOf({ label, workers }: ChartGroup, ranks: ChartKind['ranks']): string {
  const schedulers = workers.length === 1 ? (workers[0]?.schedulers ?? 1) : 1;
  return schedulers > 1 && ranks !== 'together' ? `${label} (${ranks} of ${schedulers} DP ranks)` : label;
}

/** The router and a server both log one failure, so workers are never added together. */
function failureChart(groups: readonly ChartGroup[], origin: number, span: number): Chart {
  const failing = groups.flatMap(({ workers }) => workers).filter((worker) => pointsOf(worker, 'failures').length > 0);
  const step = commonStep(failing, span / MOST_BARS);
  const lines = groups.flatMap(({ label, colour, workers }) => {
    const sums = workers.flatMap((worker) => bucketed(pointsOf(worker, 'failures'), step, (a, b) => a + b));
    const bars = bucketed(sums, step, Math.max);
    const [time, values] = [bars.map(([start]) => start - origin), bars.map(([, count]) => count)];
    return bars.length > 0 ? [{ worker: label, colour, dash: 0, time, values, step }] : [];
  });
  return {
    title: 'Failures',
    unit: `error replies and failed transfers in each ${formatDuration(step).replace(' ', '\u00a0')}`,
    barSeconds: step,
    lines,
  };
}

/** `workers` are in order of interest. Charts for which the log has no figure are left out. */
export function chartsOf(workers: readonly WorkerSummary[], origin: number, span: number): Chart[] {
  const groups = groupsOf(
    workers.filter(({ series }) => series?.time.length),
    span,
  );
  const charts = CHART_KINDS.map(({ columns, ranks, ...kind }) => ({
    ...kind,
    lines: groups.flatMap((group) =>
      columns.flatMap(([column, name], dash) => {
        const points = bucketed(
          group.workers.flatMap((worker) => pointsOf(worker, column)),
          group.step,
          Math.max,
        );
        const worthDrawing = points.some(([, value]) => dash === 0 || value > 0);
        return worthDrawing
          ? [
              {
                worker: labelOf(group, ranks),
                figure: name,
                colour: group.colour,
                dash,
                ...lineOf(points, group, column, origin),
              },
            ]
          : [];
      }),
    ),
  }));
  return [...charts, failureChart(groups, origin, span)].filter(({ lines }) => lines.length > 0);
}
