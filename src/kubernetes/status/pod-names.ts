// What a pod's name says.

/** A pod of a Deployment is named after it, the hash of its template and five random characters. */
const OF_DEPLOYMENT =
  /([a-z\d][a-z\d-]{0,200}?)-((?=\d{0,9}[a-f])[\da-f]{6,10}|[bcdf-hj-np-tv-xz4-9]{6,10})-([a-z\d]{5})(?![a-z\d])/;
/** A StatefulSet numbers its pods, and a LeaderWorkerSet its groups and then their members. */
const ORDINALS = /(?:-\d{1,4}){1,2}$/;
/** The kubelet's names under /var/log/pods and /var/log/containers. */
const ON_THE_NODE = /^[^_]{1,63}_([^_]{1,253})_[\da-f-]{36}$|^([^_]{1,253})_[^_]{1,63}_.{1,63}-[\da-f]{64}$/;

export interface DeploymentPod {
  pod: string;
  workload: string;
  revision: string;
  suffix: string;
}

export function deploymentPodIn(name: string): DeploymentPod | null {
  const [pod, workload = '', revision = '', suffix = ''] = OF_DEPLOYMENT.exec(name) ?? [];
  return pod ? { pod, workload, revision, suffix } : null;
}

export function withoutNodePath(name: string): string {
  return ON_THE_NODE.exec(name)?.slice(1).find(Boolean) ?? name;
}

export function isNumberedPod(name: string): boolean {
  return ORDINALS.test(name);
}

export function workloadOf(pod: string): string {
  return deploymentPodIn(pod)?.workload ?? pod.replace(ORDINALS, '');
}

/** Whether a path has a pod's whole name in it. `llm-0-1` is another pod than `llm-0`. */
export function pathNames(path: string, pod: string): boolean {
  const at = path.lastIndexOf(pod);
  return at >= 0 && !/[a-z\d]/i.test(path.charAt(at - 1)) && !/^(?:[a-z]|-?\d)/i.test(path.slice(at + pod.length));
}
