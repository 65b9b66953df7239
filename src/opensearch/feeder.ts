import type { Entry, Skipped } from '../model/entry.js';
import { JsonObjects } from '../input/envelopes/json-object.js';
import { SourceReader, type ReadContext } from '../input/source-reader.js';
import { fileOrigin } from '../sources/rotation.js';
import { stepOf, type Cell, type CountedWriter } from './census.js';
import type { StoreDocument } from './documents.js';
import type { IndexLayout } from './layout.js';
import { isGuess } from './order.js';
import type { LineSelection } from './selection.js';

export interface StoreContext extends ReadContext {
  /** Says that lines of this entry's writer were passed over before it. */
  skip(before: Entry, skipped: Skipped): void;
}

const NOTHING: Skipped = { prefill: 0, decode: 0, replies: 0 };

/** What has been passed over of one writer so far. */
interface StoreWriter {
  /** The steps that are still ahead, the next one last. */
  ahead: [step: number, Cell][];
  total: Skipped;
}

/** Hands documents to the envelopes, each with its id and with word of what was skipped before it. */
export class Feeder {
  lines = 0;
  /** Documents without a message, and those whose order among their writer's lines of one moment is a guess. */
  empty = 0;
  unordered = 0;
  private readonly reader: SourceReader;
  private readonly objects: JsonObjects;
  private readonly accounts = new Map<string, StoreWriter>();
  /** One writer may be several origins, where the cluster cannot group by all that tells them apart. */
  private readonly told = new Map<string, Skipped>();
  private current: StoreDocument | null = null;

  constructor(
    private readonly name: string,
    private readonly layout: IndexLayout,
    private readonly context: StoreContext,
  ) {
    const { clocks, notes } = context;
    const add = (entry: Entry): void => this.addEntry(entry);
    this.reader = new SourceReader(name, { clocks, notes, accelerator: null, add }, { ownClocks: true });
    this.objects = new JsonObjects(this.reader.unwrapper);
  }

  expectSkips(writers: ReadonlyMap<string, CountedWriter>, selection: LineSelection): void {
    for (const [key, writer] of writers) {
      const ahead = [...writer.cells].filter(([step]) => !selection.has(writer, step)).reverse();
      this.accounts.set(key, { ahead, total: NOTHING });
    }
  }

  add(document: StoreDocument): void {
    if (this.current?.writer === document.writer && isGuess(this.current, document)) this.unordered++;
    this.current = document;
    const account = this.accounts.get(document.writer);
    for (let next; account && (next = account.ahead.at(-1)) && next[0] <= stepOf(document.time); account.ahead.pop())
      account.total = combine(account.total, next[1], 1);
    const origin = fileOrigin(this.name);
    const record = { line: ++this.lines, text: '', origin, stamp: NaN, basis: 'utc', continued: false } as const;
    if (!this.objects.emit(this.layout.recordOf(document.source, document.time), record)) this.empty++;
  }

  /** The formats that the lines themselves were in. */
  end(): string[] {
    this.reader.end();
    return this.reader.formats.filter((format) => format !== 'plain');
  }

  private addEntry(entry: Entry): void {
    const { id, writer } = this.current as StoreDocument;
    entry.documentId = id;
    const total = this.accounts.get(writer)?.total;
    const key = `${writer} ${entry.origin.key}`;
    const told = this.told.get(key) ?? NOTHING;
    if (total && total !== told) {
      this.told.set(key, total);
      this.context.skip(entry, combine(total, told, -1));
    }
    this.context.add(entry);
  }
}

function combine(a: Skipped, b: Skipped, sign: 1 | -1): Skipped {
  return {
    prefill: a.prefill + sign * b.prefill,
    decode: a.decode + sign * b.decode,
    replies: a.replies + sign * b.replies,
  };
}
