import type { Figure, PhaseSpreads } from '../../model/batch-row.js';
import { formatNumber, plural } from '../../model/wording.js';
import { Screen, type TerminalOptions } from '../terminal/layout.js';

const NAME_WIDTH = 21;
const FIGURE_WIDTH = 9;
const UNITS: Partial<Record<Figure, string>> = { throughput: ' (tokens/s)' };
const DECIMALS: Partial<Record<Figure, number>> = { kv_usage: 2, accept_length: 2, backlog_seconds: 1 };

export function renderPercentiles(groups: readonly PhaseSpreads[], options: TerminalOptions): string {
  const screen = new Screen(options);
  const { bold, dim } = screen.colours;
  for (const { worker, phase, batches, spreads } of groups) {
    screen.gap();
    screen.indented(`${worker}: ${plural(batches, `${phase} batch`, `${phase} batches`)}`, 0, bold);
    const rows = spreads.map(({ figure, p50, p90, p99, max }) => [
      `${figure}${UNITS[figure] ?? ''}`.padEnd(NAME_WIDTH),
      ...[p50, p90, p99, max].map((value) =>
        (DECIMALS[figure] ? value.toFixed(DECIMALS[figure]) : formatNumber(value)).padStart(FIGURE_WIDTH),
      ),
    ]);
    screen.table([['', ...['p50', 'p90', 'p99', 'max'].map((title) => dim(title.padStart(FIGURE_WIDTH)))], ...rows]);
  }
  screen.gap();
  screen.indented('Over batch lines, to three digits. Throughput includes idle time.', 0, dim);
  return screen.toString();
}
