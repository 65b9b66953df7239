/**
 * Flags seen in logs of releases that are newer than the table, each with what an older server takes in its place.
 * `N` stands for the value.
 */
export const LATER_FLAGS: ReadonlyMap<string, string> = new Map([
  ['--attn-dp-size', '--dp-size N --enable-dp-attention'],
  ['--hicache-host-memory-fraction', ''],
  ['--prefill-decode-interval', ''],
]);
