import type { PodFact } from '../../model/pod.js';
import { statusLine, type Cited, type StatusLine } from './statement.js';

export interface PodEvent {
  pod: string;
  reason: string;
  message: string;
  /** Such as `spec.containers{sglang}`. Most tables leave it out. */
  part: string;
  time: number | null;
  age: number;
}

/** A readiness probe kills nothing, and a startup probe fails as a matter of course while the model loads. */
const MEANINGS: readonly [RegExp, PodFact['what']][] = [
  [/^Killing .{0,300}failed (?:liveness|startup) probe/, 'probe-killed'],
  [/^Killing Stopping container/, 'deleted'],
  [/^Unhealthy Liveness probe failed/, 'probe-failed'],
  [/^Evicted /, 'evicted'],
  [/^(?:Preempt(?:ed|ing) |TaintManagerEviction Marking)/, 'disrupted'],
  [/^BackOff Back-off restarting/, 'back-off'],
  [/^(?:FailedScheduling |Failed Failed to pull image)/, 'cannot-start'],
  [/^Started /, 'running'],
];
const CONTAINER =
  /\{([\w-]{1,63})\}|^(?:Container|Stopping container|Started container:?|.{0,30}failed container) (?!started)([\w-]{1,63})/;

export function statusOfEvent(cited: Cited, { pod, reason, message, part, time, age }: PodEvent): StatusLine[] {
  const what = MEANINGS.find(([pattern]) => pattern.test(`${reason} ${message}`))?.[1];
  if (!what || !pod || part.includes('initContainers')) return [];
  const container = CONTAINER.exec(part || message)
    ?.slice(1)
    .find(Boolean);
  const detail = what === 'back-off' || what === 'running' || what === 'deleted' ? '' : message;
  return [statusLine(cited, { what, pod, container, detail, time, age })];
}
