// Which steps of which writers are fetched.
import { batchesIn, isOurs, STEP, type Cell, type CountedWriter } from './census.js';
import type { TimeRange } from './documents.js';
import { countedLeads, PHASES, signedLeads, type Lead } from './leads.js';
import type { Sign } from './signs.js';

const MINUTE = 60_000 / STEP;
/** Steps before and after a lead. */
const MARGIN = { trouble: 2, start: 1, hint: 1 };
/** A replay takes five minutes on each side of an overload, and a slowdown is held against the half hour before. */
const REPLAYED = 6 * MINUTE;
const LOOK_BACK = 30 * MINUTE;
/** The longest timer that reports a hang, NCCL's, runs for ten minutes. */
const LONGEST_ONSET = 11 * MINUTE;
/** Batch lines at each end of a writer's log: enough to be past its warm-up, and to show its usual speed. */
const BASELINE = 50;
/** What is merely useful is fetched up to this share of all lines. The least holds a small server's whole replay. */
const ALLOWANCE = { share: 0.08, least: 1000, most: 100_000 };

export class LineSelection {
  lines = 0;
  /** Hints that the allowance did not reach. */
  unfollowed = 0;
  private readonly chosen = new Map<CountedWriter, Set<number>>();
  private readonly peers = new Map<CountedWriter, CountedWriter[]>();
  private limit = Infinity;

  constructor(
    private readonly writers: readonly CountedWriter[],
    signs: readonly Sign[],
    waitSeconds: number,
  ) {
    const ours = writers.filter(isOurs);
    const lastStep = ours.reduce((last, { cells }) => Math.max(last, [...cells.keys()].at(-1) ?? 0), 0);
    const leads = [...countedLeads(ours, waitSeconds, lastStep), ...signedLeads(signs, (each) => this.peersOf(each))];
    const once = new Map(leads.map((lead) => [`${lead.kind} ${lead.step} ${lead.writer.labels.join()}`, lead]));
    const ofKind = (wanted: Lead['kind']): Lead[] => [...once.values()].filter(({ kind }) => kind === wanted);
    const troubles = ofKind('trouble');

    for (const writer of writers) if (writer.kind !== 'foreign') this.takeEnds(writer);
    for (const lead of ofKind('start')) this.takeAround(lead, [lead.writer, ...this.hostProgramsOf([lead.writer])]);
    for (const lead of troubles) this.takeTrouble(lead);

    const all = writers.reduce((sum, { cells }) => [...cells.values()].reduce((n, { lines }) => n + lines, sum), 0);
    const spare = Math.min(Math.max(ALLOWANCE.share * all - this.lines, 0), ALLOWANCE.most);
    const hints = ofKind('hint').sort((a, b) => b.strength - a.strength);
    const overloads = troubles.some(({ writer, step }) => writer.cells.get(step)?.queue) ? [] : this.busiest();
    const full = this.lines + spare;
    // Half is kept for the hints, or the calm around one incident would use it all.
    this.limit = this.lines + Math.max(spare / 2, ALLOWANCE.least);
    this.widen([...troubles, ...overloads], REPLAYED, REPLAYED);
    this.limit = Math.max(full, this.lines + spare / 2);
    for (const hint of hints) this.takeAround(hint, isOurs(hint.writer) ? this.peersOf(hint.writer) : [hint.writer]);
    this.widen([...troubles, ...overloads], REPLAYED, REPLAYED);
    this.widen(troubles, LOOK_BACK, 0);
    this.limit = Infinity;
    for (const writer of ours) this.anchor(writer);
    this.unfollowed = hints.filter(({ writer, step }) => isOurs(writer) && !this.has(writer, step)).length;
  }

  has(writer: CountedWriter, step: number): boolean {
    return this.chosen.get(writer)?.has(step) ?? false;
  }

  /** In order of time. One goes on for as long as it brings in nothing that was not chosen. */
  stretches(): (TimeRange & { writers: CountedWriter[] })[] {
    const steps = [...new Set(this.writers.flatMap(({ cells }) => [...cells.keys()]))].sort((a, b) => a - b);
    const stretches: (TimeRange & { writers: CountedWriter[] })[] = [];
    let open: { stretch: (typeof stretches)[number]; passed: Set<CountedWriter> } | null = null;
    for (const step of steps) {
      const writing = this.writers.filter(({ cells }) => cells.has(step));
      const taken = writing.filter((writer) => this.has(writer, step));
      const passed = writing.filter((writer) => !this.has(writer, step));
      if (passed.some((each) => open?.stretch.writers.includes(each)) || taken.some((each) => open?.passed.has(each)))
        open = null;
      if (!open && taken.length === 0) continue;
      open ??= { stretch: { from: step * STEP, to: 0, writers: [] }, passed: new Set() };
      if (stretches.at(-1) !== open.stretch) stretches.push(open.stretch);
      open.stretch.to = (step + 1) * STEP;
      open.stretch.writers = [...new Set([...open.stretch.writers, ...taken])];
      for (const writer of passed) open.passed.add(writer);
    }
    return stretches;
  }

