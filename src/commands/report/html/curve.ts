// Decode's step time by batch size, as SVG placed in percent, so that it needs no script and its text never shrinks.
import type { WorkerSummary } from '../../../model/analysis.js';
import type { CurvePoint } from '../../../model/speed.js';
import { formatNumber, plural } from '../../../text/wording.js';
import { workersByInterest } from '../content/workers.js';
import type { Material } from '../document/document.js';
import { timeCell } from '../document/wording.js';
import { markup, type Markup } from './markup.js';
import { NAMED_WORKERS } from './series.js';
import { significant } from '../../../util/significant.js';

/** As many labels as fit across a phone. */
const MOST_SIZE_TICKS = 7;
const MOST_TIME_TICKS = 5;

interface Curve {
  label: string;
  points: readonly CurvePoint[];
}

function curvesOf({ speed, speedChange }: WorkerSummary, { analysis }: Material): Curve[] {
  const when = speedChange?.time ? timeCell(speedChange.time, analysis) : 'the change';
  const curves = speedChange
    ? [
        { label: `before ${when}`, points: speedChange.before.decode },
        { label: 'after', points: speedChange.after.decode },
      ]
    : [{ label: '', points: speed?.decode ?? [] }];
  return curves.filter(({ points }) => points.length > 0);
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const milliseconds = (ms: number): string => (ms < 100 ? ms.toFixed(1) : formatNumber(ms));

function plot(curves: readonly Curve[]): Markup {
  const all = curves.flatMap(({ points }) => points);
  const powers = all.map(({ size }) => Math.log2(size));
  const first = Math.floor(Math.min(...powers));
  const last = Math.max(Math.ceil(Math.max(...powers)), first + 1);
  const slowest = Math.max(...all.map(({ ms }) => ms));
  const decade = 10 ** Math.floor(Math.log10(slowest / MOST_TIME_TICKS));
  const step = decade * ([1, 2, 5].find((each) => each * decade * MOST_TIME_TICKS >= slowest) ?? 10);
  const steps = Math.ceil(slowest / step);
  const x = (size: number): string => percent((Math.log2(size) - first) / (last - first));
  const y = (ms: number): string => percent(1 - ms / (steps * step));

  const times = Array.from({ length: steps + 1 }, (_, index) => significant(index * step, 3)).map(
    (ms) =>
      markup`<line class="grid" x2="100%" y1="${y(ms)}" y2="${y(ms)}"/><text x="-8" y="${y(ms)}" dy="4" text-anchor="end">${ms}</text>`,
  );
  const stride = Math.ceil((last - first + 1) / MOST_SIZE_TICKS);
  const sizes = Array.from(
    { length: Math.floor((last - first) / stride) + 1 },
    (_, at) => 2 ** (first + at * stride),
  ).map((size) => markup`<text x="${x(size)}" y="100%" dy="18" text-anchor="middle">${formatNumber(size)}</text>`);
  const lines = curves.map(({ points }, index) => {
    const marks = points.map(({ size, ms, lines, inGraph }, at) => {
      const next = points[at + 1];
      const outside = inGraph === false;
      const title = `Batch of ${formatNumber(size)}: ${milliseconds(ms)} ms a step, from ${plural(lines, 'line')}${outside ? ', without a CUDA graph' : ''}`;
      const outgrows = next?.inGraph === false && inGraph && x(Math.sqrt(size * next.size));
      return markup`${outgrows ? markup`<line class="outgrown" x1="${outgrows}" x2="${outgrows}" y2="100%"/>` : ''}${next ? markup`<line x1="${x(size)}" y1="${y(ms)}" x2="${x(next.size)}" y2="${y(next.ms)}"/>` : ''}<circle${outside ? markup` class="hollow"` : ''} cx="${x(size)}" cy="${y(ms)}" r="3.5"><title>${title}</title></circle>`;
    });
    return markup`<g style="color:var(--series-${index})">${marks}</g>`;
  });
  const spoken = curves.map(
    ({ label, points }) => `${label} ${points.map(({ size, ms }) => `${size}: ${milliseconds(ms)} ms`).join(', ')}`,
  );
  return markup`<svg role="img" aria-label="${spoken.join('; ').trim()}">${times}${sizes}${lines}</svg>`;
}

/** Nothing for a log with too few decode lines, or an analysis that was saved without its curves. */
export function curveSection(material: Material): Markup {
  const drawn = workersByInterest(material)
    .map((worker) => ({ worker, curves: curvesOf(worker, material) }))
    .filter(({ curves }) => curves.some(({ points }) => points.length > 1))
    .slice(0, NAMED_WORKERS);
  if (drawn.length === 0) return markup``;
  const figures = drawn.map(({ worker: { name, schedulers }, curves }) => {
    const key = curves.map(({ label }, index) =>
      label ? markup`<span><i style="color:var(--series-${index})"></i>${label}</span>` : '',
    );
    return markup`<figure class="curve"><figcaption><b>${name} <small>ms a step, by requests in ${schedulers > 1 ? "one DP rank's" : 'the'} batch</small></b>${key}</figcaption>${plot(curves)}</figure>\n`;
  });
  const outside = drawn.some(({ curves }) =>
    curves.some(({ points }) => points.some(({ inGraph }) => inGraph === false)),
  );
  return markup`<section id="speed"><h2>Decode step time by batch size</h2>
${figures}<p class="hint">Only steps that prefill did not interrupt count.${outside ? ' Hollow points ran without a CUDA graph. Any dashed line is where batches outgrow the graphs.' : ''}</p></section>`;
}
