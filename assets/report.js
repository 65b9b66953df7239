/* global document, window, matchMedia, getComputedStyle, ResizeObserver, uPlot */
// Draws the charts of an HTML report. Its data comes from src/commands/report/html/charts.ts.
(() => {
  const section = document.getElementById('charts');
  if (!section) return;
  const data = JSON.parse(document.getElementById('chart-data').textContent);
  const area = section.querySelector('.timeplot');
  const toolbar = section.querySelector('.toolbar');
  const pins = section.querySelector('.pins');

  // The strips and pins in report.css leave the same margins.
  const LEFT = 48;
  const RIGHT = 24;
  const CHART_HEIGHT = 116;
  /** Low enough for all the charts to share a sheet. */
  const PRINTED_CHART_HEIGHT = 88;
  /** Room above the highest point for its label. */
  const TOP = 18;
  const PIN_LANES = 4;
  const LANE_HEIGHT = 22;
  const SHORTEST_VIEW = 10;
  /** uPlot's `JoinNullMode.Expand`. */
  const EXPAND_GAPS = 2;
  const DAY = 86400;
  const FONT = '11px system-ui, sans-serif';
  const DASHES = [[], [2, 3], [7, 4]];
  const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200].concat(
    [1, 2, 7, 14, 28, 91, 364, 3640].map((days) => days * DAY),
  );

  let view = { min: data.from, max: data.to };

  const colour = (name) => getComputedStyle(area).getPropertyValue(`--${name}`).trim();
  const lineColour = (line) => (line.colour < 0 ? 'muted' : `series-${line.colour}`);
  const figure = (value) => value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : 0 });
  const brief = (value) => value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

  function element(tag, className, text = '') {
    return Object.assign(document.createElement(tag), { className, textContent: text });
  }

  /** `2026-06-18 20:07:44` in the log's zone, never the reader's. */
  function wallTime(at) {
    const instant = (data.origin + at) * 1000;
    return data.zone.includes('/')
      ? new Date(instant).toLocaleString('sv-SE', { timeZone: data.zone })
      : new Date(instant + data.offset * 1000).toISOString().slice(0, 19).replace('T', ' ');
  }

  const oneDay = wallTime(data.from).slice(0, 10) === wallTime(data.to).slice(0, 10);
  const shortTime = (at) => wallTime(at).slice(oneDay ? 11 : 5);

  function tickLabel(at, step) {
    const text = wallTime(at);
    if (step >= DAY || (text.endsWith('00:00:00') && step >= 60)) return text.slice(5, 10);
    return text.slice(11, step < 60 ? 19 : 16);
  }

  function drawMarks(plot) {
    const { ctx, bbox } = plot;
    const rule = (at, name, dash) => {
      if (at < view.min || at > view.max) return;
      const x = Math.round(plot.valToPos(at, 'x', true)) + 0.5;
      ctx.strokeStyle = colour(name);
      ctx.setLineDash(dash.map((length) => length * uPlot.pxRatio));
      ctx.beginPath();
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
      ctx.stroke();
    };
    ctx.save();
    ctx.lineWidth = uPlot.pxRatio;
    ctx.globalAlpha = 0.6;
    for (const at of data.restarts) rule(at, 'text', [1, 3]);
    for (const { at, role } of data.marks) rule(at, role === 'cause' ? 'bad' : 'faint', []);
    ctx.restore();
  }

  /** The lines of one bucket stand side by side, so that no worker's bar hides another's. */
  function drawBars(plot, chart) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    chart.lines.forEach((line) => {
      ctx.fillStyle = colour(lineColour(line));
      line.time.forEach((start, index) => {
        const sharing = chart.lines.filter(({ time }) => time.includes(start));
        const left = plot.valToPos(start, 'x', true);
        const width = (plot.valToPos(start + chart.barSeconds, 'x', true) - left) / sharing.length;
        const top = plot.valToPos(line.values[index], 'y', true);
        ctx.fillRect(left + width * sharing.indexOf(line), top, Math.max(width - 1, 2), bbox.top + bbox.height - top);
      });
    });
    ctx.restore();
  }

  function seriesOf(line, chart, times) {
    const stroke = () => colour(lineColour(line));
    if (chart.barSeconds) return { paths: () => null, points: { show: false }, stroke };
    // A reading with a gap on both sides has no line to show it.
    const alone = line.time
      .filter((_, at) => line.values[at] !== null && line.values[at - 1] == null && line.values[at + 1] == null)
      .map((time) => times.indexOf(time));
    return {
      stroke,
      width: line.dash ? 1.25 : 1.5,
      dash: DASHES[line.dash].map((length) => length * uPlot.pxRatio),
      points: { show: false, size: 4, fill: stroke, filter: () => (alone.length > 0 ? alone : null) },
    };
  }

  /** The index of the reading under the cursor, or -1 when the line has none within a few pixels. */
  function readingAt(plot, line, chart) {
    const at = plot.posToVal(plot.cursor.left, 'x');
    if (chart.barSeconds) return line.time.findIndex((start) => at >= start && at < start + chart.barSeconds);
    const distances = line.time.map((time, index) => (line.values[index] === null ? Infinity : Math.abs(time - at)));
    const least = Math.min(...distances);
    return least <= Math.max((view.max - view.min) / 80, 1) ? distances.indexOf(least) : -1;
  }

  /** Lines have their readings at different times, so each time heads the readings that were taken at it. */
  function showReadings(plot, chart, readout) {
    const { left } = plot.cursor;
    readout.replaceChildren();
    if (!(left >= 0)) return;
    let shown;
    for (const line of chart.lines) {
      const index = readingAt(plot, line, chart);
      if (index < 0) continue;
      const time = shortTime(line.time[index]);
      if (time !== shown) readout.append(element('time', '', (shown = time)));
      // The caption says how the ranks are combined.
      const name = [line.worker.replace(/ \(.* DP ranks\)$/, ''), line.figure].filter(Boolean).join(', ');
      readout.append(swatch(lineColour(line), line.dash, `${name}: ${figure(line.values[index])}`));
    }
  }

  /** Labels the highest reading in view. Among equals, it is the one whose time is known to the second. */
  function labelPeak(plot, chart, label) {
    let peak = { value: 0 };
    const width = chart.barSeconds ?? 0;
    for (const line of chart.lines)
      line.time.forEach((at, index) => {
        const value = line.values[index];
        const isHigher = value > peak.value || (value > 0 && value === peak.value && at === line.exact);
        if (isHigher && at + width >= view.min && at <= view.max) peak = { value, at, line };
      });
    const { value, at, line } = peak;
    label.hidden = !line;
    if (!line) return;
    const when = line.step === 1 || at === line.exact ? 'at' : width ? 'from' : 'near';
    label.textContent = `peak ${figure(value)} ${when} ${shortTime(at)}${line.dash ? ` (${line.figure})` : ''}`;
    label.style.color = `var(--${lineColour(line)})`;
    const x = plot.valToPos(at + width / 2, 'x');
    const left = Math.min(Math.max(x - label.offsetWidth / 2, 0), plot.over.clientWidth - label.offsetWidth);
    label.style.left = `${left}px`;
    label.style.top = `${plot.valToPos(value, 'y')}px`;
    label.style.setProperty('--dot', `${x - left}px`);
  }

  /** uPlot's own drag loses the mouse at the chart's edge. A captured pointer is followed anywhere. */
  function zoomByDragging(plot) {
    const { over } = plot;
    const place = ({ clientX }) => Math.min(Math.max(clientX - over.getBoundingClientRect().left, 0), over.clientWidth);
    const select = (a, b) =>
      plot.setSelect({ left: Math.min(a, b), width: Math.abs(b - a), top: 0, height: over.clientHeight }, false);
    over.onpointerdown = (down) => {
      if (down.button !== 0 || down.pointerType === 'touch') return;
      const start = place(down);
      over.setPointerCapture(down.pointerId);
      over.onpointermove = (move) => select(start, place(move));
      over.onlostpointercapture = () => {
        const { left, width } = plot.select;
        over.onpointermove = over.onlostpointercapture = null;
        select(0, 0);
        if (width > 4) show(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
      };
    };
  }

  function swatch(name, dash, label) {
    const entry = element('span', '');
    entry.appendChild(element('i', `dash-${dash}`)).style.color = `var(--${name})`;
    entry.append(label);
    return entry;
  }

  /** Colour tells the worker, and the dash which figure it is. */
  function captionOf({ title, unit, lines }) {
    const caption = element('figcaption', '');
    caption.appendChild(element('b', '', `${title} `)).append(element('small', '', unit));
    const workers = new Map(lines.map((line) => [line.worker, lineColour(line)]));
    for (const [worker, name] of workers) caption.append(swatch(name, 0, worker));
    const figures = new Map(lines.toSorted((a, b) => a.dash - b.dash).map((line) => [line.figure, line.dash]));
    if (figures.size > 1) for (const [name, dash] of figures) caption.append(swatch('text', dash, name));
    return caption;
  }

  function addChart(chart) {
    const holder = area.appendChild(element('figure', 'chart'));
    const readout = element('div', 'readout');
    holder.append(captionOf(chart));
    const peak = element('span', 'peak');

    // A gap must also cover the times that only other lines have, or the line is drawn across all but a sliver of it.
    const table = uPlot.join(
      chart.lines.map(({ time, values }) => [time, values]),
      chart.lines.map(() => [EXPAND_GAPS, EXPAND_GAPS]),
    );
    const axis = { font: FONT, stroke: () => colour('muted'), ticks: { show: false }, gap: 4 };
    const options = {
      width: area.clientWidth,
      height: CHART_HEIGHT,
      padding: [TOP, RIGHT, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        sync: { key: 'time', filters: { pub: (type) => type === 'mousemove' || type === 'mouseleave' } },
        bind: { mousedown: () => null, dblclick: () => () => show(data.from, data.to) },
      },
      scales: {
        x: { time: false, range: () => [view.min, view.max] },
        y: {
          range: (_, __, max) => [
            0,
            chart.share ? Math.max(max, 1) : uPlot.rangeNum(0, Math.max(max, 2), 0.1, true)[1],
          ],
        },
      },
      axes: [
        {
          ...axis,
          size: 24,
          gap: 7,
          space: 72,
          incrs: TICKS,
          grid: { show: false },
          values: (_, ticks, __, ___, step) => ticks.map((at) => tickLabel(at, step)),
        },
        {
          ...axis,
          size: LEFT,
          space: 20,
          grid: { stroke: () => colour('line'), width: 1 },
          values: (_, ticks) => ticks.map(brief),
        },
      ],
      series: [{}, ...chart.lines.map((line) => seriesOf(line, chart, table[0]))],
      hooks: {
        drawAxes: [drawMarks],
        init: [(plot) => plot.over.append(peak), zoomByDragging],
        draw: [(plot) => chart.barSeconds && drawBars(plot, chart), (plot) => labelPeak(plot, chart, peak)],
        setCursor: [(plot) => showReadings(plot, chart, readout)],
      },
    };
    const plot = new uPlot(options, table, holder);
    holder.append(readout);
    return plot;
  }

  /** Pins that would overlap move down a lane. Root causes are placed first, and what does not fit waits for a zoom. */
  function placePins() {
    const lanes = Array.from({ length: PIN_LANES }, () => []);
    const marks = data.marks.filter(({ at }) => at >= view.min && at <= view.max);
    pins.replaceChildren();
    for (const { at, label, role, title } of marks.sort((a, b) => (b.role === 'cause') - (a.role === 'cause'))) {
      const x = ((at - view.min) / (view.max - view.min)) * pins.clientWidth;
      const lane = lanes.findIndex((taken) => taken.every((other) => Math.abs(other - x) > 14 + 6 * label.length));
      if (lane < 0) continue;
      lanes[lane].push(x);
      const pin = Object.assign(element('a', `pin ${role}`, label), { href: `#step-${label}`, title });
      pin.style.cssText = `left:${x}px;top:${lane * LANE_HEIGHT}px`;
      pin.onclick = () => void (document.getElementById(`step-${label}`).open = true);
      pins.append(pin);
    }
    pins.style.height = `${lanes.filter((taken) => taken.length > 0).length * LANE_HEIGHT}px`;
  }

  function show(from, to) {
    const span = Math.min(Math.max(Math.min(to - from, data.to - data.from), SHORTEST_VIEW), data.to - data.from);
    const min = Math.min(Math.max((from + to - span) / 2, data.from), data.to - span);
    view = { min, max: min + span };
    area.style.setProperty('--min', view.min);
    area.style.setProperty('--max', view.max);
    for (const plot of plots) plot.setScale('x', { ...view });
    placePins();
  }

  function redraw() {
    const height = document.documentElement.classList.contains('printing') ? PRINTED_CHART_HEIGHT : CHART_HEIGHT;
    for (const plot of plots) plot.batch(() => plot.setSize({ width: area.clientWidth, height }));
    placePins();
  }

  function press({ from, to, scale = 1, shift = 0 }) {
    const span = view.max - view.min;
    const middle = view.min + span * (0.5 + Number(shift));
    if (from) show(Number(from), Number(to));
    else show(middle - (span * scale) / 2, middle + (span * scale) / 2);
  }

  /** A canvas does not follow the print styles, so it is redrawn light and at the paper's width. */
  function setPrinting(printing) {
    document.documentElement.classList.toggle('printing', printing);
    redraw();
  }

  const plots = data.charts.map(addChart);
  for (const part of section.querySelectorAll('.scripted')) part.hidden = false;
  for (const button of toolbar.querySelectorAll('button')) button.onclick = () => press(button.dataset);
  new ResizeObserver(redraw).observe(toolbar);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  window.addEventListener('beforeprint', () => setPrinting(true));
  window.addEventListener('afterprint', () => setPrinting(false));

  // One short incident in a long log would be a sliver, so the page opens on it.
  const [, only, another] = toolbar.querySelectorAll('[data-from]');
  if (only && !another && only.dataset.to - only.dataset.from < (data.to - data.from) / 8) press(only.dataset);
  else placePins();
})();
