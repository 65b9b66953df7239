import { set } from '../../deployment/change.js';
import { numberFlag } from '../../deployment/deployment.js';
import type { Advice } from '../../model/rule.js';
import { clip } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';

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
