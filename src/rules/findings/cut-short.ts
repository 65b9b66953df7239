// Failures with no error line, whose frames still show in whose code they struck.
import { timeOf } from '../../model/entry.js';
import type { Stack } from '../../model/neighbourhood.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { RuleId } from '../../model/cause-id.js';
import { LAST_WORDS } from '../../track/history/history.js';
import { makeFinding } from './findings.js';

/** A library shows within this many frames of a crash in it. The C library and the GPU's driver can lie further in. */
const INNERMOST = { crash: 6, cut: 3, dump: 0 };
const SEGFAULT = /Seg(?:mentation |)fault|signal 11|SIGSEGV/;
/** A signal handler prints its own frames first. */
const HANDLER = /ucs_(?:handle_error|error_signal|debug)|signal_?handler|__restore_rt|__sigaction|^raise$|^abort$/i;

/** Where the exception line follows, it speaks for the traceback. */
export function isCut({ matcher, run, first }: Match): boolean {
  return matcher.stacks === 'cut' && !(run.lastException && run.lastException.order > first.order);
}

export function isSegfault({ matcher, text }: Match): boolean {
  return matcher.stacks === 'crash' && SEGFAULT.test(text);
}

/** The innermost frames under a segfault or a cut traceback. */
export function innermostFrames({ stacks }: Match): Stack['frames'] {
  const stack = stacks.find(({ kind, frames }) => kind !== 'dump' && frames.length > 0);
  return stack?.frames.filter((frame) => !HANDLER.test(frame.function)).slice(0, INNERMOST[stack.kind]) ?? [];
}

/** A probable finding of another rule, made of a line that only says that a process ended. */
export function probableEnd(ruleId: RuleId, match: Match, parts: Pick<Finding, 'summary' | 'logLines'>): Finding[] {
  const { worker, run, rank, first } = match;
  const begin = timeOf(first);
  if (run.lastProgress && timeOf(run.lastProgress) - begin > LAST_WORDS) return [];
  const finding = makeFinding({ ruleId, worker, run, rank, begin, harm: 'down', probable: true, ...parts });
  return [{ ...finding, match }];
}

/** For a rule's `find`: the segfaults and cut tracebacks that end inside a library. */
export function endsInside(log: LogState, ruleId: RuleId, library: RegExp): Finding[] {
  return log.matches.flatMap((match) => {
    if (!isSegfault(match) && !isCut(match)) return [];
    const frame = innermostFrames(match).find(({ file, function: name }) => library.test(`${file}:${name}`));
    if (!frame) return [];
    const place = frame.function || frame.file.slice(frame.file.lastIndexOf('/') + 1);
    const summary = `${isCut(match) ? 'a traceback is cut short' : 'a segfault'} inside ${place}`;
    return probableEnd(ruleId, match, { summary, logLines: [match.first, frame.logLine] });
  });
}
