import { set } from '../../../deployment/change.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { toStart } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';

export function limitContextLength({ deployment, match }: Situation): Advice {
  const [limit] = figures(match, /derived context_length \((\d+)/);
  const change = limit ? set(deployment, '--context-length', limit) : null;
  const allow = set(deployment, 'SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN', 1);
  return toStart(
    `${change ? `Set ${change.text}` : 'Remove --context-length'}, the model's own limit. ${allow ? `To go beyond it, with RoPE scaling or under a draft model, set ${allow.text}.` : ''}`,
    change,
  );
}
