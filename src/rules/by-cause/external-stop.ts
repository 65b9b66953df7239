import { timeOf } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { Subject } from '../../model/recognition.js';
import type { Advice } from '../../model/rule.js';
import { plural, shellWord } from '../../text/wording.js';
import { backAt, cameUp } from '../../track/history/history.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { fetchCommand } from '../findings/exclusions.js';
import { makeFinding } from '../findings/findings.js';
import { killedAllAtOnce } from '../errors/kills.js';
import { factOf, previousLog, probeOf } from '../errors/pods.js';

const DRAINING = /emaining number of requests (\d+)/;

function review(finding: Finding, { worker, run, lastText, matcher }: Match): Finding | null {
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
    matcher.strength === 'byFrames' ||
    (remaining > 0 && !next && run.lastProgress !== null && timeOf(run.lastProgress) < finding.end);
  return {
    ...finding,
    holdsUntil,
    harm: neverServed || matcher.strength === 'byFrames' ? 'down' : 'none',
    // A stop is routine when the log shows a whole life before it, or a new one after it.
    quiet: diedFirst || (!neverServed && !unclean && (run.launch !== null || next !== undefined || run.batches >= 20)),
    summary: remaining > 0 ? `it is told to stop with ${plural(remaining, 'request')} in flight` : finding.summary,
  };
}

export const externalStopDetector = defineDetector({
  review,
  find: ({ matches }) =>
    matches.filter(killedAllAtOnce).map(({ worker, run, first }) =>
      makeFinding({
        ruleId: 'external-stop',
        worker,
        run,
        summary: 'its processes are all killed at once with SIGKILL',
        logLines: [first],
        probable: true,
      }),
    ),
});

export const serverWasServing = ({ wasServing }: Subject): boolean => wasServing;

export function unitIsStopped({ event, text }: Subject): boolean {
  return event.kind === 'unit' && (event.action === 'stopping' || /status=(?:15\/TERM|2\/INT|143)/.test(text));
}

export function interruptSummary({ text }: Match): string {
  return text.startsWith('Keyboard') ? 'it is interrupted with Ctrl-C' : text;
}

/** A probe that kills a hung server is doing its job, so it is loosened only when the server was starting or at work. */
export function mendKillingProbe({ match }: Situation): Advice {
  const verify = 'The restart count in kubectl get pods stays the same.';
  const { run } = match;
  const fact = factOf(match);
  if (probeOf(fact) === 'startup' || !cameUp(run))
    return {
      text: 'The probe ended it before it was ready. Give the container a startupProbe whose failureThreshold × periodSeconds is longer than the slowest start: the liveness probe waits for that one.',
      verify,
    };
  const loosen = "raise the probe's timeoutSeconds above the 20 s that /health may take, and its failureThreshold";
  const look = run.unlogged ? `Fetch ${previousLog(fact)} to see why it did not answer.` : 'Look at its last lines.';
  return {
    text: `${look} If it was still printing batches, it was only busy: ${loosen}. If it had gone silent it hung, and the probe was right: run py-spy dump on sglang::scheduler next time.`,
    verify,
  };
}

export function afterPodRemoval({ match }: Situation): Advice {
  const { pod, detail, what } = factOf(match);
  const stays = 'The next pod is not removed.';
  if (/ephemeral|DiskPressure|EmptyDir/i.test(detail))
    return {
      text: "It ran out of local disk. Keep weights and caches on a volume, or raise the ephemeral-storage request and limit, or the emptyDir's sizeLimit.",
      verify: stays,
    };
  return {
    text:
      what === 'evicted' && detail === ''
        ? `The table does not say why. Fetch kubectl describe pod ${shellWord(pod)}: its Message names what the node was short of.`
        : "SGLang did not fail: Kubernetes took the pod away. Look at its node's events, and use a PodDisruptionBudget against drains and a higher PriorityClass against preemption.",
    verify: stays,
  };
}

export function findWhoStoppedIt({ incident: { worker, root } }: Situation<Match | undefined>): Advice {
  return {
    text: `${cameUp(root.run) ? 'SGLang did not fail: something told it to stop' : 'Something told it to stop before it was ready'}. Find who${fetchCommand(worker)}: an operator, a deploy, a job's time limit or a liveness probe. Take a server out of the router before stopping it, and give probes time for the start.`,
    verify: 'The next planned restart fails no request.',
  };
}
