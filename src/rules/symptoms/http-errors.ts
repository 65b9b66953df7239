import type { Matcher } from '../../model/rule.js';
import { defineRule } from '../shared/define.js';
import { ofType, passesThrough } from '../shared/exceptions.js';
import { outsideService } from '../shared/service-hours.js';

const ID = 'http-errors';

const HTTP_CLIENT_ERROR =
  /^(?:aiohttp|requests|urllib3?|httpx|httpcore|openai|http\.client)\.|^ConnectionRefusedError$/;

function replies(test: (status: number) => boolean, rest: Pick<Matcher, 'ledger' | 'summary'>): Matcher {
  return {
    on: ['response'],
    when: ({ event }) => event.kind === 'response' && test(event.status),
    strength: 'echo',
    harm: 'failed',
    anyProgram: true,
    ...rest,
  };
}

export const httpErrors = defineRule({
  id: ID,
  title: 'Requests failed',
  explanation: 'Requests were answered with errors.',
  kind: 'symptom',
  family: 'failed-request',
  source: 'python/sglang/srt/entrypoints/http_server.py',
  matchers: [
    replies((status) => status === 503, { ledger: 'refusal', summary: 'requests are refused with 503' }),
    replies((status) => status >= 500, { ledger: 'error', summary: 'requests end with a 5xx status' }),
    {
      // The Python balancer prints a traceback for each request that it cannot pass on, and stays up.
      on: ['exception'],
      when: passesThrough(/sglang_router\/mini_lb\.py/),
      strength: 'generic',
      harm: 'failed',
      ledger: 'error',
      summary: ({ text }) => `the balancer fails requests: ${text}`,
    },
    {
      // A client's own traceback says only that its request failed.
      on: ['exception'],
      when: (subject) => ofType(HTTP_CLIENT_ERROR)(subject) && !passesThrough(/\/srt\//)(subject),
      strength: 'generic',
      harm: 'failed',
      anyProgram: true,
    },
    {
      on: ['router'],
      phrases: ['server returned error status', 'Stream error from', 'Failed to send typed request'],
      pattern: /^(?!.*status=4)/,
      strength: 'echo',
      harm: 'failed',
    },
  ],
  // A server that is starting or draining is meant to refuse.
  review: (finding, { duringStart, run, first, matcher, worker }, log) =>
    matcher.ledger === 'refusal' &&
    (worker.role === 'router'
      ? outsideService(log, finding.begin)
      : duringStart || (run.stop && run.stop.order < first.order))
      ? { ...finding, harm: 'none', quiet: true }
      : finding,
  explains: [
    { effects: [ID], scope: 'peers', withinSeconds: 90 },
    { effects: ['no-healthy-workers'], scope: 'peers', withinSeconds: 70, only: 'root' },
  ],
  lookalikes: ['unbounded-queue', 'unhandled-exception', 'scheduler-hang'],
  advise: () => [
    {
      text: "No line says why. Fetch the logs of all servers behind the router for the same minutes, and a failed reply's body: SGLang puts the reason there.",
      verify: 'sgltriage names a cause from the fuller logs.',
    },
  ],
});
