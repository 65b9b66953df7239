// Which servers the store has, and which of the log's workers each one is.
import { isIP } from 'node:net';
import type { Period } from '../model/metrics.js';
import type { Role } from '../model/observed.js';
import { printable } from '../privacy/safe-text.js';
import { groupBy } from '../util/group-by.js';
import type { Series } from './api.js';
import { equals, HOST_LABELS, POD_LABELS, TARGET_LABELS } from './queries.js';

/** What is known of where a server runs. Empty or undefined where it is not. */
export interface Place {
  role: Role;
  pods: string[];
  hosts: string[];
  port: number | undefined;
  /** When it was there. */
  life: Period;
}

export interface Target extends Place {
  /** The label matchers that select it. */
  selector: string;
  /** For people. */
  name: string;
  instance: string;
  schedulers: number;
  /** The steps of the presence query at which it had series, in Unix seconds. */
  seenAt: number[];
  /** Its series differ in a label that is not known here, so their sums would count twice. */
  isRepeated: boolean;
}

export function selectorOf(labels: Series['metric']): string {
  return TARGET_LABELS.flatMap((label) => (labels[label] ? equals(label, labels[label]) : [])).join(',');
}

/** From the answer to the presence query, whose `step` is in seconds. */
export function targetsIn(series: readonly Series[], step: number): Target[] {
  return [...groupBy(series, ({ metric }) => selectorOf(metric))].map(([selector, ranks]) => {
    const { metric: labels } = ranks[0] as Series;
    const { instance = '', engine_type: role } = labels;
    const [, host = '', port] = /^\[?(.*?)\]?(?::(\d+))?$/s.exec(instance) ?? [];
    const named = (names: string[]): string[] => names.flatMap((name) => labels[name] ?? []);
    const pods = named(POD_LABELS);
    const seenAt = [...new Set(ranks.flatMap(({ values }) => values.map(([time]) => time)))].sort((a, b) => a - b);
    return {
      selector,
      instance,
      name: printable(pods[0] ?? (instance || labels.job || 'server')),
      role: role === 'prefill' || role === 'decode' || role === 'unified' ? role : 'unknown',
      pods,
      hosts: [...named(HOST_LABELS), host].filter(Boolean),
      port: port ? Number(port) : undefined,
      schedulers: new Set(ranks.map(({ metric }) => metric.dp_rank)).size,
      seenAt,
      life: { from: 1000 * ((seenAt[0] as number) - step), to: 1000 * (seenAt.at(-1) as number) },
      isRepeated: ranks.some(({ values }) => values.some(([, count]) => Number(count) > 1)),
    };
  });
}

const ANY_MACHINE = /^(?:localhost|127\..*|0\.0\.0\.0|::1?|host\.docker\.internal)$/;

/** True or false where both sides have a name of the same kind. An address says nothing about a name. */
function sameHost(ours: readonly string[], theirs: readonly string[]): boolean | undefined {
  const comparable = ours.flatMap((one) =>
    theirs.flatMap((other) => {
      if (ANY_MACHINE.test(one) || ANY_MACHINE.test(other) || isIP(one) !== isIP(other)) return [];
      const short = (host: string): string | undefined => (isIP(host) ? host : host.toLowerCase().split('.')[0]);
      return short(one) === short(other);
    }),
  );
  return comparable.length > 0 ? comparable.includes(true) : undefined;
}

export const haveSameRole = (worker: Place, target: Place): boolean =>
  worker.role === target.role || worker.role === 'unknown' || target.role === 'unknown';

/** How much shows that they are one server: 0 when nothing does, and -1 when something shows that they are not. */
function likeness(worker: Place, target: Place): number {
  if (!haveSameRole(worker, target)) return -1;
  // A pod that is made anew keeps its name and gets another address, so only the time tells its two targets apart.
  const together = worker.life.from <= target.life.to && target.life.from <= worker.life.to ? 0.5 : 0;
  if (target.pods.some((pod) => worker.pods.includes(pod))) return 4 + together;
  const host = sameHost(worker.hosts, target.hosts);
  const port = worker.port && target.port ? worker.port === target.port : undefined;
  if (host === false || port === false || (worker.pods.length > 0 && target.pods.length > 0)) return -1;
  return (host ? 2 + together : 0) + (port ? 1 : 0);
}

/** The targets that fit a worker best. It is tied only to one that fits no other worker as well. */
export function candidatesFor(
  worker: Place,
  workers: readonly Place[],
  targets: readonly Target[],
): { fitting: Target[]; tied: Target | undefined } {
  const bestOf = (target: Target): number => Math.max(...workers.map((each) => likeness(each, target)));
  const free = targets.filter((target) => likeness(worker, target) >= Math.max(bestOf(target), 0));
  const best = Math.max(...free.map((target) => likeness(worker, target)));
  const fitting = free.filter((target) => likeness(worker, target) === best);
  const [only] = fitting.length === 1 ? fitting : [];
  const isShared = only && workers.some((other) => other !== worker && likeness(other, only) === best);
  return { fitting, tied: isShared || only?.isRepeated ? undefined : only };
}
