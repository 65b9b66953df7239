import { timeOfDay } from '../../time/stamps.js';
import { BytePattern } from './byte-pattern.js';
import { shapeOf, TIME_LENGTH, type HeadShape } from './head-shape.js';

const HEADS_PER_KEY = 16;
const MAX_KEYS = 8192;
/** Learning costs more than the plain path, so a full list takes in only one of this many newcomers. */
const NEWCOMERS_PER_PLACE = 64;
const [COLON, SPACE, OPENING_BRACKET, DIGIT_TWO] = [58, 32, 91, 50];

/**
 * Lines with the same `id` have the same head, byte for byte, but for its times of day. These are in milliseconds, and
 * 0 for a stamp that it lacks.
 */
export interface HeadMatch {
  id: number;
  envelopeTime: number;
  ownTime: number;
}

interface Head extends HeadMatch {
  shape: HeadShape;
  pattern: BytePattern;
}

/** Reads `HH:MM:SS`, or gives -1. Most lines have the time of the line before, which one comparison shows. */
class TimeReader {
  private word = NaN;
  private time = -1;

  read(text: string, offset: number, bytes: DataView, at: number): number {
    if (offset === 0) return 0;
    const word = bytes.getFloat64(at + offset, true);
    if (word !== this.word) {
      const clock = text.slice(offset, offset + TIME_LENGTH);
      this.word = word;
      this.time = /^\d\d:\d\d:\d\d$/.test(clock) ? timeOfDay(clock) : -1;
    }
    return this.time;
  }
}

function patternOf(text: string, { envelopeTimeAt, ownTimeAt, length }: HeadShape): BytePattern {
  const ends = [envelopeTimeAt, ownTimeAt, length].filter((end) => end > 0);
  const starts = [0, ...ends.map((end) => end + TIME_LENGTH)];
  return new BytePattern(
    text.slice(0, length),
    ends.map((end, index) => [starts[index] as number, end]),
  );
}

/** The four bytes before a closing bracket: the end of a pid, a name or the rank tags, but never of a time. */
function bytesBefore(bracket: number, bytes: DataView, at: number): number {
  return bracket < 4 || bytes.getUint8(at + bracket - 3) === COLON ? 0 : bytes.getInt32(at + bracket - 4);
}

/**
 * For a whole day, the lines of one process begin with the same bytes except for the time. This tells which lines do,
 * by comparison alone. It knows nothing of what a head means, so it can run on any thread.
 */
export class HeadFinder {
  private readonly byKey = new Map<number, Head[]>();
  private readonly envelopeTimes = new TimeReader();
  private readonly ownTimes = new TimeReader();
  private hostAt = 0;
  private newcomers = 0;
  private nextId: number;

  /** Two finders can work on one source if one gives odd ids and the other even ones. */
  constructor(ids: 'odd' | 'even') {
    this.nextId = ids === 'odd' ? 1 : 2;
  }

  /** `bytes` holds the same line from `at`. The result holds until the next call. */
  find(text: string, bytes: DataView, at: number): (HeadMatch & { shape: HeadShape }) | null {
    const head = this.lookUp(text, bytes, at) ?? this.learn(text, bytes, at);
    if (!head) return null;
    const { envelopeTimeAt, ownTimeAt, length, unless } = head.shape;
    if (unless?.test(text.slice(length - 1))) return null;
    head.envelopeTime = this.envelopeTimes.read(text, envelopeTimeAt, bytes, at);
    head.ownTime = this.ownTimes.read(text, ownTimeAt, bytes, at);
    return head.envelopeTime < 0 || head.ownTime < 0 ? null : head;
  }

  private lookUp(text: string, bytes: DataView, at: number): Head | null {
    const heads = this.byKey.size === 0 ? undefined : this.byKey.get(this.keyOf(text, bytes, at));
    if (!heads) return null;
    for (const head of heads) if (text.length > head.shape.length && head.pattern.matches(bytes, at)) return head;
    return null;
  }

  private learn(text: string, bytes: DataView, at: number): Head | null {
    const shape = shapeOf(text);
    return shape && text.length > shape.length ? this.add(shape, text, bytes, at) : null;
  }

  private add(shape: HeadShape, text: string, bytes: DataView, at: number): Head | null {
    this.hostAt = shape.hostAt;
    if (this.byKey.size >= MAX_KEYS) this.byKey.clear();
    const key = this.keyOf(text, bytes, at);
    const others = (this.byKey.get(key) ?? []).filter((other) => other.shape.writer !== shape.writer);
    if (others.length >= HEADS_PER_KEY && ++this.newcomers % NEWCOMERS_PER_PLACE !== 0) return null;

    const head = { id: this.nextId, envelopeTime: 0, ownTime: 0, shape, pattern: patternOf(text, shape) };
    this.nextId += 2;
    this.byKey.set(key, [head, ...others].slice(0, HEADS_PER_KEY));
    return head;
  }

  /** A few bytes that tell writers apart: some of the host, and the ends of the first two bracketed parts. */
  private keyOf(text: string, bytes: DataView, at: number): number {
    const { hostAt } = this;
    const first = text.indexOf(']');
    if (first < hostAt + 8) return 0;
    let key = Math.imul(hostAt === 0 ? 0 : bytes.getInt32(at + hostAt + 3), 0x9e3779b1) ^ bytesBefore(first, bytes, at);
    if (first + 4 < text.length) {
      const next = bytes.getUint8(at + first + 1) === SPACE ? first + 2 : first + 3;
      const stampFollows = bytes.getUint8(at + next) === OPENING_BRACKET && bytes.getUint8(at + next + 1) === DIGIT_TWO;
      if (stampFollows) key = Math.imul(key, 0x9e3779b1) ^ bytesBefore(text.indexOf(']', next), bytes, at);
    }
    return key & 0x3fffffff;
  }
}
