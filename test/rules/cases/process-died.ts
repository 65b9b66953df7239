import { at, ready, serving, sigquit } from '../../support/lines.js';
import { ended, inPod, listOf, OLD, pod, waiting } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a segfault, in the frames of the thread that it struck': {
      log: [
        serving(0),
        'Fatal Python error: Segmentation fault',
        '',
        'Thread 0x7e (most recent call first):',
        '  File "/lib/threading.py", line 3 in wait',
        '',
        'Current thread 0x7f (most recent call first):',
        '  File "/venv/xgrammar/matcher.py", line 3 in accept_token',
        sigquit(21),
      ],
      says: 'Set --grammar-backend llguidance: it fails inside XGrammar, at accept_token (matcher.py)',
    },
    'an abort in the allocator': {
      log: [
        serving(0),
        'double free or corruption (!prev)',
        at(20, 'Subprocess scheduler_0 (pid=7) crashed with exit code -6.'),
      ],
      says: 'issues for "double free or corruption (!prev)"',
    },

    'a sigquit alone': { log: [sigquit(0), 'Killed'], says: 'journalctl -k' },
    'a segfault': {
      log: [
        serving(0),
        at(20, 'Subprocess scheduler_0 (pid=7) crashed with exit code -11. Triggering SIGQUIT for cleanup...'),
      ],
      says: 'Exit code -11 is SIGSEGV',
    },
    'a container that keeps ending, without its log': {
      log: listOf(pod(OLD, { state: waiting('CrashLoopBackOff'), lastState: ended('Error', 139, 0, 60), restarts: 4 })),
      says: 'ends (exit code 139, 4 restarts, now in CrashLoopBackOff)',
    },
    'restarts that only a table shows': {
      log: [inPod(OLD, serving(0)), `${OLD}   1/1   Running   3 (2d ago)   9d`],
      as: 'warning',
      says: 'has restarted 3 times, and the input does not show why',
    },
  },
  examples: [
    ...[
      'SIGQUIT received. signum=None, frame=None.',
      'Rank 0 scheduler died during initialization (exit code: 1).',
      'Rank 0 scheduler is dead. Please check if there are relevant logs.',
      'Child process unexpectedly failed with an exit code 256. pid=9',
    ].map((line) => at(0, line)),
    ...[
      '!!!!!!! Segfault encountered !!!!!!!',
      '[n1:7:0:9] Caught signal 11 (address not mapped)',
      '*** SIGSEGV received at time=1 on cpu 3 ***',
      'Segmentation fault (core dumped)',
      'terminate called without an active exception',
      'Killed',
      'asyncio.exceptions.CancelledError',
      'EOFError',
      'exited with code 137',
      'WARN exited: llm (exit status 1; not expected)',
      'srun: error: n1: task 0: Killed',
      'mpirun noticed that process rank 0 on node n1 exited on signal 9 (Killed).',
      "sglang.service: Failed with result 'signal'.",
    ].map((line) => [serving(0), line]),
    [
      'Jun 18 20:00:00 gpu01 sglang.service[7]: ' + ready(0),
      'Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: Main process exited, code=exited, status=1/FAILURE',
    ],
  ],
  nearMisses: {
    'a helper process that ends while the server works on': {
      log: [serving(0), at(20, 'Child process unexpectedly failed with an exit code 0. pid=9'), serving(22)],
    },
  },
} satisfies RuleCases;
