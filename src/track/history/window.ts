import type { LogState } from '../../model/observed.js';

/** Whether a stretch reaches into `--since` and `--until`. What has no clock cannot be placed, and so does. */
export function overlapsWindow({ window }: LogState, begin: number, end: number): boolean {
  return !window || begin < 0 || (begin <= window.to && end >= window.from);
}
