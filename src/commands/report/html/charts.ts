// The health strips and the data that assets/report.js draws, all on one time axis.
import { skippedLines, zoneName } from '../../../print/phrases.js';
import type { Analysis, WorkerSummary } from '../../../model/analysis.js';
import { clip, formatDuration, plural } from '../../../text/wording.js';
import { zoneOffset } from '../../../time/zone.js';
import { workersByInterest } from '../content/workers.js';
import type { Material } from '../document/document.js';
import { ROLE_NAMES, timeCell } from '../document/wording.js';
import { Markup, markup } from './markup.js';
import { chartsOf, type Chart } from './series.js';

const DAY_SECONDS = 86_400;
const MOST_STRIPS = 16;
const MOST_RESTARTS = 200;
const SHORTEST_MARGIN = 30;
const LEGEND = ['starting', 'serving', 'saturated', 'down', 'stopped'] as const;

interface Axis {
  /** Unix seconds of the midnight before the log. Counting from it puts ticks on round times. */
  origin: number;
  offset: number;
  from: number;
  to: number;
  place: (time: string) => number;
}

function axisOf({ clock: { start, end, zone } }: Analysis): Axis | null {
  if (!start || !end || start === end) return null;
  const offset = zoneOffset(zone, Date.parse(start)) / 1000;
  const origin = Math.floor((Date.parse(start) / 1000 + offset) / DAY_SECONDS) * DAY_SECONDS - offset;
  const place = (time: string): number => Math.round(Date.parse(time) - origin * 1000) / 1000;
  return { origin, offset, from: place(start), to: place(end), place };
}

function strip(worker: WorkerSummary, axis: Axis, analysis: Analysis): Markup {
  const { name, healthChanges, lastLine } = worker;
  const segments = healthChanges.map(({ time, health }, index) => {
    if (!time) return '';
    // A worker is known to serve only as far as its log goes, but stays down until a line says otherwise.
    const last = health === 'down' || health === 'stopped' ? analysis.clock.end : lastLine;
    const [from, to] = [axis.place(time), axis.place(healthChanges[index + 1]?.time ?? last ?? time)];
    const title = `${health} from ${timeCell(time, analysis)} for ${formatDuration(Math.max(to - from, 0))}`;
    return markup`<i class="${health}" style="--from:${from};--to:${to}" title="${title}"></i>`;
  });
  const spoken = clip(healthChanges.map(({ health }) => health).join(', then '), 200);
  return markup`<div class="strip"><span>${name}${healthChanges.length === 0 ? markup` <small>no change of state in the log</small>` : ''}</span><div class="track" role="img" aria-label="${spoken || worker.health}">${segments}</div></div>`;
}

function restartTimes(workers: readonly WorkerSummary[], axis: Axis): number[] {
  const times = workers.flatMap(({ healthChanges }) =>
    healthChanges.slice(1).flatMap(({ time, health }) => (time && health === 'starting' ? axis.place(time) : [])),
  );
  return [...new Set(times)].slice(0, MOST_RESTARTS);
}

function zoomButtons({ featured }: Material, axis: Axis, step: number): Markup[] {
  return featured.flatMap(({ number, start, end, recovery }) => {
    if (!start || !end) return [];
    const [from, to] = [axis.place(start), Math.max(axis.place(end), axis.place(recovery?.time ?? end))];
    const margin = Math.max((to - from) / 3, SHORTEST_MARGIN, 8 * step);
    const label = featured.length > 1 ? `Incident ${number}` : 'The incident';
    return markup`<button data-from="${Math.floor(from - margin)}" data-to="${Math.ceil(to + margin)}">${label}</button>`;
  });
}

/** A point or a bar covers several seconds, so the first can begin before the log and the last end after it. */
function extentOf({ from, to }: Axis, charts: readonly Chart[]): Pick<Axis, 'from' | 'to'> {
  const ends = charts.flatMap(({ lines, barSeconds = 0 }) =>
    lines.flatMap(({ time }) => [time[0] ?? from, (time.at(-1) ?? from) + barSeconds]),
  );
  return { from: Math.min(from, ...ends), to: Math.max(to, ...ends) };
}

