// Lays what Kubernetes says of one pod over the runs that its log shows.
import { isNumberedPod } from '../status/pod-names.js';
import { momentOf, timeOf, type LogLine, type Moment } from '../../model/entry.js';
import type { Run } from '../../model/observed.js';
import type { PodFact } from '../../model/pod.js';
import { newRun } from '../../track/workers/runs.js';
import type { Service } from './service.js';

export interface Statement {
  fact: PodFact;
  logLine: LogLine;
}

/** How one run ended, or what else is worth saying of it. */
export interface PodReport extends Statement {
  run: Run;
  support: LogLine[];
  /** The status has the pod down at the time that it was taken. */
  stillDown: boolean;
}

/** From the one that says most about an end to the one that says least. */
const ENDINGS: readonly PodFact['what'][] = [
  'oom-killed',
  'evicted',
  'probe-killed',
  'disrupted',
  'exited',
  'back-off',
  'cannot-start',
  'deleted',
];
const BY_SIGTERM: readonly PodFact['what'][] = ['evicted', 'probe-killed', 'disrupted', 'deleted'];
const HAS_RUN: readonly PodFact['what'][] = ['running', 'oom-killed', 'exited', 'back-off', 'probe-killed', 'deleted'];
/** What a container exits with when it obeys SIGTERM, and when it is killed for not doing so. */
const [OBEYED, KILLED] = [[0, 143], 137];
/** Kubernetes stamps whole seconds, by the node's clock. */
const SLACK = 5000;
/** From the kubelet's decision to the container's end: the grace period, and the time to free much memory. */
const DYING = 120_000;

const isDated = ({ logLine }: Statement): boolean => logLine.clock.kind !== 'none';
const rankOf = ({ fact }: Statement): number => ENDINGS.indexOf(fact.what);
const byTime = (a: Statement, b: Statement): number => timeOf(a.logLine) - timeOf(b.logLine);

function lastSign(run: Run): Moment | undefined {
  const { launch, ready, lastProgress, lastReply, lastProbe, lastWords, lastException, stop, death } = run;
  const signs = [launch, ready, lastProgress, lastReply, lastProbe, lastWords, lastException, stop, death];
  return signs.flatMap((sign) => sign ?? []).sort((a, b) => b.order - a.order)[0];
}

/** The line as it is cited, at the time of another. Its own place in the tracker says nothing, as status is read apart. */
function beside(logLine: LogLine, { clock, stamp, order }: Moment, side: 1 | -1): LogLine {
  return { ...logLine, clock, stamp: stamp + Math.min(side, 0), order: order + side / 2 };
}

class PodHistory {
  private readonly endings = new Map<Run, Statement[]>();
  /** When each run that no log shows began. */
  private readonly begins = new Map<Run, number>();
  private readonly restarts: number;
  private readonly running: Statement | undefined;

  constructor(
    private readonly service: Service,
    private readonly statements: readonly Statement[],
  ) {
    this.restarts = statements.reduce((most, { fact }) => Math.max(most, fact.restarts), 0);
    const running = this.all('running');
    this.running = running.findLast(({ fact }) => fact.current) ?? running.at(-1);
  }

  reports(): PodReport[] {
    // A container's own dates bound its run, so they come before the events within it, and those before the undated.
    const firmness = (each: Statement): number => Number(isDated(each)) + Number(each.fact.since !== null);
    const hasRun = this.service.runs.length > 0 || this.statements.some(({ fact }) => HAS_RUN.includes(fact.what));
    // A pod that has run since is past what kept it from starting.
    const isPast = ({ fact }: Statement): boolean => fact.what === 'cannot-start' && !fact.current && hasRun;
    const endings = this.statements.filter((each) => rankOf(each) >= 0 && !isPast(each));
    for (const each of endings.sort((a, b) => firmness(b) - firmness(a) || byTime(a, b))) {
      const run = isDated(each) ? this.runAt(each) : this.likeliestRun(each);
      this.endings.set(run, [...(this.endings.get(run) ?? []), each]);
    }
    const failures = [...this.endings].flatMap(([run, said]) => this.end(run, said) ?? []);
    this.addRotatedStart();
    this.addRunning();
    if (this.service.runs.length === 0) this.addRun(0, -Infinity);
    const current = this.statements.filter(({ fact }) => fact.current).map(({ fact }) => fact.what);
    if (current.length > 0)
      this.service.standing = current.some((what) => BY_SIGTERM.includes(what)) ? 'gone' : 'present';
    return [...failures, ...this.remarks(failures)];
  }

  private all(what: PodFact['what']): Statement[] {
    const dated = (each: Statement): number => Number(isDated(each));
    return this.statements.filter(({ fact }) => fact.what === what).sort((a, b) => dated(a) - dated(b) || byTime(a, b));
  }

