import { timeOf } from '../model/entry.js';
import type { Sighting } from '../model/observed.js';
import type { Finding } from '../model/finding.js';
import { plural } from '../text/wording.js';
import { backAt, cameUp } from '../track/history.js';
import { defineRule } from './shared/define.js';
import { ofType } from './shared/exceptions.js';
import { fetchCommand } from './shared/exclusions.js';
import { makeFinding } from './shared/findings.js';
import { killedAllAtOnce } from './shared/kills.js';
import { POD_STOPS } from './external-stop/pods.js';

const DRAINING = /emaining number of requests (\d+)/;

function review(finding: Finding, { worker, run, lastText, matcher }: Sighting): Finding | null {
  // It is written after this run's death but stamped before it: an earlier server that shares the file.
  if (run.launch && run.death && finding.begin < timeOf(run.death) && run.death.order < (run.stop?.order ?? 0))
    return null;
  const next = worker.runs.find(({ number }) => number > run.number);
  // When the next start fails, the outage from then on belongs to that failure.
  const holdsUntil =
    next && !cameUp(next) && next.death
      ? finding.end
      : Math.min(backAt(worker, run, finding.end), finding.end + 1_800_000);
  const remaining = Number(DRAINING.exec(lastText)?.[1] ?? 0);
  const diedFirst = run.death !== null && run.death.order < (run.stop?.order ?? 0) && !cameUp(run);
  const neverServed = !cameUp(run) && !next && !diedFirst;
  const unclean =
    matcher.strength === 'placed' ||
    (remaining > 0 && !next && run.lastProgress !== null && timeOf(run.lastProgress) < finding.end);
  return {
    ...finding,
    holdsUntil,
    harm: neverServed || matcher.strength === 'placed' ? 'down' : 'none',
    // A stop is routine when the log shows a whole life before it, or a new one after it.
    quiet: diedFirst || (!neverServed && !unclean && (run.launch !== null || next !== undefined || run.batches >= 20)),
    summary: remaining > 0 ? `it is told to stop with ${plural(remaining, 'request')} in flight` : finding.summary,
  };
}

export const externalStop = defineRule({
  id: 'external-stop',
  title: 'Stopped from outside',
  explanation: 'Something outside the server, such as an operator or a supervisor, told it to stop.',
  kind: 'cause',
  family: 'teardown',
  source: 'python/sglang/srt/managers/tokenizer_manager.py',
  matchers: [
    {
      phrases: ['SIGTERM received. signum', 'Signal SIGTERM received while'],
      strength: 'generic',
      harm: 'stop',
      summary: 'it receives SIGTERM and shuts down',
      inWarnings: true,
    },
    { phrases: ['Gracefully exiting...'], strength: 'generic', harm: 'stop', summary: 'it drains and shuts down' },
    {
      on: ['unit'],
      when: ({ event, text }) =>
        event.kind === 'unit' && (event.action === 'stopping' || /status=(?:15\/TERM|2\/INT|143)/.test(text)),
      strength: 'generic',
      harm: 'stop',
    },
    {
      phrases: ['exit code', 'exitcode='],
      pattern: /(?:crashed with exit code |\(exit code: |failed with (?:an exit code |exitcode=))-?(?:15|2)\b/,
      strength: 'generic',
      harm: 'stop',
      inWarnings: true,
      summary: 'a child process is ended by SIGTERM or SIGINT',
    },
    {
      on: ['exception'],
      when: ofType(/^KeyboardInterrupt$|SignalException$/),
      strength: 'named',
      harm: 'stop',
      anyProgram: true,
      summary: ({ text }) => (text.startsWith('Keyboard') ? 'it is interrupted with Ctrl-C' : text),
    },
    {
      phrases: ['INFO:     Shutting down'],
      strength: 'generic',
      harm: 'stop',
      anyProgram: true,
      summary: 'the HTTP server is told to shut down',
    },
    // SGLang also calls this after a crash. With no error before it, a script has asked.
    {
      phrases: ['kill_process_tree called'],
      when: ({ wasServing }) => wasServing,
      strength: 'generic',
      harm: 'stop',
      summary: 'its process tree is ended on request',
    },
    {
      phrases: ['Offline Throughput Benchmark Result'],
      strength: 'generic',
      harm: 'stop',
      summary: 'the offline job finishes',
    },
    // Stops that nobody planned for this moment.
    {
      on: ['other', 'unit'],
      phrases: [
        'DUE TO TIME LIMIT',
        'DUE TO PREEMPTION',
        'failed liveness probe',
        'failed startup probe',
        'start operation timed out',
      ],
      strength: 'placed',
      harm: 'stop',
    },
    { phrases: [' CANCELLED AT '], strength: 'generic', harm: 'stop', anyProgram: true },
    ...POD_STOPS,
  ],
  review,
  find: ({ sightings }) =>
    sightings.filter(killedAllAtOnce).map(({ worker, run, first }) =>
      makeFinding({
        ruleId: 'external-stop',
        worker,
        run,
        summary: 'its processes are all killed at once with SIGKILL',
        marks: [first],
        probable: true,
      }),
    ),
  explains: [
    {
      effects: ['teardown', 'stall', 'unhandled-exception', 'host-oom', 'cuda-fault'],
      scope: 'run',
      withinSeconds: 600,
      excuses: true,
    },
    { effects: ['peer-gone', 'client-abort'], scope: 'peers', withinSeconds: 0, excuses: true },
    { effects: ['failed-request', 'pd-peer-lost', 'kv-transport-failure'], scope: 'peers', withinSeconds: 70 },
  ],
  lookalikes: ['host-oom'],
  advise: ({ worker, root }) => [
    {
      text: `${cameUp(root.run) ? 'SGLang did not fail: something told it to stop' : 'Something told it to stop before it was ready'}. Find who${fetchCommand(worker)}: an operator, a deploy, a job's time limit or a liveness probe. Take a server out of the router before stopping it, and give probes time for the start.`,
      verify: 'The next planned restart fails no request.',
    },
  ],
});