/** The script shows what is about the charts, and the style sheet picks the hint for a mouse or a finger. */
function hints({ analysis }: Material, charts: readonly Chart[], hasLines: boolean, step: number): Markup {
  const { clock, totals, workers } = analysis;
  const charted = workers.reduce((sum, { failedRequests }) => sum + failedRequests, 0);
  const sentences = [
    hasLines && 'Numbers mark the steps of the cause chain.',
    charts.length > 0 && step > 1 && `A point covers up to ${formatDuration(step)} and keeps its peak.`,
    charts.length > 0 &&
      `A break in a line is a silence in the log${skippedLines(analysis) > 0 ? ', or a stretch that was not fetched' : ''}.`,
    totals.failedRequests > charted &&
      'Requests that failed without an error reply or a failed transfer are not charted.',
  ].filter(Boolean);
  const zoom = markup`<span class="with-mouse">Drag across a chart to zoom, and double-click to go back.</span><span class="with-touch">Use the buttons to zoom.</span>`;
  return markup`<p class="hint">The log runs from ${timeCell(clock.start, analysis)} to ${timeCell(clock.end, analysis)} ${zoneName(clock)}. <span class="scripted" hidden>${sentences.join(' ')} ${charts.length > 0 ? zoom : ''}</span>${charts.length > 0 ? markup`<noscript>The charts need scripts, which are turned off.</noscript>` : ''}</p>`;
}

export function chartSection(material: Material): Markup {
  const { analysis, featured } = material;
  const axis = axisOf(analysis);
  if (!axis) return markup`<p class="hint">There are no charts, because the log spans no measurable time.</p>`;
  const workers = workersByInterest(material);
  const charts = chartsOf(workers, axis.origin, axis.to - axis.from);
  const withHealth = workers.filter(({ healthChanges }) => healthChanges.every(({ time }) => time));
  if (charts.length === 0 && withHealth.every(({ healthChanges }) => healthChanges.length === 0)) return markup``;

  const marks = featured.flatMap(({ chain }) =>
    chain.flatMap(({ time, label, role, statement }) =>
      time ? [{ at: axis.place(time), label, role, title: `${ROLE_NAMES[role]}: ${statement}` }] : [],
    ),
  );
  const restarts = restartTimes(workers, axis);
  const { origin, offset } = axis;
  const { from, to } = extentOf(axis, charts);
  const data = { origin, offset, zone: analysis.clock.zone, from, to, charts, marks, restarts };
  const step = Math.max(1, ...workers.map(({ series }) => series?.stepSeconds ?? 1));
  const hidden = withHealth.length - MOST_STRIPS;
  return markup`<section id="charts"><h2>Over time</h2>
<div class="toolbar scripted" hidden><button data-from="${from}" data-to="${to}">Whole log</button>${zoomButtons(material, axis, step)}<span>
<button data-shift="-0.5" aria-label="Earlier">‹</button><button data-scale="0.5" aria-label="Zoom in">+</button><button data-scale="2" aria-label="Zoom out">−</button><button data-shift="0.5" aria-label="Later">›</button></span></div>
<div class="timeplot" style="--min:${from};--max:${to}">
<p class="key">${LEGEND.map((health) => markup`<span><i class="${health}"></i>${health}</span>`)}${restarts.length > 0 && charts.length > 0 ? markup`<span class="scripted" hidden><i class="restart"></i>restart</span>` : ''}</p>
${withHealth.slice(0, MOST_STRIPS).map((worker) => strip(worker, axis, analysis))}
${hidden > 0 ? markup`<p class="hint">Not shown: ${plural(hidden, 'more worker')}.</p>` : ''}
<div class="pins"></div></div>
${hints(material, charts, marks.length > 0, step)}
<script type="application/json" id="chart-data">${new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'))}</script></section>`;
}
