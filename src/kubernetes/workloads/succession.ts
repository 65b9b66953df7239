// Who took over from whom. A wrong join would call a dead server recovered because its peer serves, so doubt means no.
import { deploymentPodIn, isNumberedPod, withoutNodePath, type DeploymentPod } from '../status/pod-names.js';
import { timeOf } from '../../model/entry.js';
import type { Config } from '../../model/event.js';
import type { Run } from '../../model/observed.js';
import { countWhile } from '../../util/bisect.js';
import { groupBy } from '../../util/group-by.js';
import { compareScores } from '../../util/scores.js';
import { compareNames } from '../../text/wording.js';
import { cameUp, latestConfig, workAfter } from '../../track/history/history.js';
import type { WorkerState } from '../../track/workers/worker.js';
import { comparePaths, wordsOfPath, type PathWords } from './paths.js';
import type { Service } from './service.js';

/** Files whose names have nothing in common are one server only when the second begins this soon after the first. */
const PROMPT_RELAUNCH = 1_800_000;
/** How long a pod that is being replaced may go on draining and printing. */
const DRAIN = 600_000;
/** So many on each side of a start are tried as the one before it. That keeps a large fleet's time linear. */
const NEAREST = 500;

/** What is asked of a service many times over. */
interface Life {
  service: Service;
  role: Service['role'];
  /** Its pod's or container's name. Empty when it is known only by its file. */
  name: string;
  deployed: DeploymentPod | null;
  path: PathWords;
  config: Config | null;
  begin: number;
  /** When it died or was told to stop for the last time, or else its last line. */
  end: number;
  last: number;
  ending: 'stopped' | 'died' | null;
}

export function deployedAs({ origin, isFile }: WorkerState): DeploymentPod | null {
  const name = withoutNodePath(origin.name);
  // `kubectl cluster-info dump` names the folder after the pod.
  return deploymentPodIn(name) ?? (isFile ? deploymentPodIn(origin.key.split('/').at(-2) ?? '') : null);
}

function lifeOf(service: Service): Life {
  const { newest, run, runs } = service;
  const name = withoutNodePath(newest.origin.name);
  const stopped = run.stop !== null && !(run.death && run.death.order < run.stop.order);
  // A crash loop can be cut off in the middle of a start.
  const died = run.death !== null || (!cameUp(run) && Boolean(runs.at(-2)?.death));
  return {
    service,
    role: service.role,
    name: newest.isFile && name === newest.origin.name ? '' : name,
    deployed: deploymentPodIn(service.pod) ?? deployedAs(newest),
    path: wordsOfPath(newest.origin.key),
    config: latestConfig(service),
    begin: timeOf(service.firstLine),
    end: timeOf((stopped ? run.stop : run.death) ?? service.lastLine),
    last: timeOf(service.lastLine),
    ending: stopped ? 'stopped' : died ? 'died' : null,
  };
}

function differIn(key: string, { config: a }: Life, { config: b }: Life): boolean {
  return a?.[key] !== undefined && b?.[key] !== undefined && a[key] !== b[key];
}

function agreeIn(key: string, { config: a }: Life, { config: b }: Life): boolean {
  return a?.[key] !== undefined && a[key] === b?.[key];
}

function sameKind(a: Life, b: Life): boolean {
  const alike =
    a.role === b.role || (a.role === 'unknown' ? b.role !== 'router' : b.role === 'unknown' && a.role !== 'router');
  return alike && !differIn('node_rank', a, b);
}

function mayFollow(a: Life, b: Life): boolean {
  const comparable = (a.begin >= 0 && b.begin >= 0) || a.service.lastLine.clock === b.service.firstLine.clock;
  return comparable && a.begin < b.begin && sameKind(a, b);
}

/** A log that begins in the middle of a run may be that of a peer which was there all along. A router prints no start. */
function isSeenToStart({ service: { runs }, role }: Life): boolean {
  return Boolean(runs[0]?.launch ?? runs[0]?.unlogged) || role === 'router';
}

function beginsAfter(a: Life, b: Life): boolean {
  return b.begin >= a.end && a.last <= b.begin + DRAIN && (a.ending === 'stopped' || !workAfter(a.service, b.begin));
}

/** Of two with one name: the same pod in another file or on another node, or the same server launched into another file. */
function isRelaunch(a: Life, b: Life, all: readonly Life[]): boolean {
  if (!beginsAfter(a, b)) return false;
  if (a.deployed) return true;
  const [from, to] = [a.service.origin, b.service.origin];
  if (from.key === to.key || differIn('port', a, b)) return false;
  // A log store's key for a pod goes on with its container. A unit or a program belongs to its host.
  if (from.host || to.host) return isNumberedPod(a.name) && from.key.includes(`/${a.name}/`);
  if (from.pid !== 0 || to.pid !== 0) return false;
  const onNode = a.name !== '' && a.service.newest.origin.name !== a.name;
  const paths = onNode ? 'alike' : comparePaths(a.path, b.path);
  if (paths === 'elsewhere') return false;
  if (isNumberedPod(a.name) && paths === 'alike') return true;
  if (!isSeenToStart(b) || (a.role === 'router' && !a.ending)) return false;
  if (paths === 'alike') return a.ending !== null || agreeIn('port', a, b);
  // An idle replica prints nothing either, and every machine of a fleet has the same port and model.
  if (!a.ending) return false;
  // Servers side by side on one port show that the files are of several machines.
  const isBeside = (other: Life): boolean =>
    other !== a && other !== b && other.begin < b.begin && other.last > a.end && agreeIn('port', other, a);
  return (
    b.begin - a.end <= PROMPT_RELAUNCH &&
    agreeIn('port', a, b) &&
    agreeIn('model_path', a, b) &&
    !all.some((other) => isBeside(other) && sameKind(other, a))
  );
}

