// A week of 15 workers, each of which serves for a while every twelve hours.
import { access, at, crash, decode, launch, prefill, ready, sigquit, times, type Lines } from './lines.js';

export const DAY = 86_400;
export const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const FAULT = 'RuntimeError: CUDA error: an illegal memory access was encountered';
const LEAK = 'ValueError: token_to_kv_pool_allocator memory leak detected! available_size=10, evictable_size=0';

export interface Life {
  flags?: string;
  speed?: number;
  requests?: number;
  /** The error that ends a shift, by the shift's number. */
  crashes?: Record<number, string>;
  lastShift?: number;
}

export function week({
  flags = 'mem_fraction_static=0.78',
  speed = 400,
  requests = 1,
  crashes = {},
  lastShift = 13,
}: Life = {}): Lines {
  const start = (second: number) => [launch(second, flags), ready(second + 30)];
  const shift = (from: number) =>
    times<Lines>(6, (n) => [
      prefill(from + 2 * n, { tokens: 300, rate: 150, pd: false }),
      decode(from + 2 * n + 1, { running: 8, rate: speed, pd: false }),
      times(requests, () => access(from + 2 * n + 1)),
    ]);
  return [
    start(-60),
    times<Lines>(lastShift + 1, (n) => {
      const from = (n * DAY) / 2;
      const error = crashes[n];
      const back = n < lastShift ? [start(from + 60), shift(from + 100)] : [];
      return [shift(from), error ? [crash(from + 13, error), sigquit(from + 14), back] : []];
    }),
    lastShift < 13 ? [] : at(6.5 * DAY + 20, 'INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 200 OK'),
  ];
}

const LIVES: Record<number, Life> = {
  3: { flags: 'mem_fraction_static=0.9', crashes: { 1: OOM, 4: OOM, 7: OOM, 10: OOM } },
  5: { crashes: { 2: FAULT, 6: FAULT, 9: FAULT } },
  7: { speed: 180 },
  8: { crashes: { 3: LEAK, 8: LEAK } },
  9: { requests: 4, crashes: { 5: FAULT, 11: LEAK } },
  11: { crashes: { 8: FAULT }, lastShift: 8 },
  14: { crashes: { 12: 'ZeroDivisionError: division by zero' } },
};

export const FLEET = Object.fromEntries(
  Array.from({ length: 15 }, (_, n) => [`gpu${String(n + 1).padStart(2, '0')}.log`, week(LIVES[n + 1])]),
);