  /** Those whose lines can explain this writer's, itself included. Two complete servers have nothing in common. */
  private peersOf(writer: CountedWriter): CountedWriter[] {
    const known = this.peers.get(writer);
    if (known) return known;
    const printsBatches = ({ cells }: CountedWriter): boolean => [...cells.values()].some(batchesIn);
    const isPeer = (other: CountedWriter): boolean =>
      writer.kind === 'host'
        ? isOurs(other) && other.host === writer.host
        : isOurs(writer) && other.kind === 'linked' && (writer.kind === 'linked' || !printsBatches(other));
    const servers = this.writers.filter((other) => other === writer || isPeer(other));
    const peers = [...new Set([...servers, ...this.hostProgramsOf(servers)])];
    this.peers.set(writer, peers);
    return peers;
  }

  private hostProgramsOf(servers: readonly CountedWriter[]): CountedWriter[] {
    return this.writers.filter(({ kind, host }) => kind === 'host' && servers.some((each) => each.host === host));
  }

  /** All or nothing, so that a stretch is never had from some of the peers only. */
  private take(writers: readonly CountedWriter[], from: number, to: number): boolean {
    const added: [CountedWriter, number][] = [];
    let { lines } = this;
    for (const writer of writers)
      for (let step = from; step <= to; step++) {
        const cell = writer.cells.get(step);
        if (!cell || this.has(writer, step)) continue;
        added.push([writer, step]);
        lines += cell.lines;
      }
    if (lines > this.limit) return false;
    for (const [writer, step] of added) this.chosen.set(writer, (this.chosen.get(writer) ?? new Set()).add(step));
    this.lines = lines;
    return true;
  }

  private takeAround({ step, kind }: Lead, writers: readonly CountedWriter[]): void {
    this.take(writers, step - MARGIN[kind], step + MARGIN[kind]);
  }

  /** How it began and how it ended. The end also shows a worker that has gone silent for good. */
  private takeEnds(writer: CountedWriter): void {
    const cells = [...writer.cells];
    const needed = Math.min(BASELINE, cells.filter(([, cell]) => batchesIn(cell)).length);
    for (const fromOneEnd of [cells, cells.toReversed()]) {
      let batches = 0;
      for (const [step, cell] of fromOneEnd) {
        this.take([writer], step, step);
        // Health probes may go on for hours after the last work, and `anchor` finds that.
        if ((batches += batchesIn(cell) || 1) >= needed) break;
      }
    }
  }

  /** A hang began when the work stopped, which may be long before the first line about it. */
  private takeTrouble(lead: Lead): void {
    const peers = this.peersOf(lead.writer);
    this.takeAround(lead, peers);
    for (const { cells } of peers)
      for (const phase of PHASES) {
        let onset = lead.step;
        while (onset >= lead.step - LONGEST_ONSET && !cells.get(onset)?.[phase]) onset--;
        if (cells.get(onset)?.[phase]) this.take(peers, onset - 1, lead.step);
      }
  }

  /** Step by step on all sides, so that each lead gets its share. */
  private widen(leads: readonly Lead[], before: number, after: number): void {
    for (let reach = 0; reach <= before; reach++)
      for (const { writer, step } of leads) {
        const peers = this.peersOf(writer);
        if (!this.take(peers, step - reach, step - reach)) return;
        if (reach <= after && !this.take(peers, step + reach, step + reach)) return;
      }
  }

  /** Where nothing queued, `plan` replays the time of the most work. */
  private busiest(): Lead[] {
    let best: (Lead & { cell: Cell }) | undefined;
    for (const writer of this.writers)
      for (const [step, cell] of writer.cells)
        if (cell.prefill > (best?.cell.prefill ?? 0)) best = { writer, step, cell, kind: 'hint', strength: 1 };
    return best ? [best] : [];
  }

  /**
   * Takes the nearest work on each side of all that was chosen. A pause between two fetched batch lines is then either
   * wholly real, or lies between two steps of work.
   */
  private anchor(writer: CountedWriter): void {
    const cells = [...writer.cells];
    for (const phase of PHASES)
      for (const inOrder of [cells, cells.toReversed()]) {
        let seeking = false;
        for (const [step, cell] of inOrder) {
          if (seeking && cell[phase] > 0) this.take([writer], step, step);
          if (cell[phase] > 0) seeking = false;
          else if (this.has(writer, step)) seeking = true;
        }
      }
  }
}
