import type { Account } from '../../model/account.js';
import { timeOf, type LogLine, type Moment, type Origin } from '../../model/entry.js';
import type { Reading, Role, Run, SeriesView, Worker, WorkerStats, WorkSpan } from '../../model/observed.js';
import { groupBy } from '../../util/group-by.js';
import { Series } from '../../track/load/series.js';
import type { WorkerState } from '../../track/workers/worker.js';

function joinStats(a: WorkerStats, b: WorkerStats): WorkerStats {
  const joined = Object.entries(a).map(([key, own]: [string, WorkerStats[keyof WorkerStats]]) => {
    const other = b[key as keyof WorkerStats];
    if (typeof own === 'number' || typeof other === 'number') return [key, Number(own) + Number(other)];
    return [key, (other?.value ?? -1) > (own?.value ?? -1) ? other : own];
  });
  return Object.fromEntries(joined) as WorkerStats;
}

/**
 * One worker across its pods or files, and with what Kubernetes says of it. Who replaced whom shows only once the clocks
 * are aligned, and a later line can undo it, so this is made anew for each diagnosis and changes nothing of the tracker's.
 */
export class Service implements Worker {
  name = '';
  origin: Origin;
  readonly parts: WorkerState[];
  readonly runs: Run[];
  /** Its copy of each of the tracker's runs. */
  readonly copies: Map<Run, Run>;
  stats: WorkerStats;
  firstLine: Moment;
  lastLine: Moment;
  pod = '';
  previousGoodRun: Run | null = null;
  /** What the latest status says of its pod. */
  standing: 'unlisted' | 'present' | 'gone' = 'unlisted';
  private joinedWork: readonly WorkSpan[] | null = null;
  private joinedSeries: SeriesView | null = null;

  constructor(worker: WorkerState) {
    this.parts = [worker];
    this.copies = new Map(worker.runs.map((run) => [run, { ...run }]));
    this.runs = [...this.copies.values()];
    ({ origin: this.origin, stats: this.stats, firstLine: this.firstLine, lastLine: this.lastLine } = worker);
  }

  get newest(): WorkerState {
    return this.parts.at(-1) as WorkerState;
  }

  get run(): Run {
    return this.runs.at(-1) as Run;
  }

  get host(): string {
    return this.newest.host;
  }

  get unit(): string {
    return this.newest.unit;
  }

  get role(): Role {
    return this.parts.findLast(({ role }) => role !== 'unknown')?.role ?? 'unknown';
  }

  get recognised(): boolean {
    return this.parts.some(({ recognised }) => recognised);
  }

  get ranks(): ReadonlySet<string> {
    return new Set(this.parts.flatMap(({ ranks }) => [...ranks]));
  }

  get sources(): ReadonlySet<string> {
    return new Set(this.parts.flatMap(({ sources }) => [...sources]));
  }

  get work(): readonly WorkSpan[] {
    return (this.joinedWork ??= this.parts.flatMap(({ work }) => work).sort((a, b) => timeOf(a.to) - timeOf(b.to)));
  }

  get gaps(): Worker['gaps'] {
    return this.parts.flatMap(({ gaps }) => gaps);
  }

  get series(): SeriesView {
    const all = this.parts.map(({ series }) => series);
    return (this.joinedSeries ??= all.length > 1 ? Series.joined(all) : this.newest.series);
  }

  get accounts(): Account[] {
    const all = this.parts.flatMap(({ accounts }) => accounts);
    return [...groupBy(all, ({ rank }) => rank)].map(([rank, accounts]) => ({
      rank,
      slices: (from, to) => accounts.flatMap((each) => each.slices(from, to)).sort((a, b) => a.time - b.time),
    }));
  }

  /** Peers are compared by their present flags, so the speeds under earlier ones are left out. */
  get speeds(): Worker['speeds'] {
    return this.newest.speeds;
  }

  get loggedFailures(): number {
    return this.parts.reduce((sum, { loggedFailures }) => sum + loggedFailures, 0);
  }

  lastBatches(): LogLine[] {
    return this.run.unlogged ? [] : this.newest.lastBatches();
  }

  latest(): Reading[] {
    return this.run.unlogged ? [] : this.newest.latest();
  }

  /** Takes in the one that came after it. A planned replacement is no restart. */
  continueWith(next: Service): void {
    const { death, stop } = this.run;
    const crashed = death !== null && !(stop && stop.order < death.order);
    this.stats = joinStats(this.stats, { ...next.stats, restarts: next.stats.restarts + Number(crashed) });
    this.parts.push(...next.parts);
    this.insertRuns(this.runs.length, next.runs);
    for (const [run, copy] of next.copies) this.copies.set(run, copy);
    ({ origin: this.origin, pod: this.pod, standing: this.standing } = next);
    if (timeOf(next.lastLine) >= timeOf(this.lastLine)) this.lastLine = next.lastLine;
    this.joinedWork = this.joinedSeries = null;
  }

  /** The gaps in the numbers of very many runs are kept. */
  insertRuns(index: number, runs: readonly Run[]): void {
    const shift = (moved: readonly Run[], after: Run | undefined): void => {
      const by = (after?.number ?? -1) + 1 - (moved[0]?.number ?? 0);
      for (const run of moved) Object.assign(run, { number: run.number + by });
    };
    shift(runs, this.runs[index - 1]);
    shift(this.runs.slice(index), runs.at(-1));
    this.runs.splice(index, 0, ...runs);
  }
}
