import { Screen, type TerminalOptions } from '../../text/screen.js';
import { formatNumber, plural } from '../../text/wording.js';
import type { Figure, PhaseSpreads } from './batch-row.js';

const NAME_WIDTH = 21;
const FIGURE_WIDTH = 9;
const TITLES = ['p50', 'p90', 'p99', 'max'];
const FULL_WIDTH = 2 + NAME_WIDTH + TITLES.length * (2 + FIGURE_WIDTH);
const UNITS: Partial<Record<Figure, string>> = { throughput: ' (tokens/s)' };
const DECIMALS: Partial<Record<Figure, number>> = {
  kv_usage: 2,
  accept_length: 2,
  backlog_seconds: 1,
  ms_per_token: 1,
};

function aligned(values: readonly string[]): string[] {
  return values.map((value) => value.padStart(FIGURE_WIDTH));
}

/** For a line of its own below the name, in 40 columns. Millions fit only without their commas. */
function stacked(values: readonly string[]): string {
  return aligned(values.map((value) => (value.length < FIGURE_WIDTH ? value : value.replaceAll(',', '')))).join('');
}

export function renderPercentiles(groups: readonly PhaseSpreads[], options: TerminalOptions): string {
  const screen = new Screen(options);
  const { bold, dim } = screen.colours;
  for (const { worker, phase, batches, spreads } of groups) {
    screen.gap();
    screen.indented(`${worker}: ${plural(batches, `${phase} batch`, `${phase} batches`)}`, 0, bold);
    const rows = spreads.map(({ figure, p50, p90, p99, max }) => ({
      name: `${figure}${UNITS[figure] ?? ''}`,
      values: [p50, p90, p99, max].map((value) =>
        DECIMALS[figure] ? value.toFixed(DECIMALS[figure]) : formatNumber(value),
      ),
    }));
    if (screen.width < FULL_WIDTH)
      screen.table([[dim(stacked(TITLES))], ...rows.flatMap(({ name, values }) => [[name], [stacked(values)]])]);
    else
      screen.table([
        ['', ...aligned(TITLES).map((title) => dim(title))],
        ...rows.map(({ name, values }) => [name.padEnd(NAME_WIDTH), ...aligned(values)]),
      ]);
  }
  screen.gap();
  screen.indented('Over batch lines, to three digits. Throughput includes idle time.', 0, dim);
  return screen.toString();
}
