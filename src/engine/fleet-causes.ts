// Each cause over all workers: what it cost, and what sets apart the workers that it struck.
import { PLACEMENT } from '../deployment/peers.js';
import { asChosen, isDefault } from '../deployment/defaults.js';
import { releaseAndFlags } from '../deployment/deployment.js';
import type { Fleet, Incident, WorkerSummary } from '../model/analysis.js';
import { clip } from '../text/wording.js';
import { groupBy } from '../util/group-by.js';
import { compareScores } from '../util/scores.js';

type Cause = Fleet['causes'][number];

export function failedInAll(
  incidents: readonly Incident[],
): Pick<Cause, 'failedRequests' | 'atLeast' | 'estimatedFailedRequests'> {
  return {
    failedRequests: incidents.reduce((sum, { impact }) => sum + impact.failedRequests, 0),
    atLeast: incidents.some(({ impact }) => impact.atLeast),
    estimatedFailedRequests: incidents.some(({ impact }) => impact.estimatedFailedRequests !== null)
      ? incidents.reduce((sum, { impact }) => sum + (impact.estimatedFailedRequests ?? impact.failedRequests), 0)
      : null,
  };
}

/** By subject, what the log shows of a worker. An empty text is a flag at its default. */
function traitsOf({ host, setup, config }: WorkerSummary): Map<string, string> {
  const traits = new Map<string, string>();
  if (host) traits.set('host', `host ${host}`);
  if (setup?.release) traits.set('release', `SGLang ${setup.release}`);
  if (setup && setup.vendor !== 'unknown') traits.set('vendor', `${setup.vendor} devices`);
  const { flags, release } = releaseAndFlags(config);
  for (const [flag, printed] of flags) {
    if (PLACEMENT.test(flag) && flag !== '--model-path') continue;
    const value = asChosen(flag, printed);
    const words = value === true ? flag : `${flag} ${clip(String(value), 60)}`;
    traits.set(flag, value === false || isDefault(flag, value, release) ? '' : words);
  }
  return traits;
}

/** What all the struck workers have, and every other worker of their roles is seen to lack. */
function sharedBy(names: readonly string[], workers: readonly WorkerSummary[]): string[] {
  const struck = workers.filter(({ name }) => names.includes(name));
  const spared = workers.filter((each) => !struck.includes(each) && struck.some(({ role }) => role === each.role));
  // One worker's oddities are among the differences.
  if (struck.length < 2 || struck.length < names.length || spared.length === 0) return [];
  const [own, others] = [struck.map(traitsOf), spared.map(traitsOf)];
  return [...(own[0] ?? [])]
    .filter(([subject, text]) => {
      const known = others.flatMap((each) => each.get(subject) ?? []);
      return text && own.every((each) => each.get(subject) === text) && known.length > 0 && !known.includes(text);
    })
    .map(([, text]) => text);
}

function causeOf(incidents: readonly Incident[], workers: readonly WorkerSummary[]): Cause {
  const { rootCause, actions, number } = incidents[0] as Incident;
  const struck = [...groupBy(incidents, (each) => each.rootCause.worker)]
    .map(([worker, own]) => ({ worker, incidents: own.length }))
    .sort((a, b) => b.incidents - a.incidents);
  const outagesOf = (some: readonly Incident[]): Incident['impact']['workers'] =>
    some.flatMap(({ impact }) => impact.workers.filter(({ down }) => down));
  const open = outagesOf(incidents.filter(({ state }) => state !== 'recovered'));
  // A worker's outages that never end overlap, so the longest stands for all.
  const longest = [...groupBy(open, ({ name }) => name).values()].flatMap((own) =>
    own.sort((a, b) => (b.downSeconds ?? 0) - (a.downSeconds ?? 0)).slice(0, 1),
  );
  const outages = [...longest, ...outagesOf(incidents.filter(({ state }) => state === 'recovered'))];
  const timed = outages.flatMap(({ downSeconds }) => downSeconds ?? []);
  const starts = incidents.flatMap(({ start }) => start ?? []).sort();
  return {
    id: rootCause.id,
    title: rootCause.title,
    incidents: incidents.length,
    workers: struck.length,
    numbers: incidents.map((each) => each.number).sort((a, b) => a - b),
    struck,
    downSeconds: outages.length > 0 && timed.length === 0 ? null : timed.reduce((sum, each) => sum + each, 0),
    downAtLeast: timed.length < outages.length || open.length > 0,
    ...failedInAll(incidents),
    first: starts[0] ?? null,
    last: starts.at(-1) ?? null,
    shared: sharedBy(
      struck.map(({ worker }) => worker),
      workers,
    ),
    mostUrgent: number,
    action: actions[0]?.text ?? null,
  };
}

/** Takes the incidents in order of urgency. The most frequent cause comes first, then the more costly. */
export function causesOf(incidents: readonly Incident[], workers: readonly WorkerSummary[]): Cause[] {
  const cost = (cause: Cause): number[] => [
    cause.incidents,
    cause.estimatedFailedRequests ?? cause.failedRequests,
    cause.downSeconds ?? 0,
  ];
  return [...groupBy(incidents, ({ rootCause }) => rootCause.id).values()]
    .map((same) => causeOf(same, workers))
    .sort((a, b) => compareScores(cost(b), cost(a)));
}
