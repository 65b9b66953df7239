// flags.json has every flag of SGLang's server (server_args.py) and router (router_args.py), written by scripts/flags.py.
// variables.json has the environment variables that advice names.
import FLAGS from './data/flags.json' with { type: 'json' };
import VARIABLES from './data/variables.json' with { type: 'json' };
import type { Setting } from './setting.js';

const SETTINGS = [...FLAGS, ...VARIABLES] as Setting[];

/** Other names that the newest release accepts for a flag. */
export const ALIASES: Readonly<Record<string, string>> = Object.fromEntries(
  SETTINGS.flatMap(({ name, aliases = [] }) => aliases.map((alias) => [alias, name])),
);

let table: Map<string, Setting> | undefined;

/** A healthy log never needs it. */
export function settingsTable(): ReadonlyMap<string, Setting> {
  return (table ??= new Map(SETTINGS.map((setting) => [setting.name, setting])));
}
