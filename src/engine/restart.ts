import type { Incident } from '../model/analysis.js';
import type { Problem } from '../model/finding.js';
import type { Matcher, Restart, Rule } from '../model/rule.js';
import { struckAtStart } from '../rules/errors/exceptions.js';
import { backAt, cameUp, isServer, lastGoodRun } from '../track/history/history.js';
import { spansNodes } from '../track/history/nodes.js';
import { failedStarts } from './chain.js';
import { sentence } from './evidence.js';
import { isSeenToEnd } from './harm.js';

function fromHistory(problem: Problem, rule: Rule): Restart {
  const { findings, root, worker } = problem;
  const lastDown = findings.findLast(({ harm, worker: struck }) => harm === 'down' && isServer(struck));
  if (!lastDown) {
    return rule.kind === 'cause'
      ? { answer: 'does-not-help', reason: 'no process is seen to end, and the cause would still be there' }
      : { answer: 'unknown', reason: 'no process is seen to be down, and the log does not show the cause' };
  }
  const { name } = lastDown.worker;
  if (backAt(lastDown.worker, lastDown.run, lastDown.end) < Infinity)
    return { answer: 'does-not-help', reason: `${name} is already back` };
  const together = spansNodes(lastDown.run) ? ', and all its nodes must restart together' : '';
  // A fragment has no start-up lines, but the frames of any of its errors can show that it was starting.
  const atStart = findings.some(
    (finding) =>
      (finding === root || (finding.harm === 'down' && finding.run === lastDown.run)) &&
      finding.match &&
      (finding.run.batches === 0 ? struckAtStart(finding.match) : finding.match.duringStart),
  );
  const ended = findings.some((finding) => finding.worker === lastDown.worker && isSeenToEnd(finding));
  if (cameUp(lastDown.run) && !atStart)
    return {
      answer: 'helps',
      reason: `${name} ${ended ? 'is down' : 'logs no work after it'}${together}. It may fail again until the cause is fixed`,
    };
  const repeats = failedStarts(problem).size > 1;
  if (!repeats && rule.family !== 'fault')
    return { answer: 'unknown', reason: 'one start failed, and the log does not show whether the next will' };
  const cure = lastGoodRun(worker, root.run) ? 'go back to the last good flags' : 'mend the cause first';
  return {
    answer: 'does-not-help',
    reason: `it ${repeats ? 'fails' : 'will fail'} the same way at each start; ${cure}`,
  };
}

/** Whether restarting the server as it is would help now. */
export function shouldRestart(problem: Problem, rule: Rule, state: Incident['state']): Restart {
  if (state === 'recovered') return { answer: 'does-not-help', reason: 'it is over, and the server is working' };
  const matcher: Matcher | undefined = problem.root.match?.matcher;
  const { answer, reason } = matcher?.restart ?? rule.detector.restart?.(problem, state) ?? fromHistory(problem, rule);
  return { answer, reason: sentence(reason) };
}
