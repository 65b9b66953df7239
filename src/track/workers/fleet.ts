import { LIMITS } from '../../model/limits.js';
import { fileOrigin } from '../../sources/rotation.js';
import { momentOf, type Entry, type Moment, type Origin } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { UsageError } from '../../util/errors.js';
import { groupBy } from '../../util/group-by.js';
import { printable } from '../../privacy/safe-text.js';
import { clip, formatNumber } from '../../text/wording.js';
import { roleShownBy } from './roles.js';
import { WorkerGroup } from './worker-group.js';
import { WorkerState, type RankSetup } from './worker.js';

const MAX_ORIGINS = 20_000;

type Named = Pick<WorkerState, 'name' | 'role' | 'host' | 'origin' | 'run' | 'unit'>;

/** Gives every worker the shortest name that tells it from the others. */
export function assignNames(shown: readonly Named[]): void {
  const qualifiers: ((worker: Named, index: number) => string)[] = [
    ({ name, role }) =>
      role === 'unknown' || role === 'unified' ? name : name === 'server' ? role : `${name}/${role}`,
    ({ name, host }) => (host ? `${name}@${host}` : name),
    ({ name, origin }) => (origin.host ? name : origin.key),
    ({ name, run }) => (run.config?.port ? `${name}:${run.config.port}` : name),
    ({ name }, index) => `${name}#${index + 1}`,
  ];
  for (const worker of shown) worker.name = (worker.unit || worker.origin.name).replace(/\.service$/, '');
  for (const qualify of qualifiers) {
    for (const twins of groupBy(shown, ({ name }) => name).values()) {
      const names = twins.map(qualify);
      if (new Set(names).size > 1) twins.forEach((worker, index) => (worker.name = names[index] as string));
    }
  }
  for (const worker of shown) worker.name = clip(printable(worker.name), 300);
}

/** All workers, and which of them wrote a line. */
export class Workers {
  readonly workers: WorkerState[] = [];
  private readonly groups = new Map<string, WorkerGroup>();
  /** Origins are interned, and looking one up is faster than comparing its key. */
  private readonly byOrigin = new Map<Origin, Pick<WorkerGroup, 'place'>>();

  constructor(private readonly setup: RankSetup) {}

  writerOf(entry: Entry, event: Event): WorkerState {
    const group = this.byOrigin.get(entry.origin) ?? this.groupOf(entry.origin);
    const worker = group.place(entry, event, roleShownBy(entry, event));
    worker.wrote(entry);
    return worker;
  }

  /** An origin whose entries all go to this worker, whatever they say. It holds until other origins are added. */
  pin(worker: WorkerState): Origin {
    const origin = { ...worker.origin };
    this.byOrigin.set(origin, { place: () => worker });
    return origin;
  }

  named(key: string): WorkerState[] {
    return this.groups.get(key)?.workers ?? [];
  }

  private groupOf(origin: Origin): WorkerGroup {
    const group = this.groups.get(origin.key) ?? this.addGroup(origin.key);
    if (this.byOrigin.size >= MAX_ORIGINS) this.byOrigin.clear();
    this.byOrigin.set(origin, group);
    return group;
  }

  private addGroup(key: string): WorkerGroup {
    const group = new WorkerGroup((entry) => this.addWorker(entry));
    this.groups.set(key, group);
    return group;
  }

  addWorker(entry: Moment & Pick<Entry, 'origin' | 'source'>): WorkerState {
    // Workers that were counted as one would hide each other's deaths.
    if (this.workers.length >= LIMITS.workers)
      throw new UsageError(
        `The input has more than the limit of ${formatNumber(LIMITS.workers)} workers. Give it in parts, such as one namespace or one group of hosts at a time.`,
      );
    const { origin } = entry;
    const worker = new WorkerState(origin, momentOf(entry), this.setup, origin.key === fileOrigin(entry.source).key);
    if (origin.name.endsWith('.service')) worker.unit = origin.name;
    this.workers.push(worker);
    return worker;
  }
}
