/** How many of something one worker keeps, and all workers together. */
export interface Limit {
  most: number;
  fewest: number;
  ofAll: number;
}

/** Shares a limit among the workers that print batch lines, so that a large fleet keeps less of each. */
export class Allowance {
  workers = 0;

  share({ most, fewest, ofAll }: Limit): number {
    return Math.max(Math.min(Math.floor(ofAll / this.workers), most), fewest);
  }
}