  private addRun(index: number, begin: number): Run {
    const run = { ...newRun(0, null), unlogged: true };
    this.service.insertRuns(index, [run]);
    this.begins.set(run, begin);
    return run;
  }

  private beginOf(run: Run, index: number): number {
    const { runs, firstLine } = this.service;
    const before = runs[index - 1];
    return (
      this.begins.get(run) ?? timeOf(run.launch ?? (before && !before.unlogged ? before.death : null) ?? firstLine)
    );
  }

  private runAt({ fact, logLine }: Statement): Run {
    const { runs, firstLine } = this.service;
    const time = timeOf(logLine);
    // A log without a clock cannot be held against a date.
    if (timeOf(firstLine) < 0 && runs.some(({ unlogged }) => !unlogged)) return this.likeliestRun({ fact, logLine });
    const index = runs.findLastIndex((run, at) => this.beginOf(run, at) <= time);
    const run = runs[index];
    const seenUntil = (known: Run): number =>
      Math.max(
        ...[lastSign(known) ?? [], this.endings.get(known)?.map((each) => each.logLine) ?? []].flat().map(timeOf),
      );
    const isEarlier = run && fact.since !== null && seenUntil(run) < fact.since - SLACK;
    return run && !isEarlier ? run : this.addRun(index + 1, fact.since ?? time);
  }

  /** A table gives ages, and not the time that they count from. A server that is seen to work on did not end. */
  private likeliestRun({ fact }: Statement): Run {
    const { runs, run: last } = this.service;
    if (runs.length === 0) return this.addRun(0, -Infinity);
    const isOver = (run: Run): boolean => run !== last || Boolean(run.death ?? run.stop) || this.endings.has(run);
    // With more starts in the log than the status knows of, the status is the older.
    if (fact.current) return (isOver(last) || this.restarts >= runs.length ? last : runs[this.restarts]) ?? last;
    const over = runs.filter(isOver);
    const wasSignalled = (run: Run): boolean => run.stop !== null || this.endings.has(run);
    const known = (BY_SIGTERM.includes(fact.what) ? over.findLast(wasSignalled) : undefined) ?? over.at(-1);
    // Only a StatefulSet gives a new pod the name of one that was removed.
    const isFinal = fact.what !== 'probe-killed' && BY_SIGTERM.includes(fact.what) && !isNumberedPod(fact.pod);
    return isFinal ? last : (known ?? this.addRun(0, -Infinity));
  }

  /** Marks the run as over. A stop on request is nothing to report. */
  private end(run: Run, said: readonly Statement[]): PodReport | null {
    const [lead] = said.toSorted((a, b) => rankOf(a) - rankOf(b) || Number(isDated(b)) - Number(isDated(a))) as [
      Statement,
    ];
    const told = <Key extends keyof PodFact>(key: Key): PodFact[Key] =>
      [lead, ...said].find(({ fact }) => fact[key] !== null && fact[key] !== '')?.fact[key] ?? lead.fact[key];
    const fact = { ...lead.fact, exitCode: told('exitCode'), container: told('container'), restarts: this.restarts };
    const has = (what: PodFact['what']): boolean => said.some((each) => each.fact.what === what);
    const crashed = run.death !== null && !(run.stop && run.stop.order < run.death.order);
    const obeyed = fact.what === 'exited' && OBEYED.includes(fact.exitCode ?? NaN);
    const signalled = !crashed && (obeyed || (fact.what === 'exited' && fact.exitCode === KILLED));
    const probe = this.all('probe-failed').findLast(
      (each) => !isDated(each) || !isDated(lead) || Math.abs(byTime(lead, each)) <= DYING,
    );
    // A list of warnings lacks the event of the kill itself.
    if (signalled && probe && !has('deleted')) Object.assign(fact, { what: 'probe-failed', detail: probe.fact.detail });
    else if (fact.what === 'probe-killed' && probe) fact.detail = probe.fact.detail;

    const byProbe = fact.what.startsWith('probe');
    const logLine = this.lineOfEnd(run, lead, said, !crashed && (byProbe || BY_SIGTERM.includes(fact.what)));
    const onRequest = fact.what === 'deleted' || (fact.what === 'exited' && (obeyed || has('deleted') || run.stop));
    if (onRequest && !has('back-off')) {
      if (!crashed) run.stop ??= logLine;
      return null;
    }
    const worksOn = run.lastWork !== null && timeOf(run.lastWork) > timeOf(logLine) + DYING;
    if (!worksOn && !crashed && (byProbe || BY_SIGTERM.includes(fact.what))) run.stop ??= logLine;
    if (!worksOn) run.death ??= { ...logLine, order: Math.max(logLine.order, run.stop?.order ?? -1) + 0.25 };
    if (run === this.service.run && this.restarts > run.restartCounter) {
      run.restartCounter = this.restarts;
      run.restartCounterLine = this.all('restarted').at(-1)?.logLine;
    }
    const others = [
      byProbe ? (probe ?? []) : [],
      said.filter((each) => each !== lead),
      this.all('restarted').slice(-1),
    ];
    const support = others
      .flat()
      .filter((each) => each.logLine.line !== logLine.line || each.logLine.source !== logLine.source);
    const stillDown = said.some(({ fact: { current, what } }) => current && !BY_SIGTERM.includes(what));
    if (has('back-off') && fact.what !== 'back-off' && stillDown) fact.detail ||= 'CrashLoopBackOff';
    return { fact, logLine, run, stillDown, support: support.map((each) => each.logLine) };
  }

