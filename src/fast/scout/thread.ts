import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { packageFile } from '../../util/package-files.js';
import { Board, SLOTS } from './board.js';
import type { Offer, Scout } from './scout.js';

/** Reading less than this takes no longer than starting a thread. */
const WORTH_A_THREAD = 4 * 2 ** 20;

/** A scout on a second core. If its thread cannot start or dies, there are no reports, which costs only time. */
export class ScoutThread implements Scout {
  readonly lead = SLOTS;
  private board: Board | null = null;
  private worker: Worker | null = null;
  private bytesOffered = 0;

  offer(block: Buffer): Offer | null {
    if (this.bytesOffered < WORTH_A_THREAD && (this.bytesOffered += block.length) >= WORTH_A_THREAD) this.start();
    return this.board?.offer(block) ?? null;
  }

  stop(): void {
    void this.worker?.terminate();
  }

  private start(): void {
    if (availableParallelism() < 2) return;
    const board = new Board();
    // Loading it would delay every small log.
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    try {
      this.worker = new Worker(packageFile('dist/fast/scout/main.js'), {
        workerData: board.memory,
        // The host program's preloads and loaders have no business in this thread.
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 4 },
      });
    } catch {
      // Node's permission model forbids threads.
      return;
    }
    this.worker.on('error', () => (this.board = null)).unref();
    this.board = board;
  }
}
