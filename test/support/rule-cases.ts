import type { Lines } from './lines.js';

export interface RuleCases {
  /**
   * Logs in which the rule must be the only finding. `as` defaults to an incident; `says` must occur in its chain or
   * advice; `also` lists the other warnings that are right for the log.
   */
  fires?: Record<string, { log: Lines; as?: 'warning'; says: string; also?: string[]; options?: object }>;
  /** Further lines that the rule must recognise. With `fires`, they cover each of its phrases. */
  examples?: Lines[];
  /** Logs that look like it. The rule must stay silent, and `is` names the incident that is there instead. */
  nearMisses?: Record<string, { log: Lines; is?: string; options?: object }>;
}
