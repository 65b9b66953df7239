import { cannotTell, type Result } from '../../gate/report.js';
import { METRICS, type Figures, type Measurement, type Metric } from './metrics.js';
import type { CheckSettings } from './settings.js';

const BUDGETS = [
  ['maxBacklog', METRICS.backlog],
  ['maxQueue', METRICS.queue],
  ['maxFailedRequests', METRICS.failedRequests],
  ['maxRestarts', METRICS.restarts],
  ['maxKvUsage', METRICS.kvUsage],
  ['minPrefillThroughput', METRICS.prefillThroughput],
  ['minDecodeThroughput', METRICS.decodeThroughput],
  ['minRequests', METRICS.requests],
] as const;

export interface Limit {
  bound: 'max' | 'min';
  value: number;
  /** Where the value comes from, when the user did not give it. */
  origin?: string;
}

/** `maxBacklog` as `max-backlog`. */
export function dashed(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function hasBudget(settings: CheckSettings): boolean {
  return BUDGETS.some(([key]) => settings[key] !== undefined);
}

export function neverAppears(id: string, { label, needs }: Metric): Result {
  return cannotTell(id, `The log does not show ${label}. That needs ${needs}.`);
}

export function holdToLimit(
  id: string,
  metric: Metric,
  { value, atLeast, worker, evidence }: Measurement,
  limit: Limit,
): Result {
  const broken = limit.bound === 'max' ? value > limit.value : value < limit.value;
  const relation = {
    max: broken ? 'over the limit' : 'within the limit',
    min: broken ? 'below the minimum' : 'meets the minimum',
  }[limit.bound];
  const observed = `${metric.label} ${metric.format(value)}${atLeast && broken ? ' or more' : ''}${worker ? ` on ${worker}` : ''}`;
  return {
    id,
    status: broken ? 'failed' : 'passed',
    message: `${observed}, ${relation} of ${metric.format(limit.value)}${limit.origin ? ` (${limit.origin})` : ''}`,
    worker,
    observed: value,
    limit: limit.value,
    evidence: broken && evidence ? [evidence] : [],
  };
}

export function checkBudgets(figures: Figures, settings: CheckSettings): Result[] {
  return BUDGETS.flatMap(([key, metric]) => {
    const value = settings[key];
    if (value === undefined) return [];
    const measured = metric.measure(figures);
    return measured
      ? holdToLimit(dashed(key), metric, measured, { bound: key.startsWith('max') ? 'max' : 'min', value })
      : neverAppears(dashed(key), metric);
  });
}
