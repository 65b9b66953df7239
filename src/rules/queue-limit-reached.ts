import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding } from '../model/rule.js';
import { numberSetting } from '../track/config.js';
import { isDisaggregated, workedDuring } from '../track/history.js';
import { defineRule } from './shared/define.js';
import { episodeFinding, episodesOf, makeFinding } from './shared/findings.js';

const ID = 'queue-limit-reached';

/** The scheduler logs nothing when it refuses. A 503 from a server that is busy with a queue is the only trace. */
function refusedWhileBusy(sighting: Sighting): Finding[] {
  const { worker, run, first, matcher } = sighting;
  if (
    matcher.ledger !== 'refusal' ||
    sighting.ruleId === ID ||
    worker.role === 'router' ||
    isDisaggregated(worker) ||
    run.stop
  )
    return [];
  const limit = numberSetting(run.config, 'max_queued_requests');
  const peak = worker.stats.peakQueue;
  const time = timeOf(first);
  const limitFits =
    limit === undefined
      ? run.config === null && sighting.lines >= 2 && (peak?.value ?? 0) > 0
      : (peak?.value ?? 0) >= limit / 2;
  if (
    !peak ||
    !limitFits ||
    !workedDuring(worker, time - 10_000, time + 10_000) ||
    (run.death && timeOf(run.death) <= time)
  )
    return [];
  const summary = `503s from a busy server whose queue peaks at ${peak.value}${limit === undefined ? '' : `, with --max-queued-requests ${limit}`}`;
  return [
    makeFinding({
      ruleId: ID,
      worker,
      run,
      summary,
      marks: [first, peak.mark],
      end: timeOf(sighting.last),
      probable: limit === undefined,
      harm: 'failed',
    }),
  ];
}

function find(log: Observed): Finding[] {
  const atLimit = episodesOf(log, ID).map((episode) =>
    episodeFinding(
      ID,
      episode,
      log,
      `the queue stays at its limit of ${episode.peak.reading.batch.queue}, so new requests are refused`,
    ),
  );
  return [...atLimit, ...log.sightings.flatMap(refusedWhileBusy)];
}

export const queueLimitReached = defineRule({
  id: ID,
  title: 'Queue limit reached',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/scheduler.py',
  matchers: [
    {
      phrases: ['The request queue is full', 'aborted by a higher priority request', 'Request waiting timeout reached'],
      harm: 'failed',
      inWarnings: true,
    },
    {
      on: ['router', 'other'],
      phrases: [
        'queue is full, returning 429',
        'queuing is disabled, returning 429',
        'already timed out in queue',
        'timed out waiting for token',
      ],
      harm: 'failed',
      advice: {
        text: "The router's own limiter refused them. Compare --max-concurrent-requests, --rate-limit-tokens-per-second and --queue-size with what the servers can take.",
        verify: 'The router logs no 429 or 408 at normal load.',
      },
    },
    {
      on: ['response'],
      when: ({ event }) => event.kind === 'response' && (event.status === 429 || event.status === 408),
      harm: 'failed',
      ledger: 'refusal',
      summary: 'requests are refused with 429 or 408',
    },
  ],
  detectors: [
    {
      id: ID,
      minLines: 3,
      measure({ queue, role }, _gauges, config) {
        const limit = config?.max_queued_requests;
        return typeof limit === 'number' && role === null && queue >= limit && queue <= limit + 1 ? queue : 0;
      },
    },
  ],
  find,
  explains: [
    { effects: ['self'], scope: 'peers', withinSeconds: 60 },
    // The router counts a 503 against the breaker, which then stays open for a minute.
    { effects: ['failed-request'], scope: 'peers', withinSeconds: 70 },
  ],
  lookalikes: ['gpu-oom', 'host-oom', 'unhandled-exception', 'scheduler-hang', 'kv-cache-exhausted'],
  advise: () => [
    {
      text: 'The limit did its job: there was more load than capacity. Add capacity, or have callers back off and retry. Raise the limit only if callers can wait longer.',
      verify: 'At the same load no request is refused.',
    },
  ],
});
