import type { Config } from '../model/event.js';
import type { Reading } from '../model/observed.js';
import { flagName } from '../track/history/config.js';
import { NEWEST, OLDEST, type Release, type Setting } from './setting.js';
import { settingsTable } from './table.js';

/** SGLang does not print its version. `to` is Infinity when any later release would fit. */
export interface ReleaseRange {
  from: Release;
  to: Release;
}

/** Strings and lists are left out of a config, so even a whole arguments line has only this share of the flags. */
const SHARE_IN_A_WHOLE_LINE = 0.6;

/** Folders that a release brought. */
const FOLDERS: readonly [string, Release][] = [
  ['srt/arg_groups/', 512],
  ['managers/scheduler_components/', 513],
  ['model_executor/runner/', 514],
  ['mem_cache/pool_host/', 514],
];
const PENDING_TOKENS_SINCE = 511;

export function accepts({ since = OLDEST, until = Infinity }: Setting, release: Release): boolean {
  return since <= release && release <= until;
}

export function releaseRange(config: Config | null, batches: readonly Reading[], frames: string): ReleaseRange {
  const table = settingsTable();
  const printed = Object.keys(config ?? {}).flatMap((key) => table.get(flagName(key)) ?? []);
  const flags = printed.filter(({ router }) => !router);
  const from = Math.max(
    OLDEST,
    ...flags.map(({ since = OLDEST }) => since),
    ...FOLDERS.flatMap(([folder, since]) => (frames.includes(folder) ? since : [])),
    batches.some(({ batch }) => batch.pendingTokens >= 0) ? PENDING_TOKENS_SINCE : OLDEST,
  );
  // Every release adds flags, so a whole line without the next one's is this release, or a build just after it.
  const all = [...table.values()].filter((each) => each.name.startsWith('--') && !each.router && accepts(each, from));
  if (from < NEWEST && flags.length >= SHARE_IN_A_WHOLE_LINE * all.length) return { from, to: from };
  const to = Math.min(...flags.map(({ until = Infinity }) => until));
  // A fork can keep a flag that upstream has dropped.
  return { from, to: to < from ? Infinity : to };
}

/** `maybe` when some releases in the range accept it and some do not. */
export function availability(
  { since = OLDEST, until = Infinity }: Setting,
  range: ReleaseRange,
): 'yes' | 'no' | 'maybe' {
  if (range.to < since || range.from > until) return 'no';
  return since <= range.from && range.to <= until ? 'yes' : 'maybe';
}
