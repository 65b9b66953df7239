import { open, type FileHandle } from 'node:fs/promises';

/** With the lanes and the files being replayed, this stays under the 256 descriptors that some systems allow. */
const MAX_OPEN = 64;
const LANES = 8;
/** Polling also works on network file systems, where change notices do not. */
const POLL_INTERVAL = 200;
/** Files that are not open are looked at less often when there are many: about this many a second in all. */
const LOOKS_PER_SECOND = 2000;

/** The descriptors and the polling that all followed files share. Those that were read last stay open. */
export class OpenFiles {
  followed = 0;
  private readonly idle = new Map<object, FileHandle>();
  private readonly lanes = Array.from({ length: LANES }, () => Promise.resolve());
  private readonly pauses = new Map<boolean, { over: Promise<void>; end: () => void }>();
  private turn = 0;

  constructor(readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.pauses.forEach(({ end }) => end()));
  }

  holds(owner: object): boolean {
    return this.idle.has(owner);
  }

  /** Only a few such calls are at work at a time. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const lane = this.turn++ % LANES;
    const result = (this.lanes[lane] as Promise<void>).then(work);
    this.lanes[lane] = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  /** Lends the owner's descriptor, or a new one for the file that now has this name. */
  async using<Result>(owner: object, file: string, work: (handle: FileHandle) => Promise<Result>): Promise<Result> {
    const held = this.idle.get(owner);
    this.idle.delete(owner);
    const handle = held ?? (await open(file));
    try {
      return await work(handle);
    } finally {
      this.idle.set(owner, handle);
      const [oldest = owner] = this.idle.keys();
      if (this.idle.size > MAX_OPEN) await this.release(oldest);
    }
  }

  async release(owner: object): Promise<void> {
    const handle = this.idle.get(owner);
    this.idle.delete(owner);
    await handle?.close();
  }

  /** Waits for the owner's next look at its file. */
  pause(owner: object): Promise<void> {
    const isOpen = this.holds(owner);
    const known = this.pauses.get(isOpen);
    if (known || this.signal.aborted) return known?.over ?? Promise.resolve();
    let end = (): void => {};
    const over = new Promise<void>((resolve) => {
      const timer = setTimeout(
        () => end(),
        Math.max(POLL_INTERVAL, isOpen ? 0 : (1000 * this.followed) / LOOKS_PER_SECOND),
      );
      end = () => {
        clearTimeout(timer);
        this.pauses.delete(isOpen);
        resolve();
      };
    });
    this.pauses.set(isOpen, { over, end });
    return over;
  }
}
