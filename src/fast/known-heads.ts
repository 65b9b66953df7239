import type { ReadRecord } from '../input/accelerator.js';
import { TextCache, type Wrapped } from '../input/record/record.js';
import type { Prefix } from '../input/record/prefix.js';
import type { HeadMatch } from './lines/head-finder.js';
import { shapeOf } from './lines/head-shape.js';

/** Ids only go up, so a new head takes the place of an old one. */
const PLACES = 16_384;

/** What the plain path made of a head, with the stamps of the line in hand. */
interface KnownHead {
  textAt: number;
  record: Wrapped;
  prefix: Prefix;
}

interface Meaning extends KnownHead {
  id: number;
  /** Parsers tell writers apart by their origin's identity, so a head must not outlive its cached origin. */
  generation: number;
  onlyIfRoutine: boolean;
  envelopeMidnight: number;
  ownMidnight: number;
}

/** The fast path through the envelope and the prefix: a line whose head was seen before needs no parsing. */
export class KnownHeads {
  private readonly meanings = new Array<Meaning | undefined>(PLACES);

  /** Null when the line must take the plain path. The result holds until the next call. */
  recall({ id, envelopeTime, ownTime }: HeadMatch, isRoutine: boolean): KnownHead | null {
    const meaning = this.meaningOf(id);
    if (!meaning || (meaning.onlyIfRoutine && !isRoutine)) return null;
    meaning.record.stamp = meaning.envelopeMidnight + envelopeTime;
    meaning.prefix.stamp = meaning.ownMidnight + ownTime;
    return meaning;
  }

  /** Remembers what the plain path made of a line, if it found the parts where the head's shape has them. */
  learn(text: string, { id, envelopeTime, ownTime }: HeadMatch, isRoutine: boolean, read: ReadRecord): void {
    const { record, prefix } = read;
    const shape = this.meaningOf(id) ? null : shapeOf(text);
    if (!shape || (shape.onlyIfRoutine && !isRoutine)) return;
    if (record.continued || text.slice(shape.textAt) !== record.text) return;
    if (prefix.kind !== shape.prefix || prefix.start !== 0 || shape.textAt + prefix.end !== shape.messageAt) return;
    this.meanings[id % PLACES] = {
      id,
      generation: TextCache.generation,
      onlyIfRoutine: shape.onlyIfRoutine,
      textAt: shape.textAt,
      envelopeMidnight: record.stamp - envelopeTime,
      ownMidnight: prefix.stamp - ownTime,
      record: { origin: record.origin, stamp: NaN, basis: record.basis },
      prefix: { kind: prefix.kind, start: 0, end: prefix.end, rank: prefix.rank, stamp: NaN },
    };
  }

  private meaningOf(id: number): Meaning | null {
    const meaning = this.meanings[id % PLACES];
    return meaning?.id === id && meaning.generation === TextCache.generation ? meaning : null;
  }
}
