export const POD_FACTS = [
  'running',
  'restarted',
  'oom-killed',
  'exited',
  'evicted',
  'disrupted',
  'deleted',
  'probe-killed',
  'probe-failed',
  'back-off',
  'cannot-start',
] as const;

/** Stands for the name in a piece of a description that lacks it. No pod's name has capitals. */
export const UNNAMED_POD = 'POD';

/** One thing that Kubernetes says of a pod, in its status or in an event. */
export interface PodFact {
  kind: 'pod';
  /** `disrupted`: preempted, or its node went away. `deleted`: it is being stopped on request. */
  what: (typeof POD_FACTS)[number];
  pod: string;
  /** Empty when it is about the whole pod, or the form does not say. */
  container: string;
  /** What the pod's containers show themselves to be. A table or an event does not show them. */
  sign: 'sglang' | 'gpu' | 'other' | 'unseen';
  /** It is the pod's state when the status was taken, and not a part of its past. */
  current: boolean;
  /** Kubernetes' own words. */
  detail: string;
  memoryLimit: string;
  restarts: number;
  exitCode: number | null;
  ready: boolean | null;
  /** In milliseconds since 1970: when a container that has ended began, or when a running one became ready. */
  since: number | null;
}
