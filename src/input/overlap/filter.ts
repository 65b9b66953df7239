import type { Entry, Origin } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { Notes } from '../../text/notes.js';
import { plural } from '../../text/wording.js';
import { DAY } from '../../time/zone.js';
import { inNearestYear, PLACEHOLDER_YEAR } from '../../time/stamps.js';
import { isSummerTimeChange } from '../../time/summer-time.js';
import { fingerprintOf, sketchOf } from './fingerprint.js';
import { Follower } from './follower.js';
import type { SeenLines } from './ledger.js';
import { Trial, TRIAL_LINES } from './trial.js';
import { UnstampedCopies } from './unstamped.js';

const MAX_WRITERS = 20_000;
/** Files are read in the order in which they begin, so the one that a copy overlaps is among the latest. */
const FILES_COMPARED = 500;
const MID_PLACEHOLDER_YEAR = Date.UTC(PLACEHOLDER_YEAR, 6, 2);

/** Drops the lines of one source that an earlier export, in it or in another source, already had. */
export class OverlapFilter {
  /** By the writer's key, one for each kind of stamp. */
  private readonly followers = new Map<string, Follower[]>();
  /** The file whose log this one continues. While a trial is open, that is only a guess. */
  private original: Origin;
  private guessing = false;
  private begun = false;
  private trial: Trial | null = null;
  /** Counts trials. Once one shows an overlap, further matches are dropped at once. */
  private round = 0;
  private overlapping = false;
  private day = { start: NaN, shift: 0 };
  private lastStamp = NaN;
  private readonly copies: UnstampedCopies;

  constructor(
    private readonly seenLines: SeenLines,
    private readonly file: Origin,
    private readonly notes: Notes,
    private readonly sink: (entry: Entry, event: Event | null) => void,
  ) {
    this.original = seenLines.originals.get(file.key) ?? file;
    this.copies = new UnstampedCopies(
      seenLines.unstamped,
      (entry) => this.addUnstamped(entry, null),
      (entry) => this.drop(entry),
    );
  }

  add(entry: Entry, event: Event | null): void {
    if (entry.clock.kind === 'none') return this.copies.take(entry) ? undefined : this.addUnstamped(entry, event);
    this.copies.release();
    const second = this.secondOf(entry.stamp);
    const sketch = sketchOf(entry);
    const print = fingerprintOf(sketch, second, entry.origin.pid);
    if (!this.begun) this.guessOriginal(entry, print, second);
    const follower = this.followerOf(entry);
    if (follower.advance(print, second)) this.wentBack(follower, entry);
    if (this.trial || this.overlapping) follower.join(this.round, second);
    this.lastStamp = entry.stamp;
    if (follower.comparing || this.trial) this.compare(entry, follower, sketch, print, second);
    else this.pass(entry, event, follower, print, second);
  }

  /** Decides on the lines that are held back. */
  settle(): void {
    this.copies.release();
    this.decide(this.guessing ? this.trial?.showsSameServer : this.trial?.showsRepeat);
  }

  /** The lines before a source's first stamp belong to a copy if those after them do. */
  private addUnstamped(entry: Entry, event: Event | null): void {
    if (this.seenLines.isEmpty || entry.line > TRIAL_LINES) {
      this.decide(false);
      this.sink(entry, event);
    } else this.hold(entry, 0, NaN, true);
  }

  private compare(entry: Entry, follower: Follower, sketch: number, print: number, second: number): void {
    const { overlapping, guessing, round } = this;
    const outcome = follower.comparing ? follower.compare(print, second, overlapping || entry.origin.pid !== 0) : 'new';
    if (outcome === 'same') {
      follower.matchedIn = round;
      if (overlapping) return this.drop(entry);
      (this.trial ??= new Trial()).countMatch(entry, sketch, second);
      return this.hold(entry, print, second, true);
    }
    const isOnTrial =
      this.trial && (follower.matchedIn === round || this.trial.lines.at(-1)?.entry.clock.kind === 'none');
    if (outcome === 'differs' && !overlapping) {
      follower.comparing = false;
      if (isOnTrial) this.decide(false);
    } else if (isOnTrial && (!follower.comparing || (follower.matchedIn !== round && !guessing))) this.settle();
    if (this.trial) this.hold(entry, print, second, false);
    else this.pass(entry, null, this.followerOf(entry), print, second);
  }

