import { setImmediate as breathe } from 'node:timers/promises';
import type { Fields } from '../envelopes/journal-fields.js';
import { lookUp, messageOf, timeValueOf } from '../envelopes/store-record.js';
import { BLOCK_BYTES } from '../../sources/lines.js';
import type { Chunks } from '../../sources/chunks.js';
import { Spool } from '../../sources/spool.js';
import { nanosecondsOf, stampOfValue } from '../../time/stamps.js';

/** So much is sorted in memory. More goes through a temporary file, a sorted run at a time. */
const RUN_CHARS = 4 * 2 ** 20;
const TRACEBACK = 'Traceback (most recent call last)';
const FRAME = /^\s*File "/;

/** `fine` orders rows within a millisecond, and `index` is the place in the export. */
type SortedRow = [stamp: number, fine: number, index: number, lines: string];

const byTime = (a: SortedRow, b: SortedRow): number => a[0] - b[0] || a[1] - b[1];
const inOrder = (a: SortedRow, b: SortedRow): number => byTime(a, b) || a[2] - b[2];

/**
 * Puts an export's records in the order of their times. Consoles give the newest first, a search may give any order,
 * and Loki gives one pod's lines in several streams.
 */
export class RecordSorter {
  count = 0;
  private rows: SortedRow[] = [];
  private chars = 0;
  private readonly spool = new Spool<SortedRow>(BLOCK_BYTES);
  private readonly runs: [from: number, to: number][] = [];
  private last: { row: SortedRow; message: string } = { row: [0, 0, 0, ''], message: '' };
  /** Each of these goes up for a sign that the export runs forward, and down for one that it runs back. */
  private direction = 0;
  private directionOfTies = 0;

  /** With `spansLines`, the lines of its message are lines of the source too. */
  add(fields: Fields, line: number, spansLines: boolean): void {
    const message = messageOf(fields) ?? '';
    const time = timeValueOf(fields) ?? fields.__REALTIME_TIMESTAMP;
    const { stamp } = stampOfValue(time);
    if (Number.isNaN(stamp)) {
      // A record without a time stays beside the one before it.
      const [stamp, fine] = this.last.row;
      return this.push([stamp, fine, this.count, `${line}\t${JSON.stringify(fields)}\n`]);
    }
    const pieces = spansLines && message === fields.message ? message.replace(/\r?\n$/, '').split('\n') : [];
    const records = pieces.length > 1 ? pieces.map((piece) => ({ ...fields, message: piece })) : [fields];
    const lines = records.map((record, index) => `${line + index}\t${JSON.stringify(record)}\n`).join('');
    // Filebeat keeps milliseconds, and the line's offset in its file.
    const offset = lookUp(fields, 'log.offset');
    const row: SortedRow = [
      stamp,
      typeof offset === 'number' ? offset : nanosecondsOf(String(time)),
      this.count,
      lines,
    ];
    if (this.count > 0) this.observe(Math.sign(byTime(row, this.last.row)), this.last.message, message);
    this.last = { row, message };
    this.push(row);
  }

  /** Text around the records comes after them all, in its own order. */
  addText(text: string, line: number): void {
    this.push([Number.MAX_SAFE_INTEGER, line, this.count, `${line}\t${text}\n`]);
  }

  async *lines(): Chunks {
    const reversesTies = (this.directionOfTies || this.direction) < 0;
    let ties: SortedRow[] = [];
    let tieChars = 0;
    let text = '';
    const takeTies = (): void => {
      for (const row of reversesTies ? ties.reverse() : ties) text += row[3];
      ties = [];
      tieChars = 0;
    };
    for (const row of this.merged()) {
      if (ties[0] && (byTime(row, ties[0]) !== 0 || tieChars > RUN_CHARS)) takeTies();
      ties.push(row);
      tieChars += row[3].length;
      if (text.length < BLOCK_BYTES) continue;
      yield Buffer.from(text);
      text = '';
      // Signals and timers get no turn between reads that never wait.
      await breathe();
    }
    takeTies();
    if (text !== '') yield Buffer.from(text);
  }

  close(): void {
    this.spool.close();
  }

  /** Stores differ in whether rows of one time are newest first too. A traceback's first line shows it. */
  private observe(step: number, previous: string, message: string): void {
    this.direction += step;
    if (step !== 0) return;
    if (previous.includes(TRACEBACK) && FRAME.test(message)) this.directionOfTies++;
    if (message.includes(TRACEBACK) && FRAME.test(previous)) this.directionOfTies--;
  }

  private push(row: SortedRow): void {
    this.count++;
    this.rows.push(row);
    if ((this.chars += row[3].length) < RUN_CHARS) return;
    for (const sorted of this.rows.sort(inOrder)) this.spool.push(sorted);
    this.runs.push([this.runs.at(-1)?.[1] ?? 0, this.spool.endBlock()]);
    this.rows = [];
    this.chars = 0;
  }

  private *stored([from, to]: [number, number]): Generator<SortedRow> {
    for (const block of this.spool.blocks(from, to)) yield* block;
  }

  private *merged(): Generator<SortedRow> {
    const heads: { row: SortedRow; rest: Iterator<SortedRow> }[] = [];
    const advance = (rest: Iterator<SortedRow>): void => {
      const next = rest.next();
      if (next.done) return;
      const at = heads.findIndex(({ row }) => inOrder(next.value, row) < 0);
      heads.splice(at < 0 ? heads.length : at, 0, { row: next.value, rest });
    };
    for (const run of this.runs) advance(this.stored(run));
    advance(this.rows.sort(inOrder).values());
    for (let head; (head = heads.shift()); advance(head.rest)) yield head.row;
  }
}
