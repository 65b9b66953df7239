import { LIMITS } from '../../model/limits.js';
import { elapsed, momentOf, type Entry, type LogLine, type Moment } from '../../model/entry.js';
import type { Batch, Config, Milestone, PythonException } from '../../model/event.js';
import type { Run, Match } from '../../model/observed.js';
import { copyLine } from '../../privacy/copy.js';
import { numberSetting } from '../history/config.js';
import { cameUp, LAST_WORDS } from '../history/history.js';
import { noteResolved } from '../history/resolved.js';
import { isRepeat, runsWorthKeeping } from './run-list.js';

/** The errors of each run, which decide whether it is kept. */
export interface RunErrors {
  ofRun(run: Run): Match[];
  foldRun(repeat: Run, into: Run): void;
}

const ANSWERING = 20_000;
/** The warm-up is one short request for each scheduler, perhaps beside a probe. It ends before 40 decode steps. */
const WARM_UP = { requests: 2, steps: 40 };

export function newRun(number: number, launch: LogLine | null): Run {
  return {
    number,
    repeats: 0,
    lastReply: null,
    lastProbe: null,
    launch,
    config: null,
    configLine: null,
    resolved: {},
    ready: null,
    batches: 0,
    lastProgress: null,
    lastWork: null,
    lastProbeBatch: null,
    unanswered: 0,
    lastWords: null,
    lastException: null,
    restartCounter: 0,
    stop: null,
    death: null,
    cutOff: null,
    pastWarmUp: false,
    unlogged: false,
  };
}

/** The text of the arguments line is never kept: it has the API key in it. */
function withoutArguments(entry: Entry): LogLine {
  return copyLine({ ...entry, text: 'server_args=…' });
}

/** The starts, milestones and ends of one worker's process. */
export class Runs {
  current = newRun(0, null);
  all = [this.current];
  /** systemd has seen the process end. */
  exited = false;
  private roomForRuns: number = LIMITS.runsPerWorker;

  constructor(
    private readonly errors: RunErrors,
    /** Called while the run that ends is still the current one. */
    private readonly onEnd: (nextLaunch: LogLine | null) => void,
  ) {}

  get ended(): boolean {
    return this.exited || this.current.death !== null || this.current.stop !== null;
  }

  get starting(): boolean {
    return !cameUp(this.current);
  }

  /** It has worked in this run, and nothing has gone wrong since its last batch. */
  get serving(): boolean {
    const { batches, death, lastException, lastProgress } = this.current;
    return batches > 0 && !death && (lastException?.order ?? -1) < (lastProgress?.order ?? 0);
  }

  /** It has both computed and answered requests within the time that a health check waits. */
  isAnsweringAt(now: Moment): boolean {
    return [this.current.lastWork, this.current.lastReply].every(
      (sign) => sign !== null && elapsed(sign, now) < ANSWERING,
    );
  }

  begin(launch: LogLine | null): void {
    const run = this.current;
    if (this.ended || run.ready || run.lastProgress || run.config) {
      this.onEnd(launch);
      if (run.number >= LIMITS.runsPerWorker / 4) this.thin();
      // These were left as whole entries while they changed on every line.
      run.lastProgress &&= momentOf(run.lastProgress);
      run.lastProbe &&= momentOf(run.lastProbe);
      run.lastWork &&= momentOf(run.lastWork);
      run.lastProbeBatch &&= momentOf(run.lastProbeBatch);
      run.lastWords &&= copyLine(run.lastWords);
      run.lastReply &&= copyLine(run.lastReply);
      this.current = newRun(run.number + 1, launch);
      this.all.push(this.current);
    } else run.launch ??= launch;
    this.exited = false;
  }

  launch(entry: Entry, config: Config): void {
    const line = withoutArguments(entry);
    this.begin(line);
    this.current.config = config;
    this.current.configLine = line;
  }

  /** Returns whether this is the line that made the run ready. */
  reach(entry: Entry, { stage }: Milestone): boolean {
    const { ready, batches, launch } = this.current;
    if (stage === 'loading' && (ready || batches > 0 || !launch || this.exited)) this.begin(copyLine(entry));
    const run = this.current;
    noteResolved(run.resolved, entry.message);
    this.speak(entry);
    const becomesReady = stage === 'ready' && !run.ready;
    if (becomesReady) run.ready = copyLine(entry);
    if (stage !== 'ready') run.lastProgress = entry;
    return becomesReady;
  }

  /** Any line of its own, which may turn out to be the last thing that a start did. */
  speak(entry: Entry): void {
    if (this.starting && !this.ended) this.current.lastWords = entry;
  }

  raise(entry: Entry, { type, frames }: PythonException): void {
    // A start can fail before it prints its arguments, and then its traceback is the only sign of a new process.
    const importing = /^(?:Import|ModuleNotFound)Error$/.test(type) && /runpy|bin\/sglang/.test(frames[0] ?? '');
    const beforeLaunch = importing || frames.some((frame) => frame.endsWith(':prepare_server_args'));
    if (beforeLaunch && (this.ended || this.current.ready)) this.begin(copyLine(entry));
    this.current.lastException = momentOf(entry);
  }

  updateWeights(entry: Entry): void {
    this.current.weightUpdates = [...(this.current.weightUpdates ?? []), copyLine(entry)].slice(-LIMITS.weightUpdates);
  }

  addBatch(entry: Entry, batch: Batch): void {
    const { death, lastProgress } = this.current;
    if (death && elapsed(death, entry) > LAST_WORDS && !(lastProgress && elapsed(lastProgress, entry) < LAST_WORDS))
      this.begin(null);
    const run = this.current;
    run.batches++;
    run.lastProgress = entry;
    run.pastWarmUp ||= this.isPastWarmUp(batch);
  }

  private isPastWarmUp({ phase, running, queue }: Batch): boolean {
    const { batches, config } = this.current;
    const steps = phase === 'decode' ? (numberSetting(config, 'decode_log_interval') ?? WARM_UP.steps) : 0;
    return running + queue > WARM_UP.requests || Math.max(steps, batches) >= WARM_UP.steps;
  }

  private thin(): void {
    const errorsOf = (run: Run): Match[] => this.errors.ofRun(run);
    const latest = this.all.slice(-3);
    if (isRepeat(latest, errorsOf)) {
      const [into, repeat] = latest as [Run, Run];
      this.errors.foldRun(repeat, into);
      into.repeats += 1 + repeat.repeats;
      this.all.splice(-2, 1);
    } else if (this.all.length >= this.roomForRuns) {
      this.all = runsWorthKeeping(this.all, errorsOf);
      this.roomForRuns = this.all.length + LIMITS.runsPerWorker / 2;
    }
  }
}
