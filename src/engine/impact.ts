import type { Incident } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import { SERIES, type Match, type Worker } from '../model/observed.js';
import type { Finding, Problem } from '../model/finding.js';
import { countedMatches, countLostRequests, logEnd, outageStart, matchesOf } from '../rules/findings/findings.js';
import { compareNames } from '../text/wording.js';
import { backAt, cameUp, servers } from '../track/history/history.js';
import { failedStarts } from './chain.js';
import { isSeenToEnd } from './harm.js';
import { mayLackRequests } from './unlisted.js';

const SPARK_POINTS = 32;

const isError = ({ matcher: { harm } }: Match): boolean => harm !== 'stop' && harm !== 'none';

function linesByRank(matches: readonly Match[]): Record<string, number> {
  const lines = new Map<string, number>();
  for (const match of matches) {
    for (const [rank, count] of match.linesByRank) if (rank) lines.set(rank, (lines.get(rank) ?? 0) + count);
  }
  // PyTorch's `rank3` is another name for a rank that has a tag.
  const tagged = [...lines].filter(([rank]) => !rank.startsWith('rank'));
  return Object.fromEntries((tagged.length > 0 ? tagged : [...lines]).sort(([a], [b]) => compareNames(a, b)));
}

function downSeconds({ findings, log, begin }: Problem, worker: Worker): number | null {
  const down = findings.filter((finding) => finding.worker === worker && finding.harm === 'down');
  const [first] = down;
  const last = down.at(-1);
  if (!first || !last || first.begin < 0) return null;
  // A pod's status says when a container started, and not when its server was up.
  if (worker.runs.find(({ number }) => number > last.run.number)?.unlogged) return null;
  const from = Math.max(outageStart(first), begin);
  return Math.max(Math.round((Math.min(backAt(worker, last.run, last.end), logEnd(log, from, last)) - from) / 1000), 0);
}

/** From the start that failed, if it was itself a restart, to the one after the last death. */
function restartsIn(problem: Problem): number {
  const failed = [...failedStarts(problem)].sort((a, b) => a.number - b.number);
  const [first, last] = [failed[0], failed.at(-1)];
  if (!first || !last) return 0;
  const startedAgain = problem.worker.runs.some(({ number, launch }) => number > last.number && launch !== null);
  return last.number + last.repeats - first.number + Number(first.number > 0 && !cameUp(first)) + Number(startedAgain);
}

/** The requests that a server held when it went down. None of them has a line. */
function inFlight({ worker, run, begin }: Finding): number {
  const from = run.lastProgress && timeOf(run.lastProgress) < begin ? timeOf(run.lastProgress) : begin;
  const held = worker.accounts.map((account) =>
    account.slices(from - 1000, begin + 999).findLast(({ waiting }) => waiting >= 0),
  );
  return cameUp(run) ? held.reduce((sum, slice) => sum + (slice ? slice.running + slice.waiting : 0), 0) : 0;
}

type Replay = { failed: number; atMost: number };

/**
 * A caller who leaves in the middle of an answer, or finds the server gone, leaves no line. So such a count is a lower
 * bound, unless a replay of the load loses just that many, within its own error.
 */
function countOf(
  problem: Problem,
  counted: number,
  replay: Replay | undefined,
): Pick<Incident['impact'], 'atLeast' | 'estimatedFailedRequests'> {
  const { findings } = problem;
  const down = findings.find(({ harm, worker }) => harm === 'down' && worker.role !== 'host');
  const left = findings.some(({ harm }) => harm === 'cancelled');
  const inferred = findings.some(({ unlogged, match }) => unlogged && unlogged !== match?.lines);
  const atLeast =
    down !== undefined ||
    inferred ||
    mayLackRequests(problem) ||
    (left && (!replay || replay.failed !== counted || replay.atMost > counted));
  const estimate = down ? inFlight(down) : (replay?.failed ?? 0);
  return { atLeast, estimatedFailedRequests: atLeast && estimate > counted ? estimate : null };
}

export function measureImpact(problem: Problem, replay?: Replay): Incident['impact'] {
  const { findings, worker: struck } = problem;
  const matches = [...new Set(matchesOf(findings))].filter(isError);
  const workers = [...new Set([struck, ...findings.map(({ worker }) => worker)])].filter(({ role }) => role !== 'host');
  const failing = findings.filter(({ match, unlogged }) => unlogged || (match && isError(match)));
  const failedRequests = countLostRequests(failing);
  const counted = countedMatches(matchesOf(failing));
  return {
    failedRequests,
    ...countOf(problem, failedRequests, replay),
    errorLines: matches.reduce((sum, { lines, first }) => sum + (first.query ? 0 : lines), 0),
    ranks: Object.keys(linesByRank(matches)).length,
    restarts: restartsIn(problem),
    workers: workers.map((worker) => {
      const own = matches.filter((match) => match.worker === worker);
      return {
        name: worker.name,
        failedRequests: Math.max(
          countLostRequests(failing.filter((finding) => finding.worker === worker)),
          own.reduce((sum, { transfers }) => sum + transfers, 0),
        ),
        countedRequests: counted.reduce((sum, each) => sum + (each.worker === worker ? each.requests : 0), 0),
        down: findings.some((finding) => finding.worker === worker && finding.harm === 'down'),
        ended: findings.some((finding) => finding.worker === worker && isSeenToEnd(finding)),
        downSeconds: downSeconds(problem, worker),
        linesByRank: linesByRank(own),
      };
    }),
  };
}

/** The backlog from a little before the problem to a little after, when one is part of it. */
export function backlogAround({ findings, begin, end, log }: Problem): Incident['backlog'] {
  const episodes = findings.flatMap(({ episode }) =>
    episode && episode.peak.level === episode.peak.reading.backlogSeconds ? episode : [],
  );
  if (episodes.length === 0) return null;
  const margin = Math.max((end - begin) / 2, 10_000);
  const from = begin - margin;
  const width = (Math.min(end + margin, log.end + 1) - from) / SPARK_POINTS;
  const seconds = Array<number | null>(SPARK_POINTS).fill(null);
  for (const { series } of servers(log).filter((server) => episodes.some(({ worker }) => worker === server))) {
    for (const { time, values } of series.rows()) {
      const backlog = values[SERIES.indexOf('backlogSeconds')] ?? NaN;
      const last = Math.min(Math.floor((time + series.stepMs - 1 - from) / width), SPARK_POINTS - 1);
      for (let index = Math.max(Math.floor((time - from) / width), 0); backlog >= 0 && index <= last; index++) {
        seconds[index] = Math.max(seconds[index] ?? 0, Math.round(backlog));
      }
    }
  }
  return {
    peakSeconds: Math.round(episodes.reduce((peak, episode) => Math.max(peak, episode.peak.level), 0)),
    seconds,
  };
}
