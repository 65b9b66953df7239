import type { Setting } from './setting.js';

/** Variables that the crash, hang and transport rules advise. An entry for a flag adds to what the table knows of it. */
export const CRASH_SETTINGS: readonly Setting[] = [];
