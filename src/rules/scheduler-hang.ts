import { timeOf } from '../model/entry.js';
import type { Observed, Sighting, Worker } from '../model/observed.js';
import type { Finding } from '../model/rule.js';
import { formatDuration } from '../text/wording.js';
import { workAfter, workBefore } from '../track/history.js';
import { advise, restart } from './scheduler-hang/advice.js';
import { narrate } from './scheduler-hang/stacks.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { episodesOf, logEnd, makeFinding } from './shared/findings.js';
import { judgeStall, silenceBefore } from './shared/stalls.js';

const ID = 'scheduler-hang';
const SHORTEST_HANG = 45_000;
const RUSH = 180_000;

/** A hang begins when progress stopped. The watchdog speaks one to one and a half timeouts later. */
function backdate(finding: Finding, sighting: Sighting): Finding {
  const timeout = Number(figures(sighting, /watchdog_timeout=([\d.]+)/)[0] ?? 300) * 1000;
  const lastWork = workBefore(sighting.worker, finding.begin);
  const earliest = finding.begin - 1.5 * timeout - 30_000;
  const begin = lastWork ? Math.max(timeOf(lastWork), earliest) : finding.begin - timeout;
  return finding.begin < 0 ? finding : { ...finding, begin, explainsFrom: begin };
}

/** Three failures within a few minutes. An idle server sees the odd cancel too. */
function comeInARush(failures: readonly Sighting[]): boolean {
  const times = failures
    .flatMap(({ first, requests }) => Array<number>(Math.min(requests, 3)).fill(timeOf(first)))
    .sort((a, b) => a - b);
  return times.some((time, index) => (times[index + 2] ?? Infinity) - time <= RUSH);
}

/** Idle and hung look alike. What shows a hang is requests that fail for want of this worker while it says nothing. */
function silences(worker: Worker, log: Observed): Finding[] {
  const waitingForIt = (sighting: Sighting): boolean =>
    worker.role === 'prefill'
      ? sighting.worker.role === 'decode' &&
        sighting.first.text.includes('Decode transfer failed') &&
        /AbortReq|WaitingForInput/.test(sighting.text)
      : sighting.worker === worker && sighting.matcher.ledger === 'abort' && worker.role !== 'decode';
  const failures = log.sightings.filter(waitingForIt);
  const otherPrefills = log.workers.filter((other) => other !== worker && other.role === 'prefill');
  if (failures.length === 0) return [];

  return worker.work.flatMap(({ to }, index) => {
    const begin = timeOf(to);
    const next = worker.work[index + 1]?.from;
    const run = worker.runs.findLast(({ launch }) => !launch || launch.order <= to.order);
    const ending = run?.death ?? run?.stop;
    // A log that simply stops earlier than the others shows no silence.
    const covered = failures.some(({ first }) => first.source === to.source)
      ? logEnd(log, begin, { worker })
      : timeOf(worker.lastLine);
    const end = Math.min(next ? timeOf(next) : covered, ending && ending.order > to.order ? timeOf(ending) : Infinity);
    if (
      !run ||
      end - begin < SHORTEST_HANG ||
      otherPrefills.some((other) => (workAfter(other, begin + 15_000)?.time ?? Infinity) < end)
    )
      return [];

    const failed = failures.filter(({ first }) => timeOf(first) > begin + 15_000 && timeOf(first) <= end);
    // A full pool leaves prefill nothing to do, and very slow passes are far apart. Neither is a hang.
    const starved = [...episodesOf(log, 'kv-cache-exhausted'), ...episodesOf(log, 'prefill-slowdown')].some(
      ({ rises, last }) => timeOf(last) >= begin && rises.some(({ reading }) => timeOf(reading.mark) <= end),
    );
    if (starved || !comeInARush(failed)) return [];
    const summary = `no batch for ${formatDuration((end - begin) / 1000)} while requests wait and fail`;
    const open = !next && !ending;
    return [
      makeFinding({
        ruleId: ID,
        worker,
        run,
        summary,
        marks: [to],
        begin,
        end,
        causedBy: end,
        harm: 'down',
        strength: 'echo',
        probable: true,
        open,
      }),
    ];
  });
}

/** A failed health check blames the detokenizer whoever is stuck. With no batch just before it, that is the scheduler. */
function behindFailedProbe(sighting: Sighting): Finding[] {
  const { matcher, worker, run, first, last } = sighting;
  if (matcher.stepId !== 'health-check-failed' || run.batches === 0 || !run.lastProgress) return [];
  if (timeOf(run.lastProgress) >= timeOf(first) - 15_000) return [];
  const summary = `health checks fail: no output for ${formatDuration(silenceBefore(sighting) / 1000)}`;
  const parts = { ruleId: ID, worker, run, summary, end: timeOf(last), probable: true } as const;
  const finding = judgeStall(makeFinding({ ...parts, marks: [first], sighting }), sighting);
  return finding.harm === 'down' ? [finding] : [];
}

export const schedulerHang = defineRule({
  id: ID,
  title: 'Scheduler hang',
  kind: 'cause',
  family: 'stall',
  source: 'python/sglang/srt/utils/watchdog.py',
  matchers: [
    {
      phrases: ['atchdog timeout (self.watchdog_timeout'],
      pattern: /^(?!.*soft=True)/,
      strength: 'placed',
      harm: 'fatal',
    },
    { phrases: ['atchdog timeout (self.watchdog_timeout'], strength: 'placed', harm: 'fault' },
    // py-spy's own first line, and faulthandler's: someone may have taken the dump by hand.
    {
      phrases: [': sglang::scheduler', 'Timeout (0:'],
      pattern: /^(?:Process \d+: |Timeout \([\d:.]+\)!)/,
      strength: 'echo',
      harm: 'fault',
      probable: true,
      stacks: 'dump',
      summary: 'stacks are dumped',
    },
    // The watchdog dumps stacks first, and a paste may hold only that part.
    {
      phrases: ['Pyspy failed to dump PID', 'Pyspy failed (', 'Pyspy dump for PID'],
      strength: 'echo',
      harm: 'fault',
      probable: true,
      stacks: 'dump',
      summary: 'the watchdog dumps stacks',
    },
  ],
  review(finding, sighting) {
    // Newer builds also dump stacks after any crash.
    if (sighting.matcher.strength === 'echo' && sighting.run.death) return null;
    return backdate(finding, sighting);
  },
  find: (log) => [
    ...log.workers.flatMap((worker) => silences(worker, log)),
    ...log.sightings.flatMap(behindFailedProbe),
  ],
  steps: ['scheduler-hang-reported'],
  lookalikes: ['unbounded-queue', 'kv-cache-exhausted', 'host-oom', 'gpu-hardware'],
  ruleOut({ worker, findings, root }) {
    const lastFailure = findings.findLast(({ harm }) => harm !== 'none')?.end ?? root.end;
    const spans = worker.work.filter(({ from, to }) => timeOf(to) >= root.begin && timeOf(from) <= lastFailure);
    const edges = [root.begin, ...spans.flatMap(({ from, to }) => [timeOf(from), timeOf(to)]), lastFailure];
    const longest = Math.max(
      ...edges.map((time, index) => (index % 2 === 1 ? time - (edges[index - 1] as number) : 0)),
    );
    if (spans.length === 0 || longest >= SHORTEST_HANG) return null;
    return {
      reason:
        longest <= 10_000 ? 'batches never paused' : `batches paused for ${formatDuration(longest / 1000)} at most`,
    };
  },
  narrate,
  advise,
  restart,
});
