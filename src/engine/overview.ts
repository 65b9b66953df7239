// Many incidents at a glance: what is still broken, and what keeps coming back.
import type { Fleet, Incident } from '../model/analysis.js';
import type { Finding, Problem } from '../model/finding.js';
import { numbersInTime } from '../model/incident-numbers.js';
import { failedInAll } from './fleet-causes.js';
import { isSeenToEnd } from './harm.js';
import { groupBy } from '../util/group-by.js';
import { compareScores } from '../util/scores.js';
import { backAt, isServer } from '../track/history/history.js';
import type { Described } from './peer-differences.js';

/** How a server went down and was not seen to come back. */
function neverBack({ findings }: Problem): Finding | undefined {
  return findings.findLast(
    ({ harm, worker, run, end }) => harm === 'down' && isServer(worker) && backAt(worker, run, end) === Infinity,
  );
}

const isBroken = ({ problem, incident: { state } }: Described): boolean =>
  state === 'ongoing' || (state === 'unknown' && neverBack(problem) !== undefined);

/** What is still broken comes first, then the worse. */
export function inOrderOfUrgency(told: readonly Described[]): Described[] {
  const urgency = (each: Described): number[] => {
    const { state, impact, rootCause } = each.incident;
    return [
      Number(state === 'ongoing'),
      Number(isBroken(each)),
      Number(rootCause.id !== 'unknown'),
      Number(impact.workers.some(({ down }) => down)),
      impact.failedRequests,
    ];
  };
  const sorted = told
    .map((each) => ({ each, score: urgency(each) }))
    .sort((a, b) => compareScores(b.score, a.score))
    .map(({ each }) => each);
  const numbers = numbersInTime(sorted.map(({ incident }) => incident));
  return sorted.map(({ problem, incident }) => ({
    problem,
    incident: { ...incident, number: numbers.get(incident) as number },
  }));
}

function groupOf(incidents: readonly Incident[]): Fleet['groups'][number] {
  const { rootCause, state } = incidents[0] as Incident;
  const starts = incidents.flatMap(({ start }) => start ?? []);
  return {
    cause: rootCause.id,
    title: rootCause.title,
    worker: rootCause.worker,
    incidents: incidents.map(({ number }) => number),
    last: starts.sort().at(-1) ?? null,
    state,
    ...failedInAll(incidents),
  };
}

/** Takes the incidents in order of urgency. */
export function overviewOf(told: readonly Described[]): Omit<Fleet, 'causes' | 'differences'> {
  const broken = told.filter(isBroken).map(({ problem, incident }) => {
    const down = neverBack(problem);
    const worker = (down?.worker ?? problem.worker).name;
    return { worker, incident: incident.number, since: incident.start, down: down !== undefined && isSeenToEnd(down) };
  });
  const byCause = groupBy(
    told.map(({ incident }) => incident),
    ({ rootCause: { title, worker } }) => `${title}\n${worker}`,
  );
  const open = new Set(broken.map(({ incident }) => incident));
  const standing = ({ incidents }: Fleet['groups'][number]): number[] =>
    open.has(incidents[0] as number) ? [1, 0] : [0, incidents.length];
  return {
    broken: [...groupBy(broken, ({ worker }) => worker).values()].flatMap((own) => {
      // What stops it now is the latest cause, though it has been broken since the first.
      const inTime = own.toSorted((a, b) => a.incident - b.incident);
      return inTime
        .slice(-1)
        .map((latest) => ({ ...latest, since: inTime.find(({ down }) => down === latest.down)?.since ?? null }));
    }),
    groups: [...byCause.values()].map(groupOf).sort((a, b) => compareScores(standing(b), standing(a))),
  };
}
