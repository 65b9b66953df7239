import { limitHeapGrowth } from '../../cli/heap.js';
import { requireReadable } from '../../gate/files.js';
import { openSession, readInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { Session, type SessionSettings } from '../../session/session.js';
import { isMetricsSource } from '../../model/metrics.js';
import type { SourceSummary } from '../../model/analysis.js';
import type { Clock, Entry, Skipped } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { isoTime } from '../../time/zone.js';
import { CitedLines } from './cited-lines.js';
import type { MeasuredRun } from './judge.js';
import { LoadMeter } from './load.js';

/** Lines of these kinds describe a process, not its load, and count even during the warm-up. */
const LIFECYCLE: readonly Event['kind'][] = ['launch', 'milestone', 'exception'];

function isWork(event: Event): boolean {
  return event.kind === 'batch' || event.kind === 'transfer' || (event.kind === 'response' && event.inference);
}

/**
 * Diagnoses the whole log, so that a crash in the warm-up is still seen and no gap is taken for a hang. A second
 * session, which is not shown the warm-up's work, gives the figures.
 */
class MeasuringSession extends Session {
  private readonly cited = new CitedLines();
  private readonly load = new LoadMeter();
  private readonly warmedUp: Session | null;
  /** Clocks cannot be compared while lines are read, so each has its own. */
  private readonly firstWork = new Map<Clock, number>();
  /** The `order` of the last line of the warm-up so far. */
  private warmUpLine = NaN;

  constructor(
    settings: SessionSettings,
    private readonly warmUpMs: number,
  ) {
    super(settings);
    this.warmedUp = warmUpMs > 0 ? new Session(settings) : null;
    if (this.warmedUp) this.tracker.listen((entry, event, placement) => placement && this.noteWarmUp(entry, event));
    (this.warmedUp ?? this).tracker.listen((entry, event, placement) => {
      if (!placement || entry.outside) return;
      this.cited.observe(entry, event, placement);
      this.load.observe(entry, event, placement);
    });
  }

  override add(entry: Entry, scouted?: Event | null): void {
    super.add(entry, scouted);
    if (entry.order !== this.warmUpLine) this.warmedUp?.add(entry, scouted);
  }

  override skip(before: Entry, skipped: Skipped): void {
    super.skip(before, skipped);
    this.warmedUp?.skip(before, skipped);
  }

  override addMetrics(add: (session: Session, notBefore: number) => void): void {
    super.addMetrics(add);
    if (this.warmedUp) add(this.warmedUp, this.warmUpEnd());
  }

  private warmUpEnd(): number {
    return Math.min(...[...this.firstWork].map(([clock, stamp]) => clock.resolve(stamp))) + this.warmUpMs;
  }

  measured(sources: SourceSummary[]): MeasuredRun {
    const analysis = this.analysis(sources, { series: false });
    const counted = this.warmedUp?.analysis(sources, { series: false }) ?? analysis;
    return {
      analysis,
      figures: {
        totals: counted.totals,
        workers: counted.workers,
        lines: this.cited.list(counted),
        load: this.load.peak(),
      },
      mask: this.mask,
      warmUpEnd: isoTime(this.warmUpEnd()),
    };
  }

  private noteWarmUp(entry: Entry, event: Event): void {
    const { clock, stamp } = entry;
    if (entry.outside || clock.kind === 'none' || LIFECYCLE.includes(event.kind)) return;
    if (isWork(event) && stamp < (this.firstWork.get(clock) ?? Infinity)) this.firstWork.set(clock, stamp);
    if (stamp < (this.firstWork.get(clock) ?? -Infinity) + this.warmUpMs) this.warmUpLine = entry.order;
  }
}

export async function measure(
  inputs: readonly Input[],
  options: AnalyseOptions,
  warmUpSeconds = 0,
): Promise<MeasuredRun> {
  const session = new MeasuringSession((await openSession(options)).settings, warmUpSeconds * 1000);
  const sources = await readInputs(inputs, { ...options, afterChunk: limitHeapGrowth }, session);
  // Without the metrics the log is still judged, and the command then exits with 2.
  requireReadable(sources.filter((source) => !isMetricsSource(source)));
  return session.measured(sources);
}
