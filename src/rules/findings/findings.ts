import { timeOf, type LogLine } from '../../model/entry.js';
import type { Episode, LogState, Match } from '../../model/observed.js';
import type { EpisodeFinding, Finding, FindingBase } from '../../model/finding.js';
import type { RuleId } from '../../model/cause-id.js';
import { groupBy } from '../../util/group-by.js';
import { cameUp } from '../../track/history/history.js';

type Essentials = Pick<FindingBase, 'ruleId' | 'worker' | 'run' | 'summary' | 'logLines'> & Partial<FindingBase>;

/** A harmless, observed finding at its first line, unless told otherwise. */
export function makeFinding(parts: Essentials): FindingBase {
  const begin = parts.begin ?? timeOf(parts.logLines[0] as LogLine);
  const end = parts.end ?? begin;
  return {
    stepId: parts.ruleId,
    rank: '',
    explainsFrom: begin,
    holdsUntil: end,
    causedBy: begin,
    strength: 'byFrames',
    harm: 'none',
    open: false,
    quiet: false,
    probable: false,
    basis: 'observed',
    level: 0,
    ...parts,
    begin,
    end,
  };
}

/** An episode that no line has ended counts as open only if the log ends soon after it. */
const STILL_OPEN = 60_000;

export function episodeFinding(ruleId: RuleId, episode: Episode, log: LogState, summary: string): EpisodeFinding {
  const { worker, run, rank, peak, rises } = episode;
  const begin = timeOf((rises[0] ?? peak).reading.logLine);
  const end = timeOf(episode.end ?? episode.last);
  const open = !episode.end && !run.death && !run.stop && logEnd(log, end, episode) - end <= STILL_OPEN;
  const finding = makeFinding({
    ruleId,
    worker,
    run,
    rank,
    summary,
    logLines: [peak.reading.logLine],
    begin,
    end,
    open,
    level: peak.level,
  });
  return { ...finding, episode };
}

export function episodesOf(log: LogState, detectorId: string): Episode[] {
  return log.episodes.filter((episode) => episode.detectorId === detectorId);
}

/** A log without a clock can be compared only with itself. */
export function logEnd(log: LogState, time: number, { worker }: Pick<Finding, 'worker'>): number {
  return time >= 0 ? log.end : timeOf(worker.lastLine);
}

/**
 * One request can fail on prefill, on decode and at the router, so those counts are compared and not added.
 * Refused requests never reached a scheduler, so they come on top.
 */
export function countedMatches(matches: readonly Match[]): Match[] {
  const ledgers = groupBy(
    matches.filter(({ matcher }) => matcher.countsAs),
    ({ matcher: { countsAs }, worker }) => (countsAs === 'transfer' ? countsAs : `${countsAs} ${worker.role}`),
  );
  const fullest = (refused: boolean): Match[] =>
    [...ledgers.values()]
      .filter(([first]) => (first?.matcher.countsAs === 'refusal') === refused)
      .reduce((most, each) => (requestsOf(each) > requestsOf(most) ? each : most), []);
  return [...fullest(false), ...fullest(true)];
}

function requestsOf(matches: readonly Match[]): number {
  return matches.reduce((sum, { requests }) => sum + requests, 0);
}

export function countFailedRequests(matches: readonly Match[]): number {
  return requestsOf(countedMatches(matches));
}

/** Those that left a line, or those that are known to have left none, whichever is more: they overlap. */
export function countLostRequests(findings: readonly Finding[]): number {
  const unlogged = findings.reduce((sum, finding) => sum + (finding.unlogged ?? 0), 0);
  return Math.max(countFailedRequests(matchesOf(findings)), unlogged);
}

/** A failed restart is an outage from when the good run ended. A first start that fails took nothing away. */
export function outageStart({ begin, explainsFrom, run, worker }: Finding): number {
  return run === worker.runs[0] || cameUp(run) ? begin : Math.min(begin, explainsFrom);
}

export function matchesOf(findings: readonly Finding[]): Match[] {
  return findings.flatMap(({ match }) => match ?? []);
}
