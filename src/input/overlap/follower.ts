import type { Clock, Origin } from '../../model/entry.js';
import type { Trail } from './ledger.js';

/** A writer's processes stamp a line up to this many seconds before it is written. */
const LATENESS = 1;

/** `new`: nothing to compare it with. `differs`: it shows that the lines before it were no copy either. */
export type OverlapComparison = 'same' | 'new' | 'differs';

/**
 * Follows one writer of one source along its trail. A line is compared only with lines from before the source began or
 * its stamps last went back, and each of those matches once, so lines that the writer itself repeats never match.
 */
export class Follower {
  /** Set while there are earlier lines left to compare with. */
  comparing = false;
  /** For the filter: the last trial or overlap in which this writer matched. */
  matchedIn = -1;
  private joinedIn = -1;
  private previous = NaN;
  private position = 0;
  private end = 0;
  private firstSecond = 0;
  private lastSecond = 0;
  /** In the first second a line may have matched an earlier one like it, so the place is sure only after that. */
  private inStep = false;
  /** When the stamps go back to before all else: the trail's earliest line, at which an overlap would begin. */
  private awaited: Trail['earliest'] | null = null;

  constructor(
    readonly clock: Clock,
    readonly trail: Trail | null,
    /** What its lines are passed on under, when the source continues another file's log. */
    readonly alias: Origin | null,
  ) {}

  /** True when the stamps went back, and not in step with the lines being compared. */
  advance(print: number, second: number): boolean {
    const { trail, previous, awaited } = this;
    this.previous = second;
    if (!trail) return false;
    if (trail.user !== this) this.takeOver(trail, second);
    else if (second < previous - LATENESS && !(this.comparing && trail.at(this.position) === print)) {
      this.begin(trail, second, 0);
      return true;
    }
    if (awaited && second >= awaited.second) {
      if (print === awaited.print) this.begin(trail, second, 0);
      if (print === awaited.print || second > awaited.second) this.awaited = null;
    }
    return false;
  }

  /** Another writer has found an overlap. If it is short, this one's own stamps need not have gone back. */
  join(round: number, second: number): void {
    if (this.trail && !this.comparing && this.joinedIn !== round && this.matchedIn !== round)
      this.begin(this.trail, second, 0);
    this.joinedIn = round;
  }

  /** With `loosely`, the lines may be a selection of the earlier ones, or the other way round. */
  compare(print: number, second: number, loosely: boolean): OverlapComparison {
    const trail = this.trail as Trail;
    // An export begins and ends in the middle of a second.
    const atEdge = second <= this.firstSecond + LATENESS || second >= this.lastSecond;
    let found = this.position;
    if (found >= this.end || trail.at(found) !== print)
      found = atEdge || loosely || !this.inStep ? trail.find(print, second, this.position, this.end) : -1;
    if (found >= 0) {
      this.position = found + 1;
      this.inStep = !atEdge;
      return 'same';
    }
    if (this.position >= this.end || second > this.lastSecond) this.comparing = false;
    return atEdge || !this.comparing ? 'new' : 'differs';
  }

  /** Two sources that are watched at once take turns, so the other may have added lines since this one last did. */
  private takeOver(trail: Trail, second: number): void {
    const other = trail.user as Follower | null;
    if (other && !other.comparing) other.position = trail.length;
    trail.user = this;
    this.begin(trail, second, this.position);
  }

  private begin(trail: Trail, second: number, position: number): void {
    this.comparing = trail.length > position && second <= trail.latest;
    this.position = position;
    this.inStep = false;
    this.end = trail.length;
    this.firstSecond = second;
    this.lastSecond = trail.latest;
    if (this.comparing && second < trail.earliest.second) this.awaited ??= trail.earliest;
  }
}
