import type { Constraint } from './constraints.js';

export interface Objection {
  id:
    | Constraint['id']
    | 'unreadable'
    | 'unknown-flag'
    | 'deprecated-flag'
    | 'must-match-other-side'
    | 'exceeds-host-memory'
    | 'exceeds-numa-memory';
  flag: string;
  reason: string;
  cure: string;
  /** The names of the workers that it holds for. */
  workers: string[];
}

export interface Unchecked {
  flag: string;
  /** What could not be checked, and what would allow it. */
  reason: string;
}

export interface FlagCheck {
  objections: Objection[];
  unchecked: Unchecked[];
}

export interface Memory {
  hostMemoryGb?: number;
  numaMemoryGb?: number;
}

export type FoundObjection = Omit<Objection, 'workers'> | Unchecked;
