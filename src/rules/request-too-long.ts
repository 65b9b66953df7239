import { set } from '../deployment/change.js';
import { isPd, numberFlag, type Deployment } from '../deployment/deployment.js';
import type { Sighting } from '../model/observed.js';
import type { Advice, Matcher } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { fitted, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { fullPool, type Pool } from './shared/pools.js';

const cure = verifiedBy('The same request is answered with 200.');

function within(sighting: Sighting): { limit: number; words: string } {
  const limit = Number(
    figures(sighting, /(?:(?:context|allowed) length(?: of| \() ?|at most |\d > |max_req_input_len=)(\d+)/)[0],
  );
  return {
    limit,
    words: `Have callers keep prompt plus max_new_tokens within ${limit ? `${formatNumber(limit)} tokens` : 'the limit'}`,
  };
}

function pastTheContext(deployment: Deployment, sighting: Sighting): Advice[] {
  const { words } = within(sighting);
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

function pastThePool(deployment: Deployment, sighting: Sighting, pool: Pool): Advice[] {
  const { name, advice } = fullPool(deployment, pool);
  return [
    cure(`${within(sighting).words}, or enlarge ${name}: it is smaller than the model's context.`),
    ...advice.slice(0, -1),
  ];
}

/** The scheduler's limit is the smaller of the context and the pool, less a few tokens. */
function pastEither(deployment: Deployment, sighting: Sighting): Advice[] {
  const context = deployment.resolved.contextLength ?? numberFlag(deployment, '--context-length') ?? 0;
  return within(sighting).limit < 0.99 * context
    ? pastThePool(deployment, sighting, 'full')
    : pastTheContext(deployment, sighting);
}

function refusal(phrases: string[], advice: Matcher['advice']): Matcher {
  return { on: ['exception', 'other', 'transfer', 'router'], phrases, harm: 'none', inWarnings: true, advice };
}

export const requestTooLong = defineRule({
  id: 'request-too-long',
  title: 'Request too long',
  explanation: 'Requests were longer than the server is set up to accept.',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/tokenizer_manager.py',
  matchers: [
    {
      ...refusal(['Truncating the input.', 'max context length. Truncated'], (sighting) =>
        verifiedBy('The line stops.')(
          `${within(sighting).words}: longer prompts succeed, but --allow-auto-truncate cuts their end off and no caller is told.`,
        ),
      ),
      pattern: /is longer than the/,
    },
    refusal(
      [
        "is longer than the model's context length",
        "exceeds the model's maximum context length",
        'max_completion_tokens is too large',
      ],
      fitted(pastTheContext),
    ),
    refusal(['exceeds the maximum allowed length', 'prompt is too long'], fitted(pastEither)),
    refusal(
      ['exceeds the maximum number of tokens'],
      fitted((deployment, sighting) => pastThePool(deployment, sighting, 'full')),
    ),
    refusal(
      ['requires too many SWA KV tokens'],
      fitted((deployment) => fullPool(deployment, 'swa').advice.slice(0, -1)),
    ),
  ],
  explains: [
    // The side that refuses answers at once. The other side aborts only when the router lets go.
    {
      effects: ['client-abort', 'transfer-failed', 'http-errors'],
      scope: 'peers',
      withinSeconds: 120,
      excuses: true,
      perRequest: true,
    },
    { effects: ['self', 'requests-rejected'], scope: 'peers', withinSeconds: 1 },
    { effects: ['pd-handshake-timeout'], scope: 'peers', withinSeconds: 330, perRequest: true },
  ],
  lookalikes: ['kv-transport-failure', 'unbounded-queue'],
});