  private wentBack(follower: Follower, { stamp }: Entry): void {
    // An idle server's probes can look the same in both passes of the hour that repeats.
    if (isSummerTimeChange(this.lastStamp, stamp, -1)) follower.comparing = false;
    if (follower.matchedIn !== this.round) return;
    this.settle();
    this.overlapping = false;
    this.round++;
  }

  private hold(entry: Entry, print: number, second: number, matched: boolean): void {
    if (!(this.trial ??= new Trial()).hold({ entry, print, second, matched })) this.settle();
  }

  private decide(isCopy = false): void {
    const { trial, guessing } = this;
    if (!trial) return;
    this.trial = null;
    this.guessing = false;
    this.overlapping = isCopy;
    if (!isCopy) this.round++;
    if (guessing && isCopy) this.seenLines.originals.set(this.file.key, this.original);
    else if (guessing) {
      this.original = this.file;
      this.followers.clear();
    }
    for (const { entry, print, second, matched } of trial.lines) {
      if (matched && isCopy) this.drop(entry);
      else if (entry.clock.kind === 'none') this.sink(entry, null);
      else this.pass(entry, null, this.followerOf(entry), print, second);
    }
  }

  private pass(entry: Entry, event: Event | null, { trail, alias }: Follower, print: number, second: number): void {
    trail?.push(print, second);
    if (alias) entry.origin = alias;
    this.sink(entry, event);
  }

  private drop({ source, line }: Entry): void {
    this.notes.add('overlapping-input', (count) => {
      const where = `line ${line}${source === '-' ? '' : ` of ${source}`}`;
      return `The input overlaps itself from ${where}: ${plural(count, 'line')} came twice and ${count === 1 ? 'counts' : 'count'} once.`;
    });
  }

  /** A file that names no host is a worker of its own, unless it begins with lines that another file has. */
  private guessOriginal({ origin, clock }: Entry, print: number, second: number): void {
    this.begun = true;
    const name = this.nameInFile(origin);
    if (name === null || this.original !== this.file) return;
    const found = this.seenLines
      .namesakes(clock.kind, name)
      .slice(-FILES_COMPARED)
      .findLast(({ trail }) => trail.find(print, second, 0, trail.length) >= 0);
    this.guessing = found !== undefined && found.file.key !== this.file.key;
    if (found && this.guessing) this.original = found.file;
  }

  /** Empty for the file's own origin, and null for one that means the same in every file. */
  private nameInFile({ key }: Origin): string | null {
    const { file } = this;
    return key === file.key || key.startsWith(`${file.key}/`) ? key.slice(file.key.length) : null;
  }

  private followerOf({ origin, clock }: Entry): Follower {
    const { followers } = this;
    const known = followers.get(origin.key) ?? [];
    for (const follower of known) if (follower.clock === clock) return follower;
    if (followers.size >= MAX_WRITERS) followers.clear();
    const follower = this.newFollower(origin, clock);
    followers.set(origin.key, [...known, follower]);
    return follower;
  }

  private newFollower(origin: Origin, clock: Entry['clock']): Follower {
    const { original } = this;
    const name = this.nameInFile(origin);
    const moved = name !== null && original !== this.file;
    const writer = !moved ? origin : name === '' ? original : { ...origin, key: original.key + name };
    const trail = this.seenLines.trailOf(writer, clock.kind, name === null ? null : { file: original, name });
    return new Follower(clock, trail, moved ? (trail?.origin ?? writer) : null);
  }

  /** Counts from the start of the year, because the first lines of a journal do not know which year it is. */
  private secondOf(stamp: number): number {
    if (!(stamp >= this.day.start && stamp < this.day.start + DAY)) {
      const start = Math.floor(stamp / DAY) * DAY;
      this.day = { start, shift: inNearestYear(start, MID_PLACEHOLDER_YEAR) - start };
    }
    return ((stamp + this.day.shift) / 1000) | 0;
  }
}
