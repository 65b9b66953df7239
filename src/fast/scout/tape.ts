import type { Batch, Event } from '../../model/event.js';
import { batchFrom, NUMBERS_PER_BATCH, storeNumbers, type BatchKind } from '../lines/batch-numbers.js';
import { CONSTANT_EVENTS } from '../lines/common-lines.js';
import type { HeadMatch } from '../lines/head-finder.js';
import type { ScoutedLines } from './scout.js';

// A tape holds a scout's report as numbers, because objects cost more to pass between threads than to parse.
// A row is: the line's end, its head's id and two times, an event code, and a batch's numbers.
const ROW = 5;
const LONGEST_ROW = ROW + NUMBERS_PER_BATCH;
const END_OF_TAPE = -1;
/** In place of a head's id. */
const [NO_HEAD, NOT_PLAIN] = [0, -1];

/** Event codes count through the constant events, and then through these. */
const BATCH_KINDS = (['prefill', 'decode'] as const).flatMap((phase) =>
  [null, phase].flatMap((role) => [false, true].map((timesOwnPass) => ({ phase, role, timesOwnPass }))),
);
const FIRST_BATCH_CODE = CONSTANT_EVENTS.length;
const NO_EVENT = -1;

function batchCode({ phase, role, timesOwnPass }: Batch): number {
  return FIRST_BATCH_CODE + (phase === 'decode' ? 4 : 0) + (role ? 2 : 0) + (timesOwnPass ? 1 : 0);
}

export class TapeWriter {
  private at = 0;

  constructor(private readonly tape: Float64Array) {}

  get full(): boolean {
    return this.at + LONGEST_ROW >= this.tape.length;
  }

  add(end: number, plain: boolean, head: HeadMatch | null, event: Event | null): void {
    const { tape, at } = this;
    tape[at] = end;
    tape[at + 1] = head ? head.id : plain ? NO_HEAD : NOT_PLAIN;
    tape[at + 2] = head ? head.envelopeTime : 0;
    tape[at + 3] = head ? head.ownTime : 0;
    if (event?.kind === 'batch') {
      tape[at + 4] = batchCode(event);
      storeNumbers(event, tape, at + ROW);
      this.at += LONGEST_ROW;
    } else {
      tape[at + 4] = event ? CONSTANT_EVENTS.indexOf(event) : NO_EVENT;
      this.at += ROW;
    }
  }

  close(): void {
    this.tape[this.at] = END_OF_TAPE;
  }
}

export class TapeReader implements ScoutedLines {
  end = 0;
  plain = true;
  head: HeadMatch | null = null;
  event: Event | null = null;
  private readonly match: HeadMatch = { id: 0, envelopeTime: 0, ownTime: 0 };
  private at = 0;

  constructor(private readonly tape: Float64Array) {}

  next(): boolean {
    const { tape, at, match } = this;
    if (tape[at] === END_OF_TAPE) return false;
    // `| 0` keeps V8 from treating whole numbers as doubles.
    this.end = (tape[at] as number) | 0;
    match.id = (tape[at + 1] as number) | 0;
    match.envelopeTime = (tape[at + 2] as number) | 0;
    match.ownTime = (tape[at + 3] as number) | 0;
    this.plain = match.id !== NOT_PLAIN;
    this.head = match.id > NO_HEAD ? match : null;
    const code = (tape[at + 4] as number) | 0;
    if (code >= FIRST_BATCH_CODE) {
      this.event = batchFrom(BATCH_KINDS[code - FIRST_BATCH_CODE] as BatchKind, tape, at + ROW);
      this.at += LONGEST_ROW;
    } else {
      this.event = code === NO_EVENT ? null : (CONSTANT_EVENTS[code] as Event);
      this.at += ROW;
    }
    return true;
  }
}
