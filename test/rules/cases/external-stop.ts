import { at, crash, launch, ready, routerReply, serving, sigquit, times } from '../../support/lines.js';
import { ended, event, listOf, OLD, pod, PROBE_FAILED, PROBE_KILL, running } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const sigterm = (second: number) => [
  at(second, 'SIGTERM received. signum=None frame=None. Draining requests and shutting down...'),
  at(second, 'Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...'),
  sigquit(second),
];

export default {
  fires: {
    "a peer's complaint that loses no request": {
      log: [launch(0), ready(1), serving(2), sigterm(60), at(61, 'Session 10.0.0.9:1 failed.', 'TP0')],
      as: 'warning',
      says: 'it receives SIGTERM and shuts down',
    },
    "systemd's start timeout": {
      log: [
        `Jun 18 20:00:00 h python3[5]: ${launch(0)}`,
        'Jun 18 20:01:30 h systemd[1]: sglang.service: start operation timed out. Terminating.',
      ],
      says: 'sglang.service: start operation timed out. Terminating.',
    },
    'a stop before the server is up': { log: [launch(0), sigterm(90)], says: 'it receives SIGTERM and shuts down' },
    'a stop that fails requests': {
      log: [launch(-900), ready(-800), serving(0), sigterm(20), times(4, (n) => routerReply(25 + n, 502))],
      says: 'it receives SIGTERM and shuts down',
    },
    "a job's time limit": {
      log: [serving(0), 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 DUE TO TIME LIMIT ***'],
      says: 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20',
    },
    'a fragment with only the stop': { log: sigterm(0), as: 'warning', says: 'it receives SIGTERM and shuts down' },
    'a kill by a startup probe': {
      log: listOf(event(OLD, 60, 'Killing', PROBE_KILL.replace('liveness', 'startup'))),
      says: 'Give the container a startupProbe',
    },
    'a kill by a liveness probe, with no log to say whether it was starting': {
      log: listOf(event(OLD, 60, 'Killing', PROBE_KILL)),
      says: `Fetch kubectl logs ${OLD} -c sglang --previous`,
    },
    'a SIGKILL just after a failed probe': {
      log: listOf(
        pod(OLD, { state: running(100), lastState: ended('Error', 137, 0, 95), restarts: 1 }),
        event(OLD, 64, 'Unhealthy', PROBE_FAILED),
      ),
      says: 'is ended after a failed probe',
    },
    'an eviction for disk space': {
      log: listOf(event(OLD, 60, 'Evicted', 'The node was low on resource: ephemeral-storage.')),
      says: 'It ran out of local disk',
    },
    'a preemption': {
      log: listOf(event(OLD, 60, 'Preempted', 'Preempted by pod 1234 on node gpu03')),
      says: 'Kubernetes took the pod away',
    },
  },
  examples: [
    at(0, 'Signal SIGTERM received while health check failed. Force exiting.'),
    at(0, 'Gracefully exiting... Remaining number of requests 0.'),
    at(0, 'Subprocess scheduler_0 (pid=9) crashed with exit code -15. Triggering SIGQUIT for cleanup...'),
    at(0, 'Child process unexpectedly failed with exitcode=15. pid=9'),
    at(0, 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 DUE TO PREEMPTION ***'),
    [serving(-20), 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 ***'],
    at(0, 'Container sglang failed liveness probe, will be restarted'),
    at(0, 'Container sglang failed startup probe, will be restarted'),
    at(0, 'INFO:     Shutting down'),
    [serving(-20), at(0, 'kill_process_tree called: parent_pid=1, include_parent=False, pid=1')],
    [serving(-20), '====== Offline Throughput Benchmark Result ======='],
    crash(0, 'KeyboardInterrupt'),
    'Jun 18 20:00:00 h systemd[1]: sglang.service: Main process exited, code=killed, status=15/TERM',
  ],
  nearMisses: {
    'a clean end': { log: [launch(0), ready(1), serving(2), sigterm(60)] },
    'a stop after a crash': { log: [serving(0), crash(20, 'KeyError: 1'), sigterm(21)], is: 'unhandled-exception' },
    'the drain of an earlier server in the same file': {
      log: [
        launch(0),
        at(
          9,
          "ERROR:    [Errno 98] error while attempting to bind on address ('0.0.0.0', 30000): address already in use",
        ),
        at(-30, 'Gracefully exiting... Remaining number of requests 1.'),
      ],
      is: 'port-in-use',
    },
  },
} satisfies RuleCases;
