import { BytePattern } from './byte-pattern.js';
import type { Prefix } from './prefix.js';
import type { LogRecord } from './record.js';

const OWN_STAMP = /^\[?\d{4}-\d\d-\d\d \d\d:\d\d:(?=\d\d[\] ])/;
/** journalctl's `short` and `short-iso`, up to the seconds and then up to the writer. */
const JOURNAL_STAMP =
  /^([A-Z][a-z]{2} \d\d \d\d:\d\d:|\d{4}-\d\d-\d\dT\d\d:\d\d:)\d\d(?:[+-][\d:]{4,5})? (?=[\w.-]{1,255} [\w.@-]{1,255}\[\d{1,10}\]: $)/;
/** The router's prefix is told by the words after it, so they belong to its head. */
const ROUTER_WORDS = 'INFO http_request{';
const HEADS_PER_KEY = 16;
const MAX_KEYS = 8192;

/** All that comes before a message, and what the plain path made of it. */
interface Head {
  pattern: BytePattern;
  length: number;
  textAt: number;
  /** Where the seconds are. The envelope's is 0 when there is no envelope. */
  envelopeSecondsAt: number;
  ownSecondsAt: number;
  envelopeMinute: number;
  ownMinute: number;
  /** Filled in again for each line. Nothing keeps them. */
  record: LogRecord;
  prefix: Prefix;
}

function millisecondsAt(bytes: DataView, at: number): number {
  const digits = bytes.getUint16(at);
  const tens = (digits >> 8) - 48;
  const ones = (digits & 255) - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? (tens * 10 + ones) * 1000 : NaN;
}

function headOf(text: string, record: LogRecord, prefix: Prefix): Head | null {
  const textAt = text.length - record.text.length;
  const messageAt = textAt + prefix.end;
  const isRouter = prefix.kind === 'router';
  const usual = isRouter
    ? text.startsWith(ROUTER_WORDS, messageAt)
    : prefix.kind === 'server' && text[messageAt - 1] === ' ';
  if (!usual || prefix.start !== 0 || record.continued) return null;
  const [own] = OWN_STAMP.exec(record.text) ?? [];
  const [journalStamp, toSeconds = ''] = JOURNAL_STAMP.exec(text.slice(0, textAt)) ?? [];
  if (!own || (textAt > 0 && !journalStamp) || text.slice(textAt) !== record.text) return null;

  const length = messageAt + (isRouter ? ROUTER_WORDS.length : 0);
  const [envelopeSecondsAt, ownSecondsAt] = [toSeconds.length, textAt + own.length];
  const secondsAt = (at: number): number => Number(text.slice(at, at + 2)) * 1000;
  return {
    pattern: new BytePattern(text.slice(0, length), [
      [0, envelopeSecondsAt],
      [journalStamp ? envelopeSecondsAt + 2 : 0, ownSecondsAt],
      [ownSecondsAt + 2, length],
    ]),
    length,
    textAt,
    envelopeSecondsAt,
    ownSecondsAt,
    envelopeMinute: journalStamp ? record.stamp - secondsAt(envelopeSecondsAt) : NaN,
    ownMinute: prefix.stamp - secondsAt(ownSecondsAt),
    record: { line: 0, text: '', origin: record.origin, stamp: NaN, basis: record.basis, continued: false },
    prefix: { kind: prefix.kind, start: 0, end: prefix.end, rank: prefix.rank, stamp: NaN },
  };
}

/**
 * The fast path through the envelope and the prefix. For a whole minute, the lines of one process begin with the same
 * bytes except for the seconds. So a line whose head was seen before needs only a comparison, and no parsing.
 */
export class KnownHeads {
  private readonly byKey = new Map<number, Head[]>();
  private writerAt = 0;

  constructor(private readonly sink: (record: LogRecord, prefix: Prefix) => void) {}

  /** `bytes` holds the same line from `at`. False when the line must take the plain path. */
  read(text: string, line: number, bytes: DataView, at: number): boolean {
    const heads = this.byKey.get(this.keyOf(text, bytes, at));
    if (!heads) return false;
    for (const head of heads) {
      if (text.length <= head.length || !head.pattern.matches(bytes, at)) continue;
      const { record, prefix, envelopeSecondsAt } = head;
      const carried = envelopeSecondsAt === 0 ? 0 : millisecondsAt(bytes, at + envelopeSecondsAt);
      const own = millisecondsAt(bytes, at + head.ownSecondsAt);
      if (Number.isNaN(carried + own)) return false;
      record.line = line;
      record.text = text.slice(head.textAt);
      record.stamp = head.envelopeMinute + carried;
      prefix.stamp = head.ownMinute + own;
      this.sink(record, prefix);
      record.text = '';
      return true;
    }
    return false;
  }

  /** Remembers what the plain path made of a line, if its head is one of the usual kinds. */
  learn(text: string, bytes: DataView, at: number, record: LogRecord, prefix: Prefix): void {
    const head = headOf(text, record, prefix);
    if (!head) return;
    this.writerAt = head.textAt === 0 ? 0 : text.indexOf(' ', head.envelopeSecondsAt) + 1;
    if (this.byKey.size >= MAX_KEYS) this.byKey.clear();
    const key = this.keyOf(text, bytes, at);
    const isOutdated = (other: Head): boolean =>
      other.record.origin === record.origin && other.prefix.rank === prefix.rank && other.prefix.kind === prefix.kind;
    this.byKey.set(
      key,
      [head, ...(this.byKey.get(key) ?? []).filter((other) => !isOutdated(other))].slice(0, HEADS_PER_KEY),
    );
  }

  /** A few bytes that tell writers apart: some of the host, and the end of the pid or of the rank tags. */
  private keyOf(text: string, bytes: DataView, at: number): number {
    const { writerAt } = this;
    const bracket = text.indexOf(']');
    if (bracket < 24 || bracket < writerAt + 8) return 0;
    const host = writerAt === 0 ? 0 : Math.imul(bytes.getInt32(at + writerAt + 3), 0x9e3779b1);
    return (host ^ bytes.getInt32(at + bracket - 4)) & 0x3fffffff;
  }
}
