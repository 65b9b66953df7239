import type { Load } from '../../replay/load.js';
import type { Callers } from '../../replay/model.js';
import { stepSeconds } from '../../replay/step-times.js';
import { sum } from '../../util/sum.js';
import { formatNumber, listed, plural } from '../../text/wording.js';
import type { Plan } from './schema.js';

const PEAK_SECONDS = 30;

const meanSteps = (requests: Load['requests']): number => sum(requests, ({ steps }) => steps) / requests.length;

export function demandOf(
  { requests, server, speedMeasured, cachedShare }: Load,
  { patience }: Callers,
): Plan['demand'] {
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
    answerSeconds: hundredths(meanSteps(requests) * stepSeconds(server.steps, 1)),
    cachedShare: hundredths(cachedShare),
  };
}

export function assumptionsOf(
  { server, requests, answersSeen, cachedShare, retriesSeen, patienceIsRough }: Load,
  goal: Callers & { wait?: number },
  given: { timeoutSeconds?: number; maxQueued?: number; load?: number },
): string[] {
  const inert = server.disaggregated ? 'has no effect in PD mode' : 'is not in this release';
  const source =
    given.timeoutSeconds !== undefined
      ? 'as given'
      : patienceIsRough
        ? 'a rough estimate (--timeout sets it)'
        : 'as the log shows';
  const ms = [server.steps[0], server.steps.at(-1)].map((step) => formatNumber(1000 * (step?.seconds ?? 0)));
  const stepRange = `${[...new Set(ms)].join(' to ')} ms`;
  const room = [
    server.slots < Infinity ? plural(server.slots, 'slot') : [],
    server.kvTokens < Infinity ? plural(server.kvTokens, 'KV token') : [],
  ].flat();
  const assumptions = [
    given.maxQueued !== undefined && !server.canLimitQueue && `--max-queued-requests ${inert}, so it changes nothing.`,
    given.load !== undefined && `The load is ${given.load} times the logged one.`,
    goal.patience < Infinity
      ? `Callers wait ${formatNumber(goal.patience)} s for their whole answer, ${source}.`
      : 'No caller is seen to leave, so none times out (--timeout sets that).',
    goal.wait !== undefined && `The aim is a first token within ${formatNumber(goal.wait)} s (--wait).`,
    answersSeen
      ? `An answer takes about ${formatNumber(meanSteps(requests))} steps of ${stepRange}.`
      : "Answers take no time, since too few decode lines show them: a cap on all requests will be too low. Add decode's log, or a longer one.",
    room.length > 0 && `A scheduler has ${listed(room)}.`,
    cachedShare >= 0.05 && `${Math.round(cachedShare * 100)}% of each prompt is cached.`,
    retriesSeen > 0 && `The logged requests include retries, about ${retriesSeen} for each time-out.`,
    goal.retries > 0 &&
      `Callers retry ${plural(goal.retries, 'time')}${retriesSeen > 0 ? ' on top of that' : ''}, and the rows count attempts.`,
    goal.retries + retriesSeen === 0 && 'Callers do not retry (--retries).',
  ];
  return assumptions.filter((text) => text !== false);
}
