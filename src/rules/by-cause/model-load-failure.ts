import { set } from '../../deployment/change.js';
import { numberFlag } from '../../deployment/deployment.js';
import type { Advice } from '../../model/rule.js';
import { clip } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { figures } from '../errors/exceptions.js';
import { installByName } from './missing-dependency/packages.js';

const cure = verifiedBy('Every rank prints "Load weight end".');

export function pointAtModelFolder({ deployment }: Situation): Advice {
  const path = deployment.flags.get('--model-path');
  return cure(
    `Point --model-path${path ? ` (now ${clip(String(path), 40)})` : ''} at the folder with config.json, the tokenizer and all weight files, as the server's container sees it. The files were not found.`,
  );
}

export function splitAmongFewerRanks({ deployment }: Situation): Advice[] {
  const tp = numberFlag(deployment, '--tp-size') ?? 1;
  const half = tp % 2 === 0 ? set(deployment, '--tp-size', tp / 2) : null;
  return half
    ? [cure(`If the weights fit, try ${half.text}: some checkpoints cannot be split among ${tp} ranks.`, half)]
    : [];
}

const IGNORED_IMPORT = /Ignore import error when loading \S{1,100}\.(\w{1,60})[.:] (.{1,200})/;

/** SGLang carries on when a model's own module fails to import, and then does not know the model. */
export function mendIgnoredImport({ match }: Situation): Advice[] {
  const [architecture = ''] = figures(match, /\['(\w{1,60})'/);
  // Every start ignores some imports, so only that of this model counts.
  const isOurs = (module: string): boolean => architecture.toLowerCase().startsWith(module.split('_')[0] ?? module);
  const [, module, reason = ''] =
    match.above.map(({ text }) => IGNORED_IMPORT.exec(text)).findLast((found) => found && isOurs(found[1] ?? '')) ?? [];
  if (!module) return [];
  const [, missing] = /No module named '(\w{1,60})'/.exec(reason) ?? [];
  const first = missing ? installByName(missing) : 'Fix the import';
  return [
    cure(`${first}: SGLang has code for this model (${module}), but it failed to import with "${clip(reason, 100)}".`),
  ];
}
