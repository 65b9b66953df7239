/** A shorter read needs no limit, and the scout's thread starts before any V8 flag has changed. */
const LONG_READ_BYTES = 16 * 2 ** 20;
let limited = false;

/**
 * On a machine with memory to spare, V8 lets the heap grow to four times what is live. Over a long and eventful log
 * the limit saves up to 60 MB, and keeping short-lived objects out of the old space some more. The flags hold for
 * the whole process, so the library leaves it alone.
 */
export async function limitHeapGrowth(bytesRead: number): Promise<void> {
  if (limited || bytesRead < LONG_READ_BYTES) return;
  limited = true;
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=20 --no-allocation-site-pretenuring');
}
