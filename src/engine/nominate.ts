import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding, Harm, Rule } from '../model/rule.js';
import { makeFinding } from '../rules/shared/findings.js';
import { backAt, cameUp, LAST_WORDS } from '../track/history.js';

/** How long a server that never comes back is held to explain the trouble around it. */
const LONGEST_OUTAGE = 1_800_000;
const KERNEL_REACH = 60_000;
const IN_A_HARNESS = /unittest|_pytest|\/tests?\/|\btest_|bench|eval/;
const IN_A_REQUEST =
  /starlette|fastapi|uvicorn|entrypoints\/openai|multimodal\/processors|tokenizer_manager\.py:(?:generate_request|_tokenize|_validate|_wait_one)/;

/** Other ranks work on for a moment after one has failed, so a little progress proves nothing if a death follows. */
function survived({ run, last, matcher }: Sighting): boolean {
  const { lastProgress, lastProbe, lastReply, ready, death } = run;
  const time = timeOf(last);
  if (lastProgress && lastProgress.order > last.order && (!death || timeOf(lastProgress) - time > 5000)) return true;
  if (death) return false;
  // An idle server prints no batches, but it answers. So can one whose GPU is lost, hence not for a named fault.
  const answers =
    run.batches > 0 && [lastProbe, lastReply].some((answer) => answer && timeOf(answer) - time >= LAST_WORDS);
  return (
    (ready !== null && ready.order > last.order) ||
    (answers && (matcher.harm !== 'fault' || (matcher.strength ?? 'named') !== 'named'))
  );
}

/** A test, a benchmark or some other script that shares the log can fail while the server is fine. */
function isOthersError({ exception, run, namesOurStack }: Sighting): boolean {
  const frames = exception?.frames ?? [];
  if ((run.death && !run.stop) || (run.ready === null && run.batches === 0) || frames.length === 0) return false;
  // SGLang's test wrapper passes through its utilities.
  const inServer = frames.some((frame) => frame.includes('sglang/srt/') && !frame.includes('/srt/utils'));
  return !inServer && (frames.some((frame) => IN_A_HARNESS.test(frame)) || !namesOurStack);
}

/** Start-ups print errors and carry on. One that the start got past, before the error that SGLang calls fatal, was such. */
function withoutStartUpNoise(findings: readonly Finding[]): Finding[] {
  const fatal = findings.filter(
    ({ sighting, strength }) => sighting?.exception?.fatal && (strength === 'named' || strength === 'generic'),
  );
  const firstFatal = new Map(fatal.reverse().map((finding) => [finding.run, finding]));
  return findings.map((finding) => {
    const { sighting, run, end } = finding;
    const later = firstFatal.get(run);
    if (
      !later ||
      !sighting?.duringStart ||
      sighting.exception?.fatal ||
      sighting.matcher.harm === 'fatal' ||
      later.begin < end
    )
      return finding;
    const gotPast =
      later.begin - end > LAST_WORDS ||
      (later.begin - end > 2000 && (run.lastProgress?.order ?? -1) > sighting.last.order);
    return gotPast ? { ...finding, harm: 'none', quiet: true, holdsUntil: -Infinity } : finding;
  });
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
  if (survived(sighting) || isOthersError(sighting)) return 'none';
  const inRequest = exception?.frames.some((frame) => IN_A_REQUEST.test(frame)) && !sighting.duringStart;
  return matcher.harm === 'disruption' || inRequest ? 'failed' : 'down';
}

/** A start that fails also answers for the outage since the last good run ended. */
function outageBegan({ worker, run }: Sighting): number {
  if (cameUp(run) || !run.launch) return Infinity;
  const previous = worker.runs.findLast(({ number }) => number < run.number);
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
  return [...withoutStartUpNoise(sighted), ...[...rules.values()].flatMap((rule) => rule.find?.(log) ?? [])];
}
