import { showTeamAdvice } from '../../print/incident.js';
import { dateTime, describeImpact, headline, sparkline, zoneName } from '../../print/phrases.js';
import { Screen, type TerminalOptions } from '../../text/screen.js';
import { clip, formatDuration, formatNumber, plural } from '../../text/wording.js';
import { CHANGE_LABELS, describeChange } from './changes.js';
import type { WatchedWorker, WatchStatus } from './status.js';

const SHOWN_INCIDENTS = 2;
const SHOWN_WARNINGS = 3;
/** Sparklines are drawn to at least this scale, so that a backlog of one second does not look like a meltdown. */
const LEAST_PEAK = 30;
/** All columns but the name and the sparkline, with the gaps between them. */
const FIXED_COLUMNS = 42;
/** Below this width the count of failures gives its columns to the name. */
const NARROW = 52;
const NARROW_FIXED_COLUMNS = 29;
const WORST_FIRST = ['down', 'silent', 'saturated', 'starting', 'stopped', 'unknown', 'serving'];

function showVerdict(screen: Screen, { incidents, warnings, analysis, lines }: WatchStatus): void {
  const { red, yellow, green } = screen.colours;
  incidents.slice(0, SHOWN_INCIDENTS).forEach((incident, index) => {
    const since = incident.start ? `Since ${dateTime(incident.start, analysis.clock).slice(11)}: ` : '';
    screen.section('INCIDENT', [headline(incident)], { paint: red, tag: incident.rootCause.id });
    screen.section('', [`${since}${describeImpact(incident)}`]);
    if (index === 0 && incident.actions[0]) screen.section('DO', [incident.actions[0].text]);
    if (index === 0) showTeamAdvice(screen, incident);
  });
  for (const warning of warnings.slice(0, SHOWN_WARNINGS))
    screen.section('WARNING', [clip(describeChange(warning), 160)], { paint: yellow, tag: warning.id });
  const hidden = Math.max(incidents.length - SHOWN_INCIDENTS, 0) + Math.max(warnings.length - SHOWN_WARNINGS, 0);
  if (hidden > 0) screen.section('MORE', [`${hidden} not shown`]);
  if (incidents.length + warnings.length > 0) return;

  if (analysis.workers.length === 0) {
    const why = lines === 0 ? 'No line has arrived yet.' : 'No line so far shows an SGLang server at work.';
    return screen.section('WAITING', [why], { paint: yellow });
  }
  const [doubt] = analysis.doubts;
  if (doubt) return screen.section("CAN'T TELL", [clip(doubt.reason, 160)], { paint: yellow });
  const past =
    analysis.incidents.length > 0 ? ` Earlier: ${plural(analysis.incidents.length, 'incident')}, recovered.` : '';
  screen.section('HEALTHY', [`No incident and no warning now.${past}`], { paint: green });
}

function healthOf({ silent, health }: WatchedWorker): string {
  return silent ? 'silent' : health;
}

/** Names mostly differ at the end. Where the end alone would fit two, both ends are kept. */
function shorten(name: string, all: readonly string[], width: number): string {
  if (name.length <= width) return name;
  const end = name.slice(1 - width);
  const front = all.some((other) => other !== name && other.endsWith(end)) ? Math.floor(width / 2) : 0;
  return `${name.slice(0, front)}…${end.slice(front)}`;
}

function showWorkers(screen: Screen, workers: readonly WatchedWorker[], room: number): void {
  const { red, yellow, green, dim } = screen.colours;
  const paints: Record<string, typeof red> = { down: red, silent: red, saturated: yellow, serving: green };
  const shown = workers
    .toSorted((a, b) =>
      workers.length > room ? WORST_FIRST.indexOf(healthOf(a)) - WORST_FIRST.indexOf(healthOf(b)) : 0,
    )
    .slice(0, room);
  const free = screen.width - FIXED_COLUMNS;
  const narrow = screen.width < NARROW;
  const names = shown.map(({ name }) => name);
  const nameWidth = narrow
    ? screen.width - NARROW_FIXED_COLUMNS
    : Math.max(Math.min(Math.max(...names.map(({ length }) => length)), free - 10), 12);
  const steps = Math.min(Math.max(free - nameWidth, 0), 30);
  const figure = (value: number | null | undefined, unit = ''): string =>
    typeof value === 'number' ? `${formatNumber(value)}${unit}` : '-';
  const rows = shown.map((worker) => {
    const { name, latest, recentBacklog, prefillBatches, failedRequests } = worker;
    const prefills = prefillBatches > 0;
    return [
      shorten(name, names, nameWidth),
      (paints[healthOf(worker)] ?? dim)(healthOf(worker)),
      figure(latest?.queue),
      ...(narrow ? [] : [figure(failedRequests)]),
      figure(prefills ? latest?.backlogSeconds : null, ' s'),
      prefills && steps > 0 ? sparkline([...recentBacklog.slice(-steps), LEAST_PEAK]).slice(0, -1) : '',
    ];
  });
  const titles = [
    'worker',
    'health',
    'queue',
    ...(narrow ? [] : ['failed']),
    'backlog',
    steps >= 10 ? `last ${steps * 10} s` : '',
  ];
  screen.table([titles.map((title) => dim(title)), ...rows]);
  if (workers.length > room) screen.indented(`and ${plural(workers.length - room, 'more worker')}`, 2, dim);
}

/** One frame, as lines that fit the terminal. */
export function renderLiveView(status: WatchStatus, options: TerminalOptions & { height: number }): string[] {
  const { analysis, workers, recentChanges, lines, lastLineAgeSeconds } = status;
  const { clock } = analysis;
  const screen = new Screen(options);
  const { dim, bold } = screen.colours;
  const drawn = (): string[] => screen.toString().trimEnd().split('\n');
  showVerdict(screen, status);
  screen.gap();
  if (workers.length > 0) showWorkers(screen, workers, Math.max(options.height - drawn().length - 8, 3));

  const top = drawn();
  const room = options.height - top.length - 3;
  const history = (room > 0 ? recentChanges.slice(-room) : []).map((change) => {
    const time = change.time ? `${dateTime(change.time, clock).slice(11)}  ` : '';
    return clip(`  ${time}${CHANGE_LABELS[change.event].padEnd(10)} ${describeChange(change)}`, screen.width);
  });
  const latest = clock.end ? ` to ${dateTime(clock.end, clock).slice(11)} ${zoneName(clock)}` : '';
  const read = `${plural(lines, 'line')}${latest}${lines > 0 ? `, the last ${formatDuration(lastLineAgeSeconds)} ago` : ''}`;
  const footer = `${bold('WATCHING'.padEnd(12))}${dim(clip(`${read}. Ctrl-C ends it.`, screen.width - 12))}`;
  return [...[...top, ...(history.length > 0 ? ['', ...history] : []), ''].slice(0, options.height - 1), footer];
}
