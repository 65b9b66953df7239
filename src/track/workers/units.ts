import { elapsed, type Entry, type LogLine } from '../../model/entry.js';
import type { UnitChange } from '../../model/event.js';
import { copyString, copyLine } from '../../privacy/copy.js';
import type { Workers } from './fleet.js';
import type { WorkerState } from './worker.js';

const SGLANG_NAME = /sgl/i;
const ROLE_WORD = /prefill|decode|router/i;
const START_DELAY = 300_000;
const EXIT_DELAY = 90_000;
const MAX_PENDING = 64;
const MAX_LINKS = 10_000;

interface UnitJob {
  unit: string;
  host: string;
  action: UnitChange['action'];
  logLine: LogLine;
}

function roleWord(unit: string): string | undefined {
  return ROLE_WORD.exec(unit)?.[0].toLowerCase();
}

/**
 * Ties systemd's units to workers. The short form names a unit only on systemd's own lines, so the tie is made from
 * what happens together: a start and a launch, a stop and a SIGTERM, a crash and an exit.
 */
export class Units {
  private readonly links = new Map<string, WorkerState>();
  private pending: UnitJob[] = [];

  constructor(private readonly fleet: Workers) {}

  /** Applies a systemd line, and returns the worker that it is about. Null means some other service. */
  apply(entry: Entry, change: UnitChange): WorkerState | null {
    const { unit, action } = change;
    if (!unit) return null;
    const { host } = entry.origin;
    const worker = this.links.get(`${host}/${unit}`) ?? this.identify(entry, change);
    this.pending = this.pending.filter((job) => job.unit !== unit || job.host !== host).slice(-MAX_PENDING);
    if (!worker) {
      if (action === 'started' || action === 'stopping')
        this.pending.push({ unit: copyString(unit), host, action, logLine: copyLine(entry) });
      return null;
    }
    this.link(worker, host, unit);
    if (action === 'started' && worker.life.ended) worker.life.begin(copyLine(entry));
    if (action === 'exited') worker.life.exited = true;
    if (action === 'restarting') {
      worker.run.restartCounter = change.restartCounter;
      worker.run.restartCounterLine = copyLine(entry);
    }
    return worker;
  }

  /** Called when a worker launches or is told to stop, to find the unit whose job that was. */
  claim(worker: WorkerState, entry: Entry, action: 'started' | 'stopping'): void {
    const jobs = this.pending.filter(
      (job) =>
        job.action === action &&
        job.host === worker.host &&
        (worker.unit ? job.unit === worker.unit : (roleWord(job.unit) ?? worker.role) === worker.role) &&
        !(Math.abs(elapsed(job.logLine, entry)) > START_DELAY && elapsed(job.logLine, entry) < 1e12),
    );
    const job = jobs.find(({ unit }) => roleWord(unit)) ?? jobs.find(({ unit }) => SGLANG_NAME.test(unit)) ?? jobs[0];
    if (!job) return;
    this.pending = this.pending.filter((other) => other !== job);
    this.link(worker, job.host, job.unit);
    if (action === 'started') worker.run.launch = job.logLine;
  }

  private link(worker: WorkerState, host: string, unit: string): void {
    if (worker.unit !== unit) worker.unit = copyString(unit);
    if (this.links.size >= MAX_LINKS) this.links.clear();
    this.links.set(`${host}/${worker.unit}`, worker);
  }

  private identify(entry: Entry, { unit, action }: UnitChange): WorkerState | undefined {
    const { host } = entry.origin;
    const [named] = [
      ...this.fleet.named(`${host}/${unit}`),
      ...this.fleet.named(`${host}/${unit.replace(/\.service$/, '')}`),
    ];
    if (named) return named;

    const free = this.fleet.workers.filter(
      (worker) => worker.unit === '' && worker.host === host && worker.role !== 'host',
    );
    const role = roleWord(unit);
    const inRole = free.filter((worker) => worker.role === role);
    if (inRole.length === 1 && action !== 'started') return inRole[0];
    if (action !== 'exited' && action !== 'other') return undefined;

    const troubled = free.find(({ run, role: own }) => {
      const trouble = run.death ?? run.stop ?? run.lastException;
      return (
        trouble && !(Math.abs(elapsed(trouble, entry)) > EXIT_DELAY) && (!role || own === role || own === 'unknown')
      );
    });
    if (troubled || !SGLANG_NAME.test(unit)) return troubled;
    if (free.length === 1 && !role) return free[0];
    if (action !== 'exited') return undefined;
    const name = copyString(unit);
    return this.fleet.writerOf({ ...entry, origin: { key: `${host}/${name}`, host, name, pid: 0 } }, { kind: 'noise' });
  }
}
