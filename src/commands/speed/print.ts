import type { Analysis } from '../../model/analysis.js';
import { describeQuantiles, LATENCIES } from '../../print/measured.js';
import { citation, secondsBetween, shortTime, zoneName } from '../../print/phrases.js';
import { printable } from '../../privacy/safe-text.js';
import { Screen, type TerminalOptions } from '../../text/screen.js';
import { clip, formatDuration, formatNumber, listed, plural } from '../../text/wording.js';
import type { Speed } from './schema.js';

type Comparison = NonNullable<Speed['comparison']>;

const LIMITS: Record<Speed['limit'], string> = {
  prefill: 'Prefill: prompts came faster than they were computed.',
  decode: 'Decode: requests came faster than it finished them, and each step slowed.',
  slots: 'Slots: requests waited while every request slot was taken.',
  'kv-pool': 'KV pool: requests waited for room in it.',
  none: 'None: no queue lasted, and decode kept up.',
  unknown: 'Unknown: the lines do not show what ran out.',
};
const AWAITED: Record<string, string> = { prefill: 'prefill', decode: 'decode', slots: 'a slot', 'kv-pool': 'KV room' };
const BEGINS = { start: '', pause: '', restart: 'restarted', slower: 'slowed', faster: 'sped up' };
/** What fits one screen. The JSON has the rest. */
const MOST = { parts: 6, workers: 2, changes: 5 };
const ROW_LABEL = 22;
const CELL = 7;

const figure = (value: number | null): string =>
  value === null ? '-' : value >= 100 ? formatNumber(value) : value.toFixed(value >= 1 || value === 0 ? 1 : 2);
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const known = (...phrases: [value: number | null | undefined, say: (value: number) => string][]): string[] =>
  phrases.flatMap(([value, say]) => (typeof value === 'number' ? say(value) : []));

