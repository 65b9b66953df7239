// What the lines around an error add to it.
import type { LogLine } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import { clip } from '../../text/wording.js';

/** A build tool's account of a failure, which says only that there was one. */
const BOOKKEEPING =
  /^\s*(?:FAILED: |ninja: |collect2: |make(?:\[\d+\])?: |\[\d+\/\d+\] |\d+ errors? )|[Ww]arning\b|linker command failed|^\S*(?:nvcc|hipcc|c\+\+|gcc|g\+\+) -/;
/** From the most telling to the least. */
const REASONS: readonly RegExp[] = [
  /cannot (?:find|open)|undefined (?:reference|symbol)|\bfatal(?: error)? {0,3}:|not found|Permission denied|No space left/,
  /\berror(?: [\w#-]{1,12})? ?: \S|Error[:(].|\bE[A-Z\d]\d{4}\b/,
];

/** The line under an error that says why: a compiler's, a linker's, Triton's or CANN's. */
export function reasonBelow({ below }: Match): LogLine | undefined {
  const lines = below.filter(({ text }) => !BOOKKEEPING.test(text));
  const caret = lines.findLastIndex(({ text }) => text.trim() === '^');
  return (
    REASONS.map((reason) => lines.find(({ text }) => reason.test(text))).find(Boolean) ??
    (caret < 0 ? undefined : lines[caret + 1])
  );
}

/** The nearest line under or above an error that matches. */
export function lineNear({ above, below }: Match, pattern: RegExp): LogLine | undefined {
  return below.find(({ text }) => pattern.test(text)) ?? above.findLast(({ text }) => pattern.test(text));
}

/** For a rule's `review`: adds the reason below the error to the finding's summary and evidence. */
export function withReason(finding: Finding, match: Match): Finding {
  const reason = reasonBelow(match);
  if (!reason) return finding;
  // A compiler begins with the whole path of its file.
  const said = clip(reason.text.trim().replace(/^\/\S*\//, ''), 200);
  const summary = finding.summary.includes(said) ? finding.summary : `${clip(finding.summary, 120)} — ${said}`;
  return { ...finding, summary, logLines: [...finding.logLines, reason] };
}
