import { set } from '../../deployment/change.js';
import { isPd, numberFlag } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { figures } from '../errors/exceptions.js';
import { fullPool } from '../advice/pools.js';

const cure = verifiedBy('The same request is answered with 200.');

function within(match: Match): { limit: number; words: string } {
  const limit = Number(
    figures(match, /(?:(?:context|allowed) length(?: of| \() ?|at most |\d > |max_req_input_len=)(\d+)/)[0],
  );
  return {
    limit,
    words: `Have callers keep prompt plus max_new_tokens within ${limit ? `${formatNumber(limit)} tokens` : 'the limit'}`,
  };
}

export function curePastContext({ deployment, match }: Situation): Advice[] {
  const { words } = within(match);
  const given = numberFlag(deployment, '--context-length');
  const both = isPd(deployment) ? ' on both prefill and decode' : '';
  const raise = given
    ? `Or raise --context-length (now ${given})${both}, up to the model's own limit.`
    : deployment.flags.has('--context-length')
      ? "That is the model's own limit."
      : `Or raise --context-length${both}, if it is set below the model's own limit.`;
  const truncate = set(deployment, '--allow-auto-truncate');
  return [
    cure(`${words}. ${raise}`),
    ...(truncate
      ? [cure(`If losing the end of a prompt unnoticed is acceptable, add ${truncate.text}.`, truncate)]
      : []),
  ];
}

export function curePastPool({ deployment, match }: Situation): Advice[] {
  const { name, advice } = fullPool(deployment, 'full');
  return [
    cure(`${within(match).words}, or enlarge ${name}: it is smaller than the model's context.`),
    ...advice.slice(0, -1),
  ];
}

/** The scheduler's limit is the smaller of the context and the pool, less a few tokens. */
export function curePastEitherLimit(situation: Situation): Advice[] {
  const { deployment, match } = situation;
  const context = deployment.resolved.contextLength ?? numberFlag(deployment, '--context-length') ?? 0;
  return within(match).limit < 0.99 * context ? curePastPool(situation) : curePastContext(situation);
}

export function curePastWindowPool({ deployment }: Situation): Advice[] {
  return fullPool(deployment, 'swa').advice.slice(0, -1);
}

export function stopTruncating({ match }: Situation): Advice {
  return verifiedBy('The line stops.')(
    `${within(match).words}: longer prompts succeed, but --allow-auto-truncate cuts their end off and no caller is told.`,
  );
}