  /** What sent the SIGTERM comes before the line that reports it, and anything else after the run's last line. */
  private lineOfEnd(run: Run, lead: Statement, said: readonly Statement[], signalled: boolean): LogLine {
    const { runs, firstLine, newest } = this.service;
    const dated = newest.firstLine.clock.kind === 'none' && !run.unlogged ? undefined : [lead, ...said].find(isDated);
    if (signalled && run.stop && !(dated && timeOf(dated.logLine) < timeOf(run.stop)))
      return beside(lead.logLine, run.stop, -1);
    const isBeforeLog = run.unlogged && runs.slice(runs.indexOf(run)).some(({ unlogged }) => !unlogged);
    const near = isBeforeLog
      ? beside(lead.logLine, firstLine, -1)
      : beside(lead.logLine, lastSign(run) ?? lead.logLine, 1);
    if (!dated || (isBeforeLog && firstLine.clock.kind === 'none')) return near;
    const order = signalled && run.stop ? run.stop.order - 0.5 : near.order;
    return { ...near, ...momentOf(dated.logLine), order };
  }

  /** A container that runs again, though the input has none of its lines. */
  private addRunning(): void {
    const { running, service } = this;
    const last = service.runs.at(-1);
    const end = last?.death ?? last?.stop;
    if (!running || (last && !end)) return;
    const { fact } = running;
    let { logLine } = running;
    if (last && end) {
      const said = this.endings.get(last) ?? [];
      const bothDated = isDated(running) && end.clock.kind !== 'none';
      // An undated status may be older than the log's last crash. It is newer than any event.
      if (!bothDated && !last.unlogged) return;
      const follows = (each: Statement): boolean =>
        (fact.current && !each.fact.current) ||
        (each.logLine.clock === running.logLine.clock && byTime(running, each) >= 0);
      if (bothDated ? timeOf(logLine) < timeOf(end) : !said.every(follows)) return;
      if (!bothDated) logLine = beside(logLine, end, 1);
    }
    this.addStart(service.runs.length, { fact, logLine });
  }

  /** A log that was rotated begins long after its container did, and the pod was not down until then. */
  private addRotatedStart(): void {
    const { running, service } = this;
    const index = service.runs.findIndex(({ unlogged }) => !unlogged);
    const end = service.runs[index - 1]?.death;
    if (!running || !isDated(running) || !end || service.runs[index]?.launch) return;
    const time = timeOf(running.logLine);
    if (time >= timeOf(end) && time < timeOf(service.firstLine)) this.addStart(index, running);
  }

  private addStart(index: number, { fact, logLine }: Statement): void {
    const run = this.addRun(index, timeOf(logLine));
    run.launch = logLine;
    if (fact.ready !== false) run.ready = { ...logLine, stamp: Math.max(logLine.stamp, fact.since ?? -Infinity) };
  }

  /** Restarts that nothing explains, and failed probes that the pod outlived. */
  private remarks(failures: readonly PodReport[]): PodReport[] {
    const { service, restarts } = this;
    const restarted = failures.length === 0 && restarts > service.stats.restarts ? this.all('restarted').at(-1) : null;
    const probe = failures.some(({ fact }) => fact.what.startsWith('probe')) ? null : this.all('probe-failed').at(-1);
    const exitCode = this.all('exited').at(-1)?.fact.exitCode ?? null;
    service.stats = { ...service.stats, restarts: Math.max(service.stats.restarts, restarts) };
    return [restarted ?? [], probe ?? []].flat().map(({ fact, logLine }) => ({
      fact: { ...fact, restarts, exitCode: fact.what === 'restarted' ? exitCode : null },
      logLine,
      run: service.run,
      support: [],
      stillDown: false,
    }));
  }
}

/** Changes the service's runs to agree with the status, and says what the rules should see. */
export function applyStatus(service: Service, statements: readonly Statement[]): PodReport[] {
  return new PodHistory(service, statements).reports();
}