/** A rolling update starts the new pod first, and stops the old one once that is ready. */
function takesOverFrom(a: Life, b: Life): boolean {
  const { runs, work } = b.service;
  const up = runs.find(({ ready }) => ready)?.ready ?? work[0]?.from;
  if (!up || !a.ending || a.last > timeOf(up) + DRAIN) return false;
  // The old pod's work must not pass for the new one's recovery.
  const death = runs.find((run) => run.death)?.death;
  if (death && workAfter(a.service, timeOf(death))) return false;
  return a.ending === 'stopped' || !workAfter(a.service, timeOf(up));
}

function isReplacement(a: Life, b: Life): boolean {
  const stillThere = a.service.standing === 'present' && b.service.standing !== 'unlisted';
  if (!isSeenToStart(b) || stillThere || a.deployed?.pod === b.deployed?.pod) return false;
  // A further replica of the same template may start while this one is merely idle.
  if (a.deployed?.revision === b.deployed?.revision) return a.ending !== null && beginsAfter(a, b);
  return beginsAfter(a, b) || takesOverFrom(a, b);
}

const endedBy = (lives: readonly Life[], time: number): number => countWhile(lives, ({ end }) => end <= time);

/** Joins each to at most one before it. Of several, the one that was stopped for it is the likelier, then the nearest. */
function join(unsorted: readonly Life[], follows: (a: Life, b: Life) => boolean): Service[] {
  const lives = unsorted.toSorted(
    (a, b) => a.begin - b.begin || compareNames(a.service.origin.key, b.service.origin.key),
  );
  const successors = new Map<Life, Life>();
  // Those that have begun and have no successor yet, by their ends.
  const [ended, silent]: [Life[], Life[]] = [[], []];
  for (const next of lives) {
    const merit = ({ ending, end }: Life): number[] => [
      Number(ending !== null),
      Number(ending === 'stopped' && next.deployed !== null),
      -Math.abs(end - next.begin),
    ];
    let earlier: Life | undefined;
    for (const open of [ended, silent]) {
      const at = endedBy(open, next.begin);
      // One that merely fell silent cannot be followed before its last line.
      for (const life of open.slice(Math.max(at - NEAREST, 0), open === ended ? at + NEAREST : at)) {
        if (!mayFollow(life, next) || !follows(life, next)) continue;
        if (!earlier || compareScores(merit(life), merit(earlier)) > 0) earlier = life;
      }
    }
    const listOf = ({ ending }: Life): Life[] => (ending ? ended : silent);
    if (earlier) {
      successors.set(earlier, next);
      listOf(earlier).splice(listOf(earlier).indexOf(earlier), 1);
    }
    listOf(next).splice(endedBy(listOf(next), next.end), 0, next);
  }
  for (const life of lives.toReversed()) {
    const next = successors.get(life);
    if (next) life.service.continueWith(next.service);
  }
  const joined = new Set(successors.values());
  return unsorted.filter((life) => !joined.has(life)).map(({ service }) => service);
}

export function joinRelaunches(services: readonly Service[]): Service[] {
  const lives = services.map(lifeOf);
  const namesakes = groupBy(lives, ({ deployed, name }) => (deployed ? `pod ${deployed.pod}` : `name ${name}`));
  const kept = new Set([...namesakes.values()].flatMap((some) => join(some, (a, b) => isRelaunch(a, b, lives))));
  return services.filter((service) => kept.has(service));
}

/** Each pod also learns the last flags that worked under an earlier template, whether or not that pod is gone. */
export function joinRollouts(services: readonly Service[]): Service[] {
  const kept = new Set(services);
  const deployed = services.map(lifeOf).filter((life) => life.deployed);
  for (const pods of groupBy(deployed, (life) => life.deployed?.workload).values()) {
    const goodRun = ({ service }: Life): Run | undefined => service.runs.findLast((run) => run.config && cameUp(run));
    const newestFirst = pods.filter(goodRun).sort((a, b) => b.begin - a.begin);
    for (const [revision, alike] of groupBy(pods, (pod) => pod.deployed?.revision)) {
      const others = newestFirst.filter((other) => other.deployed?.revision !== revision);
      for (const pod of alike) {
        const from = countWhile(others, ({ begin }) => begin >= pod.begin);
        const older = others.slice(from, from + NEAREST).find((other) => mayFollow(other, pod));
        pod.service.previousGoodRun = (older && goodRun(older)) ?? null;
        kept.delete(pod.service);
      }
    }
    for (const service of join(pods, isReplacement)) kept.add(service);
  }
  return services.filter((service) => kept.has(service));
}
