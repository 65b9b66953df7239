import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { MINUTE } from '../../time/zone.js';

/** Routine lines are only sampled, which keeps them cheap: the first few, and then one in so many milliseconds. */
const ALWAYS_HEARD = 50;
const SAMPLE_INTERVAL = 5000;
const MAX_VOICES = 256;
/** Servers that are started together begin their logs this close to each other. */
const SAME_START = 30_000;
/** One of a server's rotated files ends at most this long before the next begins. */
const ROTATION_GAP = 5 * MINUTE;

/** One kind of line from one writer. */
interface Voice {
  kind: 'batch' | 'response' | 'launch' | 'death';
  origin: string;
  role: string;
  rank: string;
  pid: number;
  first: number;
  last: number;
  lastOrder: number;
}

/** Who was heard on a clock, and when. This tells a clock that was set back from two logs that were joined. */
export class Voices {
  private readonly heard = new Map<string, Voice>();
  private samples = 0;
  private batchDue = -Infinity;
  private responseDue = -Infinity;

  get all(): Voice[] {
    return [...this.heard.values()];
  }

  add(entry: Entry, event: Event): void {
    const { stamp } = entry;
    const { kind } = event;
    if (kind === 'batch') {
      if (stamp < this.batchDue) return;
      this.batchDue = this.nextDue(stamp);
      this.hear(entry, 'batch', event.role ?? '');
    } else if (kind === 'response') {
      if (stamp < this.responseDue) return;
      this.responseDue = this.nextDue(stamp);
      this.hear(entry, 'response', event.from);
    } else if (kind === 'launch') {
      const mode = event.config.disaggregation_mode;
      this.hear(entry, 'launch', mode === 'prefill' || mode === 'decode' ? mode : '');
    } else if (kind === 'exception' && event.fatal) this.hear(entry, 'death', '');
  }

  private nextDue(stamp: number): number {
    return ++this.samples < ALWAYS_HEARD ? -Infinity : stamp + SAMPLE_INTERVAL;
  }

  private hear({ origin: { key: origin, pid }, rank, stamp, order }: Entry, kind: Voice['kind'], role: string): void {
    const { heard } = this;
    const key = `${kind} ${role} ${rank} ${kind === 'launch' || kind === 'death' ? 0 : pid} ${origin}`;
    const voice = heard.get(key);
    if (voice) {
      voice.last = stamp;
      voice.lastOrder = order;
      return;
    }
    if (heard.size >= MAX_VOICES) heard.delete(latest([...heard], ([, { lastOrder }]) => -lastOrder)?.[0] ?? '');
    heard.set(key, { kind, origin, role, rank, pid, first: stamp, last: stamp, lastOrder: order });
  }
}

function latest<Item>(items: readonly Item[], order: (item: Item) => number): Item | undefined {
  return items.toSorted((a, b) => order(a) - order(b)).at(-1);
}

/** What one writer's lines show across a jump back: `before` it and `after` it, each in the order first heard. */
function writerCarriesOn(before: readonly Voice[], after: readonly Voice[]): boolean {
  const began = Math.min(...before.map(({ first }) => first));
  const gap = began - Math.max(...after.map(({ last }) => last));
  // Replies look the same from every server, so they count only where there is nothing better.
  const opening = after.find(({ kind }) => kind !== 'response') ?? after[0];
  if (!opening) return false;
  const { kind, role, rank, pid, first } = opening;
  if (pid === 0 && Math.abs(first - began) <= SAME_START) return false;

  if (kind === 'launch' || kind === 'death') {
    const launch = after.find((voice) => voice.kind === 'launch');
    const server = before.filter((voice) => voice.kind === 'batch' || voice.kind === 'launch');
    const ownRole = launch?.role ?? (pid === 0 ? '' : null);
    if (!server.some((voice) => (ownRole ?? voice.role) === voice.role && voice.last > first)) return false;
    // A server that gets to work may be another one, or an earlier run. Calling that a recovery is the worse mistake.
    const works = after.some((voice) => voice.kind === 'batch' && voice.role === (launch?.role ?? voice.role));
    return !works || (pid !== 0 && gap < 0 && Math.abs(first - began) > SAME_START);
  }

  const state = latest(
    before.filter((voice) => voice.kind !== 'response'),
    ({ lastOrder }) => lastOrder,
  );
  if (pid === 0 && state?.kind === 'death') return false;
  const wasStarting = state?.kind === 'launch' && state.role === role && state.last > first;
  const spokeLater = before.some(
    (voice) =>
      voice.kind === kind && voice.role === role && voice.rank === rank && voice.pid === pid && voice.last > first,
  );
  if (!spokeLater && !wasStarting) return false;
  // Lines that all lie before the others are an older file put last, unless the process began among those others.
  return (
    gap < 0 || (before.some((voice) => voice.kind === 'launch') && ((pid !== 0 && spokeLater) || gap > ROTATION_GAP))
  );
}

/** Whether a server that wrote before a jump back goes on after it. If none does, logs were joined there. */
export function carriesOn(before: Voices, after: Voices): boolean {
  const [earlier, later] = [before.all, after.all];
  return [...new Set(later.map(({ origin }) => origin))].some((origin) => {
    const its = (voices: Voice[]): Voice[] => voices.filter((voice) => voice.origin === origin);
    return writerCarriesOn(its(earlier), its(later));
  });
}

/** Whether the same kind of server is at work on both sides, so that a step cannot be ruled out either. */
export function mayCarryOn(before: Voices, after: Voices): boolean {
  const earlier = before.all;
  return after.all.some(
    ({ kind, origin, role, first }) =>
      kind === 'batch' &&
      earlier.some(
        (voice) => voice.kind === kind && voice.origin === origin && voice.role === role && voice.last > first,
      ),
  );
}
