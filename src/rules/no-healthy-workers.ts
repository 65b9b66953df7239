import { defineRule } from './shared/define.js';
import { outsideService } from './shared/service-hours.js';

export const noHealthyWorkers = defineRule({
  id: 'no-healthy-workers',
  title: 'No healthy workers',
  explanation: 'The router had no server that it considered healthy, so it turned requests away.',
  kind: 'cause',
  family: 'failed-request',
  source: 'sgl-model-gateway/src/routers/http/pd_router.rs',
  matchers: [
    {
      on: ['router', 'other', 'exception'],
      phrases: [
        'No available workers',
        'No available prefill workers',
        'No available decode workers',
        'workers available',
        'No healthy workers',
        'Failed to select PD pair',
        'no_available_workers',
        ' to become healthy',
      ],
      pattern: /No (?:\w+ ){0,2}workers|Failed to select|no_available|Timeout/,
      harm: 'failed',
      inWarnings: true,
      summary: ({ text }) =>
        `router: ${/No (?:available|healthy|\w+ workers)[^"}(]{0,100}|error=[^(]{1,120}/.exec(text)?.[0].replace('error=', '').trim() ?? text}`,
    },
    {
      on: ['router'],
      phrases: ['Failed job: type=AddWorker'],
      strength: 'generic',
      harm: 'none',
      summary: ({ text }) =>
        `the router gives up registering a worker: ${text.replace('Failed job: type=AddWorker, ', '')}`,
    },
    {
      stepId: 'probe-failed',
      on: ['router'],
      phrases: [
        'HTTP health check failed',
        'HTTP health check returned non-success',
        'gRPC health timed out',
        'gRPC health RPC error',
        'state transition: closed -> open',
      ],
      strength: 'echo',
      harm: 'none',
      summary: ({ text }) => `the router doubts a worker: ${text.replace(/: reqwest.*/, '')}`,
    },
  ],
  review: (finding, _sighting, log) =>
    outsideService(log, finding.begin) ? { ...finding, harm: 'none', quiet: true } : finding,
  explains: [{ effects: ['self', 'http-errors'], scope: 'peers', withinSeconds: 120 }],
  restart: () => ({
    answer: 'unknown',
    reason: 'restart a worker that is down. Restarting the router brings none back',
  }),
  advise: () => [
    {
      text: "This is the router's view of something else. Fetch the workers' logs from a few minutes earlier, and list what the router has registered (GET /workers). A crash, failed probes or a run of 5xx replies will have opened the breakers.",
      verify: "Each worker's /health answers from the router's host, and the router lists it as healthy.",
    },
  ],
});
