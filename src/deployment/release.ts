import type { Config } from '../model/event.js';
import type { Reading } from '../model/observed.js';
import { SECRET_NAME } from '../parse/server-args.js';
import { flagName } from '../track/history/config.js';
import { memoise } from '../util/memoise.js';
import RELEASES from './data/releases.json' with { type: 'json' };
import { LATER_FLAGS } from './later-flags.js';
import { NEWEST, OLDEST, releaseName, type Release, type Setting } from './setting.js';
import { settingsTable } from './table.js';

/** SGLang does not print its version. `to` is Infinity when any later release would fit. */
export interface ReleaseRange {
  from: Release;
  to: Release;
  /** For a build between two releases, the earlier one. It has only some of the flags that `from` brought. */
  after?: Release;
  /** Its arguments show that it is newer than the table. */
  newer?: true;
}

/** Strings and lists are left out of a config, so even a whole arguments line has only this share of the flags. */
const SHARE_IN_A_WHOLE_LINE = 0.6;

/** Such as `version` and `max_total_num_tokens`. A release brings more flags than this. */
const FIGURES_IN_A_REPLY = 10;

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

/** Only /server_info gives a version. A nightly's or a source build's does not say which flags it has. */
function statedRelease(config: Config | null): Release | undefined {
  const [, minor, patch] = /^0\.([1-9]\d?)\.(\d\d?)(?:\.post\d+)?$/.exec(String(config?.version)) ?? [];
  return minor ? 100 * Number(minor) + Number(patch) : undefined;
}

/** The release before, when a whole arguments line lacks some of what this one brought. */
function builtAfter(config: Config, release: Release): Pick<ReleaseRange, 'after'> {
  const brought: Record<string, readonly string[]> = RELEASES.brought;
  const lacks = brought[release]?.some(
    (key) => !(key in config) && !SECRET_NAME.test(key) && settingsTable().has(flagName(key)),
  );
  const earlier = Object.keys(brought)
    .map(Number)
    .filter((each) => each < release);
  return lacks ? { after: Math.max(OLDEST, ...earlier) } : {};
}

export function namedRange({ from, to, after }: ReleaseRange): { from: string; to: string | null; between?: true } {
  if (after) return { from: releaseName(after), to: releaseName(from), between: true };
  return { from: releaseName(from), to: to < Infinity ? releaseName(to) : null };
}

/** An arguments line has hundreds of keys, and `watch` asks about it every second. */
const sortedKeys = memoise((config: Config): { flags: Setting[]; unknown: string[] } => {
  const [table, keys] = [settingsTable(), Object.keys(config)];
  return {
    flags: keys.flatMap((key) => table.get(flagName(key)) ?? []).filter(({ router }) => !router),
    unknown: keys.filter((key) => !table.has(flagName(key)) && !RELEASES.notFlags.includes(key)),
  };
});

export function releaseRange(config: Config | null, batches: readonly Reading[], frames: string): ReleaseRange {
  const stated = statedRelease(config);
  if (stated) return { from: stated, to: stated, ...(stated > NEWEST && { newer: true }) };
  const table = settingsTable();
  const { flags, unknown } = config ? sortedKeys(config) : { flags: [], unknown: [] };
  const from = Math.max(
    OLDEST,
    ...flags.map(({ since = OLDEST }) => since),
    ...FOLDERS.flatMap(([folder, since]) => (frames.includes(folder) ? since : [])),
    batches.some(({ batch }) => batch.pendingTokens >= 0) ? PENDING_TOKENS_SINCE : OLDEST,
  );
  // Unknown flags beside an older release's are a fork's. A reply also holds figures that are no flags.
  const many = unknown.length > (config?.version === undefined ? 0 : FIGURES_IN_A_REPLY);
  if ((from === NEWEST && many) || unknown.some((key) => LATER_FLAGS.has(flagName(key))))
    return { from: NEWEST, to: Infinity, newer: true };
  // Every release adds flags, so a whole line without the next one's is this release, or a build just after it.
  const all = [...table.values()].filter((each) => each.name.startsWith('--') && !each.router && accepts(each, from));
  if (config && flags.length >= SHARE_IN_A_WHOLE_LINE * all.length) {
    const between = builtAfter(config, from);
    if (from < NEWEST || between.after) return { from, to: from, ...between };
  }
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
