import type { Analysis } from '../model/analysis.js';

/** For `JSON.stringify`. The chart series and the details are most of an analysis by size, so they are printed only on request. */
export function withoutDetails(key: string, value: unknown): unknown {
  return key === 'series' || key === 'details' ? undefined : value;
}

export function renderJson(analysis: Analysis, { series = false } = {}): string {
  return `${JSON.stringify(analysis, series ? undefined : withoutDetails, 2)}\n`;
}
