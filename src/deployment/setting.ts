import RELEASES from './data/releases.json' with { type: 'json' };

export type Vendor = 'nvidia' | 'amd' | 'ascend' | 'other' | 'unknown';

/** An SGLang release as a number that can be compared: 514 is v0.5.14, and 409 is v0.4.9. */
export type Release = number;

/** The oldest and newest releases at whose tags the table was read. */
export const OLDEST: Release = 300;
export const NEWEST: Release = RELEASES.newest;

export function releaseName(release: Release): string {
  return `v0.${Math.floor(release / 100)}.${release % 100}`;
}

/** A flag or an environment variable. */
export interface Setting {
  name: string;
  /** The first and last releases that accept it. Left out, there is no such bound. */
  since?: Release;
  until?: Release;
  /** From which release it is deprecated, and what to pass in its place. An empty `use` means just drop it. */
  deprecated?: { since: Release; use: string };
  aliases?: readonly string[];
  /** A flag that takes no value. */
  bare?: boolean;
  /** Left out, it works on every vendor's devices. */
  vendors?: readonly Vendor[];
  /** The router takes it, and not the server. */
  router?: boolean;
}
