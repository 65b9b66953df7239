// What a maintainer needs to see of an incident, beyond its chain.
import { deploymentOf } from '../deployment/deployment.js';
import { namedRange } from '../deployment/release.js';
import type { Incident } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { Frame } from '../model/neighbourhood.js';
import type { Match } from '../model/observed.js';
import type { Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { matchesOf } from '../rules/findings/findings.js';
import { safeText } from '../privacy/safe-text.js';
import { toEvidence } from './evidence.js';

type Details = NonNullable<Incident['details']>;

function indented(text: string): string {
  return (/^ {0,20}/.exec(text)?.[0] ?? '') + safeText(text);
}

/** The frame as it was printed, with its line number and without the envelope. */
function frameLine({ logLine: { text }, function: name }: Frame): string {
  const start = text.search(/File "|frame #/);
  return safeText(text.slice(start >= 0 ? start : Math.max(text.indexOf(name), 0)));
}

function errorLines({ errorContext, first, text, exception, above, below }: Match): string[] {
  // A message of several lines goes on directly under its first.
  const rest = below.filter(({ line }, index) => line === first.line + index + 1).map((logLine) => logLine.text);
  const lines =
    errorContext.traceback.length > 1
      ? errorContext.traceback
      : [...(exception ? [] : above.map((logLine) => logLine.text)), text];
  return [...lines, ...rest].map(indented);
}

function stacksOf(problem: Problem, rule: Rule, matches: readonly Match[]): Details['stacks'] {
  const [crash] = matches.flatMap(({ stacks }) => stacks).filter(({ kind, frames }) => kind !== 'dump' && frames[0]);
  const groups = rule.detector.stacks?.(problem) ?? (crash ? [{ ranks: [crash.rank], stack: crash }] : []);
  return groups.map(({ ranks, stack }) => ({ ranks: ranks.filter(Boolean), frames: stack.frames.map(frameLine) }));
}

function lastBatches({ root, worker, end }: Problem, matches: readonly Match[]): readonly LogLine[] {
  const seen = matches.find(({ errorContext }) => errorContext.batches.length > 0);
  if (seen) return seen.errorContext.batches;
  if (root.episode) return root.episode.rises.map(({ reading }) => reading.logLine);
  return root.run === worker.runs.at(-1) ? worker.lastBatches().filter((logLine) => timeOf(logLine) <= end) : [];
}

export function detailsOf(problem: Problem, rule: Rule): Details {
  const { root, worker, findings } = problem;
  const own = findings.filter((finding) => finding.worker === worker);
  const { run } = own.includes(root) ? root : (own[0] ?? root);
  const matches = [...new Set(matchesOf(own.filter((finding) => finding.run === run)))];
  const { release, vendor, mode, resolved, flags } = deploymentOf(worker, run, root.match);
  // A cause that printed no traceback, such as a hardware fault, may have raised one further on.
  const raised = root.match?.exception
    ? undefined
    : matches.find(
        ({ errorContext, matcher }) => errorContext.traceback.length > 1 && matcher.strength !== 'secondary',
      );
  const quoted = [...new Set([root.match ?? matches[0], raised])].filter((each) => each !== undefined);
  return {
    release: namedRange(release),
    vendor,
    mode,
    gpuMemoryGb: resolved.freeAtStartGb ?? null,
    modelClass: resolved.modelClass ?? null,
    flags: Object.fromEntries(flags),
    errors: quoted.map((match) => ({ rank: match.rank || null, lines: errorLines(match) })),
    stacks: stacksOf(problem, rule, matches),
    lastBatches: lastBatches(problem, matches)
      .filter(({ query }) => !query)
      .map(toEvidence),
  };
}
