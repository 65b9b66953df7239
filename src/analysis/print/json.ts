import type { Analysis } from '../../model/analysis.js';

/** The chart series and the details for a bug report are most of an analysis by size, so they are printed only on request. */
export function renderJson(analysis: Analysis, { series = false } = {}): string {
  return `${JSON.stringify(analysis, (key, value: unknown) => ((key === 'series' || key === 'details') && !series ? undefined : value), 2)}\n`;
}
