import { idProblem } from '../../gate/fields.js';
import { besideFile, knownIds, mergeOptions, optionsIn, readText, requireKnownIds } from '../../gate/files.js';
import { STEP_IDS } from '../../session/steps.js';
import type { AnalyseOptions } from '../../session/inputs.js';
import { YamlFile } from '../../config/yaml-file.js';
import { UsageError } from '../../util/errors.js';
import { dashed, hasBudget } from './budgets.js';
import { LOAD_ID } from './load.js';
import { checkConfigSchema, FAIL_ON_WORDS, type CheckSettings } from './settings.js';

/** The flags as typed, by the names of the config file's keys. Others are ignored. */
export type CheckFlags = { config?: string } & { [Key in keyof CheckSettings]?: unknown };

function parseFlags(flags: CheckFlags): CheckSettings {
  const given = Object.entries(flags).filter(([key, value]) => key in checkConfigSchema.shape && value !== undefined);
  const result = checkConfigSchema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const key = issue?.path[0] as keyof CheckFlags;
  throw new UsageError(`--${dashed(key)} "${String(flags[key])}": ${issue?.message}`);
}

function requireSense(settings: CheckSettings): void {
  const { failOn = [], baseline } = settings;
  if (settings.tolerance !== undefined && baseline === undefined)
    throw new UsageError('A tolerance has no effect without a baseline. Add --baseline FILE.');
  if (!failOn.includes('none')) return;
  if (failOn.length > 1) throw new UsageError('--fail-on none cannot be combined with other values. Choose one.');
  if (baseline === undefined && !hasBudget(settings))
    throw new UsageError('With --fail-on none, nothing could fail. Add a budget or --baseline.');
}

/** Joins the config file and the flags, and refuses whatever would make a check quietly do nothing. */
export async function resolveSettings(
  flags: CheckFlags,
  flagOptions: AnalyseOptions,
): Promise<{ settings: CheckSettings; options: AnalyseOptions }> {
  const { config: path } = flags;
  const file = path === undefined ? null : new YamlFile(path, await readText(path));
  const config = file?.parse(checkConfigSchema) ?? { version: 1 };
  const given = parseFlags(flags);
  const options = mergeOptions(optionsIn(path ?? '', config), flagOptions);

  const ids = [...(await knownIds(options)), ...STEP_IDS];
  const failOnChoices = [...ids, ...FAIL_ON_WORDS];
  if (file) {
    const waived = config.waivers?.map(({ id }) => id);
    requireKnownIds(file, failOnChoices, 'failOn', config.failOn);
    requireKnownIds(file, [...ids, LOAD_ID], 'waivers', waived, 'id');
  }
  const problem = given.failOn?.map((id) => idProblem(id, failOnChoices)).find(Boolean);
  if (problem) throw new UsageError(`--fail-on: ${problem}`);

  const baseline = given.baseline ?? (config.baseline && besideFile(path ?? '', config.baseline));
  if (baseline === '') throw new UsageError('The baseline is an empty name. Give a saved analysis or a log.');
  const settings = { ...config, ...given, baseline };
  requireSense(settings);
  return { settings, options };
}
