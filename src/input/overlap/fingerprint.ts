import type { Entry } from '../../model/entry.js';

const LAUNCH = 'server_args=';
const SHORTEST_LAUNCH = 300;
/** Every batch and access line is longer than this. */
const SHORTEST_ROUTINE = 43;

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x9e3779b1) ^ (hash >>> 15);
}

/**
 * A number that stands for a message. It is taken of every line, so it reads only a few characters: where an access
 * line has its port, and a batch line its tokens and throughput. It takes a run of equal ones to prove anything.
 */
export function sketchOf({ message, rank }: Entry): number {
  const { length } = message;
  let hash = rank === '' ? length : mix(length, rank.charCodeAt(rank.length - 1) << 20);
  // Replicas that start together print the same lines, but for the port and the random seed somewhere in this one.
  if (
    length < SHORTEST_ROUTINE ||
    (length >= SHORTEST_LAUNCH && message.charCodeAt(0) === 115 && message.startsWith(LAUNCH))
  ) {
    for (let at = 0; at < length; at++) hash = mix(hash, message.charCodeAt(at));
    return hash;
  }
  const port = (message.charCodeAt(23) << 16) ^ (message.charCodeAt(26) << 8) ^ message.charCodeAt(29);
  const figures =
    (message.charCodeAt(42) << 16) ^ (message.charCodeAt(length - 17) << 8) ^ message.charCodeAt(length - 1);
  return mix(mix(hash, port), figures);
}

export function fingerprintOf(sketch: number, second: number, pid: number): number {
  return mix(mix(sketch, second), pid);
}
