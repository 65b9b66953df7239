import { timeOf } from '../../model/entry.js';
import type { LogState, Run, Match, Worker } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { Subject } from '../../model/recognition.js';
import type { Advice } from '../../model/rule.js';
import { copyLine } from '../../privacy/copy.js';
import { formatDuration, shellWord } from '../../text/wording.js';
import { cameUp, servers } from '../../track/history/history.js';
import { matchesIn } from '../../track/history/lookup.js';
import { isFurtherNode } from '../../track/history/nodes.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { logEnd, makeFinding } from '../findings/findings.js';

const ID = 'start-unfinished';
/** A step that has no "begin" line takes seconds, so a stop after this much silence ended a start that was stuck. */
const STUCK_START = 120_000;
/** Large models load and compile in silence for many minutes, but seldom for this long. */
const NEVER_READY = 1_800_000;

function unfinished(log: LogState, worker: Worker, run: Run): Finding[] {
  const { launch, lastWords, stop, death } = run;
  const logLine = lastWords ? copyLine(lastWords) : launch;
  if (!logLine || run.unlogged || cameUp(run) || (death && !stop)) return [];
  const errors = matchesIn(log, run);
  // An error after its last words, or a node that never serves by itself, is not this rule's.
  if (
    errors.some(
      ({ matcher: { harm }, last }) =>
        (harm === 'fault' || harm === 'fatal') && last.order >= logLine.order && last.order < (stop?.order ?? Infinity),
    )
  )
    return [];
  if (isFurtherNode(run)) return [];
  const begin = timeOf(logLine);
  const next = worker.runs.find(({ number }) => number > run.number);
  const ended = stop ?? errors.find(({ ruleId }) => ruleId === ID)?.first ?? next?.launch;
  const silence = (ended ? timeOf(ended) : logEnd(log, begin, { worker })) - begin;
  // A start that is stopped in the middle of a step was only too slow for whoever stopped it.
  const stuck = stop
    ? silence >= STUCK_START && !/\bbegin\b|server_args/.test(logLine.text)
    : next
      ? false
      : ended || silence >= NEVER_READY;
  if (!ended && !stuck) return [];
  const words = logLine.text.replace(/^\[[^\]]*\] /, '');
  const then = silence >= 10_000 && begin >= 0 ? `, and is silent for ${formatDuration(silence / 1000)}` : '';
  const summary = `it never becomes ready${then}. Its last words: "${words}"`;
  const parts = {
    worker,
    run,
    summary,
    logLines: [logLine],
    end: begin + silence,
    holdsUntil: begin + silence,
  };
  if (stuck) return [makeFinding({ ruleId: ID, ...parts, harm: 'down', open: !ended })];
  return [
    makeFinding({
      ruleId: ID,
      ...parts,
      begin: stop ? timeOf(stop) : begin,
      strength: 'secondary',
      quiet: next !== undefined,
    }),
  ];
}

export const startUnfinishedDetector = defineDetector({
  review: (finding, { status }) => (status ? finding : null),
  find: (log) => servers(log).flatMap((worker) => worker.runs.flatMap((run) => unfinished(log, worker, run))),
});

export const beforeServerIsUp = ({ duringStart }: Subject): boolean => duringStart;

export function unstickTheStart({ incident: { root, worker } }: Situation<Match | undefined>): Advice[] {
  const [, lock] =
    /waiting for baton release at (\/[\w./-]{1,300}\/lock\w{0,80})$/.exec(root.logLines[0]?.text ?? '') ?? [];
  const verify = 'The server reaches "ready to roll".';
  const pod = root.match?.status?.fact.pod;
  if (pod)
    return [
      {
        text: `SGLang has not been started, so its flags are not the cause. Mend what Kubernetes names: the image, a secret or volume, an init container, or room on a node. kubectl describe pod ${shellWord(pod)} has the events.`,
        verify,
      },
    ];
  if (lock)
    return [
      {
        text: `The ranks wait for a kernel build's lock. If no compiler is running (pgrep -af 'hipcc|nvcc|ninja'), a killed build left it: delete ${shellWord(lock)} and start again. If one is, give the start more time.`,
        verify,
      },
    ];
  const text =
    root.harm === 'down' && !root.open
      ? `Start ${worker.name} again, and if it stops at the same place run py-spy dump on its sglang::scheduler processes. If something killed it, the kernel's lines (journalctl -k) or its supervisor will say so.`
      : `Wait if it is loading weights or compiling kernels (its processes are then busy in top). If they are idle, run py-spy dump on sglang::scheduler, and check that every node of ${worker.name} has started.`;
  return [{ text, verify }];
}
