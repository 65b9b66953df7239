import { timeOf, type Mark } from '../../model/entry.js';
import type { Episode, Observed, Sighting } from '../../model/observed.js';
import type { EpisodeFinding, Finding, FindingBase } from '../../model/finding.js';
import type { RuleId } from '../../model/cause-id.js';
import { groupBy } from '../../text/group-by.js';
import { cameUp } from '../../track/history.js';

type Essentials = Pick<FindingBase, 'ruleId' | 'worker' | 'run' | 'summary' | 'marks'> & Partial<FindingBase>;

/** A harmless, observed finding at its first mark, unless told otherwise. */
export function makeFinding(parts: Essentials): FindingBase {
  const begin = parts.begin ?? timeOf(parts.marks[0] as Mark);
  const end = parts.end ?? begin;
  return {
    stepId: parts.ruleId,
    rank: '',
    explainsFrom: begin,
    holdsUntil: end,
    causedBy: begin,
    strength: 'placed',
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

export function episodeFinding(ruleId: RuleId, episode: Episode, log: Observed, summary: string): EpisodeFinding {
  const { worker, run, rank, peak, rises } = episode;
  const begin = timeOf((rises[0] ?? peak).reading.mark);
  const end = timeOf(episode.end ?? episode.last);
  const open = !episode.end && !run.death && !run.stop && logEnd(log, end, episode) - end <= STILL_OPEN;
  const finding = makeFinding({
    ruleId,
    worker,
    run,
    rank,
    summary,
    marks: [peak.reading.mark],
    begin,
    end,
    open,
    level: peak.level,
  });
  return { ...finding, episode };
}

export function episodesOf(log: Observed, detectorId: string): Episode[] {
  return log.episodes.filter((episode) => episode.detectorId === detectorId);
}

/** A log without a clock can be compared only with itself. */
export function logEnd(log: Observed, time: number, { worker }: Pick<Finding, 'worker'>): number {
  return time >= 0 ? log.end : timeOf(worker.lastLine);
}

/**
 * One request can fail on prefill, on decode and at the router, so those counts are compared and not added.
 * Refused requests never reached a scheduler, so they come on top.
 */
export function countedSightings(sightings: readonly Sighting[]): Sighting[] {
  const ledgers = groupBy(
    sightings.filter(({ matcher }) => matcher.ledger),
    ({ matcher: { ledger }, worker }) => (ledger === 'transfer' ? ledger : `${ledger} ${worker.role}`),
  );
  const fullest = (refused: boolean): Sighting[] =>
    [...ledgers.values()]
      .filter(([first]) => (first?.matcher.ledger === 'refusal') === refused)
      .reduce((most, each) => (requestsOf(each) > requestsOf(most) ? each : most), []);
  return [...fullest(false), ...fullest(true)];
}

function requestsOf(sightings: readonly Sighting[]): number {
  return sightings.reduce((sum, { requests }) => sum + requests, 0);
}

export function countFailedRequests(sightings: readonly Sighting[]): number {
  return requestsOf(countedSightings(sightings));
}

/** Those that left a line, or those that are known to have left none, whichever is more: they overlap. */
export function countLostRequests(findings: readonly Finding[]): number {
  const unlogged = findings.reduce((sum, finding) => sum + (finding.unlogged ?? 0), 0);
  return Math.max(countFailedRequests(sightingsOf(findings)), unlogged);
}

/** A failed restart is an outage from when the good run ended. A first start that fails took nothing away. */
export function outageStart({ begin, explainsFrom, run, worker }: Finding): number {
  return run === worker.runs[0] || cameUp(run) ? begin : Math.min(begin, explainsFrom);
}

export function sightingsOf(findings: readonly Finding[]): Sighting[] {
  return findings.flatMap(({ sighting }) => sighting ?? []);
}
