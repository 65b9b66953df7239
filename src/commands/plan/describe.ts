import type { Load } from '../../replay/load.js';
import { waitTarget, type Goal } from '../../replay/options.js';
import { sum } from '../../util/sum.js';
import { formatNumber } from '../../text/wording.js';
import type { Plan } from './schema.js';

const PEAK_SECONDS = 30;

export function demandOf({ requests, server, speedMeasured, cachedShare }: Load, { patience }: Goal): Plan['demand'] {
  let [oldest, inWindow, peak] = [0, 0, 0];
  for (const { at, tokens } of requests) {
    inWindow += tokens;
    for (let old; (old = requests[oldest]) && old.at <= at - PEAK_SECONDS; oldest++) inWindow -= old.tokens;
    peak = Math.max(peak, inWindow);
  }
  const seconds = Math.max((requests.at(-1)?.at ?? 0) - (requests[0]?.at ?? 0), 1);
  const extra = requests.filter(({ normal }) => !normal);
  const hundredths = (value: number): number => Math.round(value * 100) / 100;
  return {
    requests: requests.length,
    longPrompts: extra.length,
    longPromptTokens:
      extra.length > 0 ? Math.round(sum(extra, ({ promptTokens }) => promptTokens) / extra.length) : null,
    meanTokensPerSecond: Math.round(sum(requests, ({ tokens }) => tokens) / seconds),
    peakTokensPerSecond: Math.round(peak / Math.min(PEAK_SECONDS, seconds)),
    capacityTokensPerSecond: Math.round(server.tokensPerSecond * server.workers * server.schedulersPerWorker),
    capacityMeasured: speedMeasured,
    patienceSeconds: patience < Infinity ? patience : null,
    answerSeconds: hundredths(server.answerSeconds),
    cachedShare: hundredths(cachedShare),
  };
}

export function assumptionsOf(
  { server, answersSeen, cachedShare }: Load,
  goal: Goal,
  given: { timeoutSeconds?: number; maxQueued?: number; load?: number },
): string[] {
  const inert = server.disaggregated ? 'has no effect in PD mode' : 'is not in this release';
  const source = given.timeoutSeconds === undefined ? 'as the log shows' : 'as given';
  const assumptions = [
    given.maxQueued !== undefined && !server.canLimitQueue && `--max-queued-requests ${inert}, so it changes nothing.`,
    given.load !== undefined && `The load is ${given.load} times the logged one.`,
    goal.patience < Infinity
      ? `Callers wait ${formatNumber(goal.patience)} s for their whole answer, ${source}.`
      : 'No caller is seen to leave, so none times out (--timeout sets that).',
    waitTarget(goal) < Infinity && `The aim is a first token within ${formatNumber(waitTarget(goal))} s (--wait).`,
    answersSeen
      ? `An answer takes ${server.answerSeconds.toFixed(1)} s.`
      : "Answers take no time, since too few decode lines show them: a cap on all requests will be too low. Add decode's log, or a longer one.",
    server.slots < Infinity && `A scheduler answers ${formatNumber(server.slots)} requests at once.`,
    cachedShare >= 0.05 && `${Math.round(cachedShare * 100)}% of each prompt is cached.`,
    'Refused callers do not retry, and added workers share the load evenly.',
  ];
  return assumptions.filter((text) => text !== false);
}
