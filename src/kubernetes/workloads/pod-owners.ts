// Which worker a pod's status is about.
import { pathNames, withoutNodePath, workloadOf } from '../status/pod-names.js';
import { UNNAMED_POD } from '../../model/pod.js';
import { groupBy } from '../../util/group-by.js';
import { isServer } from '../../track/history/history.js';
import type { Statement } from './pod-history.js';
import type { Service } from './service.js';
import { deployedAs } from './succession.js';

const SGLANG_NAME = /sgl|prefill|decode/i;
const ROLE_WORD = /prefill|decode|router/i;
/** Containers that are added to any pod. Their ends are not the server's. */
const SIDECAR = /proxy|envoy|sidecar|exporter|fluent|filebeat|otel|vault|agent/;

export interface Owners {
  /** A pod with no log in the input has no service yet. */
  claims: { pod: string; service: Service | null; statements: Statement[] }[];
  /** The pods that show no sign of SGLang. */
  foreign: string[];
}

function roleWord(name: string): string | undefined {
  return ROLE_WORD.exec(name)?.[0].toLowerCase();
}

function fitsRole(word: string | undefined, { role }: Service): boolean {
  return word === role || (role !== 'router' && word !== 'router' && (!word || role === 'unknown'));
}

function podNamedBy({ parts }: Service, pods: ReadonlyMap<string, unknown>): string | undefined {
  const named = parts.toReversed().flatMap(({ origin, isFile }) => {
    const name = withoutNodePath(origin.name);
    if (isFile) return [...pods.keys()].filter((pod) => pod === name || pathNames(origin.key, pod));
    return pods.has(name) ? [name] : [];
  });
  return named.sort((a, b) => b.length - a.length)[0];
}

/** An event names any container, and a status shows which of them are servers. */
function aboutServers(statements: readonly Statement[]): Statement[] {
  const servers = new Set(statements.flatMap(({ fact }) => (fact.sign === 'unseen' ? [] : fact.container || [])));
  return statements.filter(
    ({ fact: { container } }) => !container || (servers.size > 0 ? servers.has(container) : !SIDECAR.test(container)),
  );
}

/** `kubectl logs POD > server.log` names no pod. Such a log is a pod's when neither could be any other's. */
function pairUnnamed(pods: readonly string[], services: readonly Service[]): [string, Service][] {
  const fits = (pod: string, service: Service): boolean => fitsRole(roleWord(pod), service);
  return pods.flatMap((pod): [string, Service][] => {
    const [service, rival] = services.filter((each) => fits(pod, each));
    return service && !rival && pods.filter((each) => fits(each, service)).length === 1 ? [[pod, service]] : [];
  });
}

/** A piece without its pod's name is about the only server, or else the only one that is seen to start again. */
function ownerOfUnnamed(services: readonly Service[]): Service[] {
  const servers = services.filter(isServer);
  const likely = servers.length > 1 ? servers.filter(({ runs }) => runs.length > 1) : servers;
  return likely.length === 1 ? likely : [];
}

export function findOwners(byPod: ReadonlyMap<string, readonly Statement[]>, services: readonly Service[]): Owners {
  const pods = [...byPod.keys()];
  const named = new Map<string | undefined, Service[]>(groupBy(services, (service) => podNamedBy(service, byPod)));
  named.set(UNNAMED_POD, ownerOfUnnamed(services));
  const workloads = new Set(
    services.flatMap(({ newest }) => deployedAs(newest)?.workload ?? workloadOf(withoutNodePath(newest.origin.name))),
  );
  const shows = (pod: string, sign: string): boolean => byPod.get(pod)?.some(({ fact }) => fact.sign === sign) ?? false;
  const isOurs = (pod: string): boolean =>
    named.has(pod) ||
    workloads.has(workloadOf(pod)) ||
    shows(pod, 'sglang') ||
    (SGLANG_NAME.test(pod) && !(shows(pod, 'other') && services.length > 0 && /exporter|redis|etcd/.test(pod)));
  let ours = pods.filter(isOurs);
  // Someone who passes the status of one workload means it, unless its containers show it to be something else.
  if (ours.length === 0 && new Set(pods.map(workloadOf)).size === 1)
    ours = pods.filter((pod) => services.length === 0 || !shows(pod, 'other'));

  const nameless = (named.get(undefined) ?? []).filter(
    ({ newest }) => newest.isFile && !deployedAs(newest) && !pods.some((pod) => isSibling(newest.origin.name, pod)),
  );
  const unlogged = ours.filter((pod) => !named.has(pod));
  for (const [pod, service] of pairUnnamed(unlogged, nameless)) named.set(pod, [service]);

  const claims = ours.flatMap((pod) => {
    const inPod = named.get(pod) ?? [];
    const ownerOf = ({ fact: { container } }: Statement): Service | null =>
      inPod.find(({ role }) => role === roleWord(container)) ?? inPod.findLast(isServer) ?? inPod[0] ?? null;
    const statements = aboutServers(byPod.get(pod) ?? []);
    return [...groupBy(statements, ownerOf)].map(([service, own]) => ({ pod, service, statements: own }));
  });
  const claimed = new Set(ours);
  return { claims, foreign: pods.filter((pod) => !claimed.has(pod)) };
}

/** `llm-1.log` is not the log of the pod `llm-0`. */
function isSibling(file: string, pod: string): boolean {
  return file !== workloadOf(file) && workloadOf(file) === workloadOf(pod);
}
