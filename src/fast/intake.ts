import type { Intake, PlainPath } from '../input/accelerator.js';
import { LineSplitter } from '../sources/lines.js';
import type { Event } from '../model/event.js';
import { HeadFinder, type HeadMatch } from './lines/head-finder.js';
import { KnownHeads } from './known-heads.js';
import { Lookahead } from './scout/lookahead.js';
import type { Scout, ScoutedLines } from './scout/scout.js';

/** Sends a line whose head was seen before round the envelopes and the prefix, and any other down the plain path. */
export class FastIntake implements Intake {
  private readonly splitter: LineSplitter;
  private readonly ahead: Lookahead | null;
  private readonly heads = new KnownHeads();
  /** The line before, if the envelopes never saw it. */
  private skipped: string | null = null;

  constructor(
    private readonly path: PlainPath,
    scout: Scout | null,
  ) {
    const finder = new HeadFinder('odd');
    this.splitter = new LineSplitter((text, line, bytes, at) =>
      this.read(text, line, bytes !== null, bytes && finder.find(text, bytes, at), null),
    );
    this.ahead =
      scout &&
      new Lookahead(scout, (block, lines) =>
        this.splitter.write(lines ? block.subarray(this.readScouted(block, lines)) : block),
      );
  }

  get count(): number {
    return this.splitter.count;
  }

  get truncated(): number {
    return this.splitter.truncated;
  }

  write(chunk: Buffer): void {
    (this.ahead ?? this.splitter).write(chunk);
  }

  end(): void {
    this.ahead?.end();
    this.splitter.end();
  }

  /** Returns how many of the block's bytes those lines cover. */
  private readScouted(block: Buffer, lines: ScoutedLines): number {
    const all = block.toString('latin1');
    let at = 0;
    for (; lines.next(); at = lines.end + 1) {
      const { end, plain, head, event } = lines;
      const text = plain ? all.slice(at, end) : block.toString('utf8', at, end);
      this.read(text, ++this.splitter.count, plain, head, event);
    }
    return at;
  }

  private read(text: string, line: number, plain: boolean, head: HeadMatch | null, event: Event | null): void {
    const { path } = this;
    const { assembling } = path.unwrapper;
    const isRoutine = event !== null;
    const known = head && !assembling ? this.heads.recall(head, isRoutine) : null;
    if (known) {
      path.check.add(text, line, plain, event);
      path.add(path.builder.build(known.record, known.prefix, line, text.slice(known.textAt)), event);
      this.skipped = text;
      return;
    }
    // A line that continues a journal message is known by the line before it.
    if (this.skipped !== null && (text === '' || /^[\s\0\x1b\ufeff]/.test(text)))
      path.unwrapper.recall(this.skipped, line - 1);
    this.skipped = null;
    const read = path.read(text, line, plain);
    if (head && !assembling && read?.record.line === line) this.heads.learn(text, head, isRoutine, read);
  }
}
