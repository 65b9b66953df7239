import { timeOf } from '../model/entry.js';
import { makeFinding } from '../model/findings.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding, Harm, Rule } from '../model/rule.js';
import { backAt, cameUp } from '../model/workers.js';

/** How long a server that never comes back is held to explain the trouble around it. */
const LONGEST_OUTAGE = 1_800_000;
const KERNEL_REACH = 60_000;
const IN_A_HARNESS = /unittest|_pytest|\/tests?\/|\btest_|bench|eval/;
const IN_A_REQUEST =
  /starlette|fastapi|uvicorn|entrypoints\/openai|multimodal\/processors|tokenizer_manager\.py:(?:generate_request|_tokenize|_validate|_wait_one)/;

/** Other ranks work on for a moment after one has failed, so a little progress proves nothing if a death follows. */
function survived({ run, last }: Sighting): boolean {
  const { lastProgress, death } = run;
  if (run.ready && run.ready.order > last.order && !death) return true;
  if (!lastProgress || lastProgress.order < last.order) return false;
  return !death || timeOf(lastProgress) - timeOf(last) > 5000;
}

/** A test or a benchmark that shares the log can fail while the server is fine. */
function isHarnessError({ exception, run }: Sighting): boolean {
  const frames = exception?.frames ?? [];
  const serverIsUp = !run.death && (run.ready !== null || run.batches > 0);
  return (
    serverIsUp && frames.some((frame) => IN_A_HARNESS.test(frame)) && !frames.some((frame) => frame.includes('/srt/'))
  );
}

function harmOf(sighting: Sighting, log: Observed): Harm {
  const { matcher, exception, worker } = sighting;
  if (matcher.harm === 'stop') return 'none';
  if (matcher.harm === 'fatal' || exception?.fatal) return 'down';
  // Another line gave a better reason for each of its requests.
  if (matcher.ledger && sighting.requests === 0) return 'none';
  if (matcher.harm !== 'fault' && matcher.harm !== 'disruption') return matcher.harm;
  // The kernel's word is harm by itself only when there is no server's log to show the effect.
  if (worker.role === 'host') return log.workers.some(({ recognised }) => recognised) ? 'none' : 'down';
  if (survived(sighting) || isHarnessError(sighting)) return 'none';
  const inRequest = exception?.frames.some((frame) => IN_A_REQUEST.test(frame)) && !sighting.duringStart;
  return matcher.harm === 'disruption' || inRequest ? 'failed' : 'down';
}

/** A start that fails also answers for the outage since the last good run ended. */
function outageBegan({ worker, run }: Sighting): number {
  if (cameUp(run) || !run.launch) return Infinity;
  const previous = worker.runs[worker.runs.indexOf(run) - 1];
  return timeOf(previous?.stop ?? run.launch);
}

function fromSighting(sighting: Sighting, log: Observed): Finding {
  const { ruleId, matcher, worker, run, rank, first, last, text } = sighting;
  const harm = harmOf(sighting, log);
  const [begin, end] = [timeOf(first), timeOf(last)];
  const downUntil = harm === 'down' ? Math.min(backAt(worker, run, end), end + LONGEST_OUTAGE) : end;
  return makeFinding({
    ruleId,
    stepId: matcher.stepId ?? ruleId,
    worker,
    run,
    rank,
    begin,
    end,
    explainsFrom: harm === 'down' ? Math.min(begin, outageBegan(sighting)) : begin,
    holdsUntil: worker.role === 'host' ? end + KERNEL_REACH : downUntil,
    strength: matcher.strength ?? 'named',
    harm,
    quiet: harm === 'none' && (matcher.ledger !== undefined || (sighting.duringStart && cameUp(run))),
    probable: matcher.probable ?? false,
    summary: typeof matcher.summary === 'function' ? matcher.summary(sighting) : (matcher.summary ?? text.trim()),
    marks: [first],
    sighting,
  });
}

/** Every finding that the rules make of the log. */
export function nominate(log: Observed, rules: ReadonlyMap<string, Rule>): Finding[] {
  const sighted = log.sightings.flatMap((sighting) => {
    const finding = fromSighting(sighting, log);
    const review = rules.get(sighting.ruleId)?.review;
    return (review ? review(finding, sighting, log) : finding) ?? [];
  });
  return [...sighted, ...[...rules.values()].flatMap((rule) => rule.find?.(log) ?? [])];
}
