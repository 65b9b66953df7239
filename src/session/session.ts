import { diagnose } from '../engine/diagnose.js';
import { accelerator } from '../fast/index.js';
import type { Accelerator } from '../input/accelerator.js';
import type { ReadContext } from '../input/source-reader.js';
import { Clocks } from '../input/time/clocks.js';
import { WindowEdges } from '../input/time/window-edges.js';
import type { TimeWindow } from '../input/time/window.js';
import { isMetricsSource } from '../model/metrics.js';
import type { Analysis, SourceSummary } from '../model/analysis.js';
import type { Entry, Skipped } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { LogState } from '../model/observed.js';
import type { PodFact } from '../model/pod.js';
import type { Rule } from '../model/rule.js';
import { Parser } from '../parse/parser.js';
import { parseServerArgs } from '../parse/server-args.js';
import { copyLine } from '../privacy/copy.js';
import { Notes } from '../text/notes.js';
import { printable, safeText, withoutSecrets } from '../privacy/safe-text.js';
import { clip, plural } from '../text/wording.js';
import { isoTime } from '../time/zone.js';
import { followFirstNodes } from '../track/history/nodes.js';
import { Tracker } from './tracker.js';
import { OutsideCounts } from '../track/workers/window-tally.js';
import { Mask } from './mask/mask.js';
import { ServerReplies } from './server-replies.js';
import { SilentSources } from './silent-sources.js';

export interface SessionSettings {
  rules: readonly Rule[];
  zone?: string;
  window?: TimeWindow;
  waitSeconds?: number;
  hostMemoryGb?: number;
  numaMemoryGb?: number;
  /** Tests that compare the fast paths with the plain ones set this. Null turns them off. */
  accelerator?: Accelerator | null;
}

/** A container may have been running for weeks, and the input does not cover those. */
function tellsOfTheSpan({ clock }: Entry, { what }: PodFact): boolean {
  return clock.kind !== 'none' && what !== 'running' && what !== 'restarted';
}

/** One pass over a log: entries go in, and an analysis of all so far can be had at any time. */
export class Session implements ReadContext {
  readonly notes = new Notes();
  readonly mask: Mask;
  readonly silentSources = new SilentSources();
  readonly clocks: Clocks;
  readonly tracker: Tracker;
  readonly accelerator: Accelerator | null;
  private readonly parser: Parser;
  private readonly replies = new ServerReplies();
  private sample: string | null = null;
  private outsideWindow = 0;
  /** Some line or scrape lies outside the window. */
  private isWindowed = false;
  private readonly edges = new WindowEdges();
  private readonly outsideCounts = new OutsideCounts(() => this.tracker.counts());

  constructor(readonly settings: SessionSettings) {
    this.accelerator = settings.accelerator === undefined ? accelerator() : settings.accelerator;
    this.mask = new Mask(this.notes, settings.rules);
    this.parser = new Parser(this.notes);
    this.clocks = new Clocks(settings.zone);
    this.tracker = new Tracker(settings.rules, this.notes);
  }

  add(entry: Entry, known?: Event | null): void {
    // A status is masked as it is read: only a few of its fields are ever taken.
    if (entry.fact) return this.addParsed(entry, entry.fact);
    const event = known ?? this.accelerator?.eventOf(entry) ?? null;
    const safe = this.mask.admit(entry, event);
    if (safe) this.addParsed(safe, this.parser.parse(safe, safe === entry ? event : null));
  }

  addServerInfo(entry: Entry): void {
    const config = parseServerArgs(this.mask.admit(entry, null)?.message ?? '');
    if (config) this.replies.add(entry.source, config);
  }

  skip(before: Entry, skipped: Skipped): void {
    this.tracker.skip(before, skipped);
  }

  /** `add` is told of the session to give the metrics to, and from when on they count. */
  addMetrics(add: (session: Session, notBefore: number) => void): void {
    add(this, -Infinity);
  }

  /** All that was kept of the log. An analysis must have aligned the clocks. */
  observed(): LogState {
    const { waitSeconds, hostMemoryGb, numaMemoryGb } = this.settings;
    const log = { ...followFirstNodes(this.tracker.observed()), waitSeconds, hostMemoryGb, numaMemoryGb };
    if (!this.isWindowed) return log;
    const { failedTransfers = 0, unparsedBatches = 0 } = this.outsideCounts.counts();
    return {
      ...log,
      unparsedBatches: log.unparsedBatches - unparsedBatches,
      window: { ...this.edges.span(), failedTransfers: log.failedTransfers - failedTransfers },
    };
  }

  analysis(sources: SourceSummary[], { series = true, interim = false } = {}): Analysis {
    const { rules } = this.settings;
    const clock = this.clocks.align(this.tracker.traffic);
    const log = { ...this.observed(), interim };
    const notes = [...this.notes.list(), ...this.replies.apply(log.workers)];
    notes.push(
      ...this.silentSources.notes(
        sources.filter((source) => !source.formats.includes('server-info') && !isMetricsSource(source)),
        log,
        notes,
      ),
    );
    if (this.isWindowed) {
      const { first, last } = this.edges.lines('inside');
      [clock.start, clock.end] = first <= last ? [isoTime(first), isoTime(last)] : [null, null];
    }
    if (this.outsideWindow > 0) {
      notes.push({
        id: 'outside-window',
        text: `Outside --since or --until, and read only to explain what is inside: ${plural(this.outsideWindow, 'line')}.`,
      });
    }
    if (log.unparsedBatches > 0)
      notes.push({
        id: 'unparsed-batches',
        text: `Could not read the fields of ${plural(log.unparsedBatches, 'batch line')}: the format may be new.`,
      });
    const binary = notes.some(({ id }) => id === 'binary-input');
    const sample = this.sample === null || binary ? null : clip(safeText(this.sample), 200);
    // These two can quote what never was an entry, such as another program's complaint.
    const input = {
      clock,
      sources: sources.map((source) => ({ ...source, error: source.error && withoutSecrets(source.error) })),
      notes: notes.map((note) => ({ ...note, text: withoutSecrets(printable(note.text)) })),
      sample,
    };
    return this.mask.release(diagnose(log, rules, input, series));
  }

  addParsed(entry: Entry, event: Event): void {
    this.silentSources.observe(entry, event);
    if (this.sample === null && event.kind !== 'request' && !entry.fact && entry.text.trim() !== '')
      this.sample = copyLine(entry).text;
    const isDated = !entry.fact || tellsOfTheSpan(entry, entry.fact);
    if (isDated) this.clocks.include(entry);
    if (this.settings.window) {
      const place = this.settings.window.place(entry);
      entry.outside = place !== 'inside';
      this.isWindowed ||= entry.outside;
      if (entry.outside && !entry.query) this.outsideWindow++;
      if (isDated) this.edges.add(entry, place);
      this.outsideCounts.note(entry);
    }
    this.tracker.add(entry, event);
  }
}