/** The items that are worth most, in their own order. */
function best<Item>(items: readonly Item[], count: number, worth: (item: Item) => number): Item[] {
  const kept = new Set(items.toSorted((a, b) => worth(b) - worth(a)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

/** The smallest and the largest batch, and of the others those that matter most, as far as the width allows. */
function columns<Item>(screen: Screen, items: readonly Item[], worth: (item: Item) => number): Item[] {
  const count = Math.floor((screen.width - ROW_LABEL) / CELL);
  return best(items, count, (item) => (item === items[0] || item === items.at(-1) ? Number.MAX_VALUE : worth(item)));
}

const row = (label: string, cells: readonly string[]): string =>
  label.padEnd(ROW_LABEL - 12) + cells.map((cell) => cell.padStart(CELL)).join('');

function showComparison(screen: Screen, lead: string, { verdict, reason, rows }: Omit<Comparison, 'changes'>): void {
  screen.section(verdict.toUpperCase(), [printable(`${lead}: ${reason}.`)], { paint: screen.colours.bold });
  for (const phase of ['decode', 'prefill'] as const) {
    const own = rows.filter((each) => each.phase === phase);
    const shown = columns(screen, own, (each) => Math.abs(Math.log(each.afterMs / each.beforeMs)));
    if (shown.length === 0) continue;
    screen.rows(phase === 'decode' ? 'DECODE' : 'PREFILL', [
      row(
        phase === 'decode' ? 'batch' : 'tokens',
        shown.map(({ size }) => formatNumber(size)),
      ),
      row(
        'before, ms',
        shown.map(({ beforeMs }) => figure(beforeMs)),
      ),
      row(
        'now, ms',
        shown.map(({ afterMs }) => figure(afterMs)),
      ),
      row(
        '',
        shown.map((each) =>
          each.verdict === 'same'
            ? 'same'
            : each.verdict === 'unknown'
              ? '?'
              : `${(each.afterMs / each.beforeMs).toFixed(2)}x`,
        ),
      ),
    ]);
  }
}

function showChanges(screen: Screen, { changes }: Comparison): void {
  const said = changes
    .slice(0, MOST.changes)
    .map(({ what, before, after }) =>
      printable(`${what} ${clip(String(before ?? 'unset'), 40)} → ${clip(String(after ?? 'unset'), 40)}`),
    );
  if (changes.length > said.length) said.push(`${changes.length - said.length} more in --format json`);
  screen.section('CHANGED', [said.length > 0 ? `${said.join('; ')}.` : 'Nothing that the logs show.']);
  screen.gap();
}

function showFigures(screen: Screen, speed: Speed): void {
  const { start, end, clock, time } = speed;
  if (start && end) {
    const span = `${shortTime(start, clock)}–${shortTime(end, clock)} ${zoneName(clock)}`;
    screen.section('SPAN', [
      `${span} (${formatDuration(speed.seconds ?? 0)}${speed.seconds === secondsBetween(start, end) ? '' : ' up'}). Rates include idle time.`,
    ]);
  }
  const output = known(
    [speed.tpotMs, (ms) => `${figure(ms)} ms a token`],
    [speed.outputTokensPerSecond, (rate) => `${figure(rate)} tokens/s`],
    [speed.acceptLength, (length) => `${length.toFixed(2)} tokens accepted a step`],
  );
  if (output.length > 0) screen.section('OUTPUT', [`${output.join(', ')}.`], { paint: screen.colours.bold });
  for (const { worker, seen, of } of speed.missingRanks.slice(0, MOST.workers))
    screen.section('', [
      `Only ${seen} of the ${of} DP ranks of ${printable(worker)} are in the input. The others are counted as alike: add the other nodes' logs.`,
    ]);
  const prompts = known(
    [speed.requestsPerSecond, (rate) => `${figure(rate)} requests/s`],
    [speed.promptTokensPerSecond, (rate) => `${figure(rate)} tokens/s`],
    [speed.cachedShare, (share) => `${percent(share)} cached`],
  );
  if (prompts.length > 0) screen.section('PROMPTS', [`${prompts.join(', ')}.`]);
  const waits = Object.entries(speed.waitedFor).map(
    ([what, seconds]) => `${formatDuration(seconds)} for ${AWAITED[what]}`,
  );
  const waiting = [
    ...known([
      speed.queueSeconds,
      (seconds) => `For a first token: ${seconds.toFixed(1)} s in the queue on average, then its prefill.`,
    ]),
    ...(waits.length > 0 ? [`A queue stood ${listed(waits)}.`] : []),
  ];
  if (waiting.length > 0) screen.section('WAIT', [waiting.join(' ')]);
  if (!time) return;
  const shares = known(
    [time.prefill || null, (share) => `${percent(share)} prefill`],
    [time.decode || null, (share) => `${percent(share)} decode`],
    [time.mixed || null, (share) => `${percent(share)} both in turn`],
    [time.idle, (share) => `${percent(share)} idle`],
  );
  screen.section('TIME', [`${shares.join(', ')}.`]);
}

/** How far apart its neighbours are. A point between close ones says little. */
function spacing<Point extends { size: number }>(points: readonly Point[], point: Point): number {
  const index = points.indexOf(point);
  return Math.log((points[index + 1] ?? point).size / (points[index - 1] ?? point).size);
}

function showSteps(screen: Screen, { steps }: Speed): void {
  for (const { worker, points, schedulers, largestGraph } of steps.slice(0, MOST.workers)) {
    const inside = points.findLast(({ inGraph }) => inGraph === true);
    const outside = points.find(({ inGraph, size }) => inGraph === false && size > (inside?.size ?? 0));
    const shown = columns(screen, points, (point) =>
      outside && (point === inside || point === outside) ? 1e15 : spacing(points, point) * Math.log(1 + point.lines),
    );
    screen.rows('STEP TIME', [
      ...(steps.length > 1 ? [clip(printable(worker), screen.width - 12)] : []),
      row(
        schedulers > 1 ? 'batch/rank' : 'batch',
        shown.map(({ size }) => formatNumber(size)),
      ),
      row(
        'ms',
        shown.map(({ ms }) => figure(ms)),
      ),
    ]);
    if (outside && inside)
      screen.section('', [
        `The batch outgrows the CUDA graphs ${largestGraph && largestGraph >= inside.size && largestGraph < outside.size ? `above ${formatNumber(largestGraph)}` : `between ${formatNumber(inside.size)} and ${formatNumber(outside.size)}`}.`,
      ]);
    else if (outside) screen.section('', ['None of these steps ran in a CUDA graph.']);
  }
  if (steps.length > MOST.workers)
    screen.section('', [`${plural(steps.length - MOST.workers, 'more worker')} in --format json.`]);
}

function showParts(screen: Screen, { parts, clock }: Speed): void {
  if (parts.length === 0) return;
  // A benchmark repeats each load, so the first run of each says most.
  const isNew = (part: Speed['parts'][number]): boolean =>
    Math.abs(Math.log(part.peakRunning / (parts[parts.indexOf(part) - 1]?.peakRunning ?? 0))) > 0.3;
  const shown = best(
    parts,
    MOST.parts,
    (part) => (/slower|faster/.test(part.begins) ? 4 : 0) + (part.begins === 'restart' ? 2 : 0) + Number(isNew(part)),
  );
  screen.gap();
  screen.table([
    ['from', 'for', 'running', 'ms/token', 'tokens/s', 'limit', ''].map((head) => screen.colours.dim(head)),
    ...shown.map((part) => [
      part.start ? shortTime(part.start, clock) : '-',
      formatDuration(part.seconds ?? 0),
      formatNumber(part.peakRunning),
      figure(part.tpotMs),
      figure(part.outputTokensPerSecond),
      part.limit,
      BEGINS[part.begins],
    ]),
  ]);
  if (shown.length < parts.length)
    screen.indented(`${shown.length} of ${parts.length} parts. --format json has them all.`, 2, screen.colours.dim);
}

function showLimit(screen: Screen, speed: Speed, analysis: Analysis): void {
  const { limit, limitWorker, evidence, action } = speed;
  screen.gap();
  const where =
    limitWorker && analysis.workers.filter(({ role }) => /prefill|decode|unified/.test(role)).length > 1
      ? ` On ${printable(limitWorker)}.`
      : '';
  screen.section('LIMIT', [LIMITS[limit] + where], { tag: evidence ? citation(evidence, analysis) : '' });
  if (evidence)
    screen.section('', [evidence.text.replace(/^.*?(?=(?:Prefill|Decode) batch)/, '').trim()], {
      paint: screen.colours.dim,
    });
  if (action) screen.section('TRY', [action.text]);
  for (const { worker, what, least, most } of speed.unequalRanks.slice(0, MOST.workers)) {
    const [has, unit] = what === 'load' ? ['handled', 'tokens'] : ['has a KV pool of about', 'tokens'];
    screen.section('UNEQUAL', [
      printable(
        `${most.rank} of ${worker} ${has} ${formatNumber(most.tokens)} ${unit}, and ${least.rank} only ${formatNumber(least.tokens)}.`,
      ),
    ]);
  }
  if (analysis.incidents.length > 0)
    screen.section('ALSO', [
      `The log has ${plural(analysis.incidents.length, 'incident')}. For the diagnosis, leave out "speed".`,
    ]);
}

export function renderSpeed(speed: Speed, analysis: Analysis, options: TerminalOptions): string {
  const screen = new Screen(options);
  if (speed.needs) screen.section('NEEDS', [speed.needs]);
  const change = speed.speedChanges.at(-1);
  if (speed.comparison) {
    showComparison(screen, 'Against the baseline', speed.comparison);
    showChanges(screen, speed.comparison);
  } else if (change) {
    showComparison(
      screen,
      `${change.worker}${change.time ? ` since ${shortTime(change.time, speed.clock)}` : ''}`,
      change,
    );
    screen.gap();
  }
  showFigures(screen, speed);
  const { latency } = speed;
  if (latency)
    screen.section(
      'METRICS',
      LATENCIES.flatMap(([key, name]) => (latency[key] ? `${name}: ${describeQuantiles(latency[key])}` : [])),
    );
  // A comparison has the step times, and takes the room of the parts.
  if (!speed.comparison?.rows.length) {
    if (!change) showSteps(screen, speed);
    showParts(screen, speed);
  }
  if (!speed.needs || speed.evidence) showLimit(screen, speed, analysis);
  return screen.toString();
}
