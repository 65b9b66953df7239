import type { Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { isCut } from '../findings/cut-short.js';
import { defineDetector } from '../findings/define.js';
import { framesOf, raisedIn, struckAtStart } from '../errors/exceptions.js';
import { bypassOnStack } from '../advice/features.js';
import { ownCure } from '../advice/last-resort.js';

/** What a start was doing, by its frames or the line before, and what most often fails there. */
const PHASES: readonly { shownBy: RegExp; doing: string; usually: string }[] = [
  {
    shownBy: /graph_runner\.py:(?:__init__|capture)|:init_(?:cuda|device)_graphs| graph begin\./,
    doing: 'capturing graphs',
    usually: 'gpu-oom, or a kernel that fails to build (missing-dependency)',
  },
  {
    shownBy: /model_loader\/|:load_(?:model|weights)$|Load weight begin/,
    doing: 'loading weights',
    usually: 'model-load-failure or gpu-oom',
  },
  {
    shownBy: /:init_memory_pool$|Load weight end/,
    doing: 'sizing the KV cache',
    usually: 'invalid-config: too little memory is left for it',
  },
  { shownBy: /server_args\.py|arg_groups\//, doing: 'checking its flags', usually: 'invalid-config' },
];

function phaseOf(match: Match): (typeof PHASES)[number] | undefined {
  const { above, run } = match;
  const milestone = above.filter(({ order }) => order === run.lastProgress?.order).map(({ text }) => text);
  // A running server loads weights too, when they are updated.
  const frames = struckAtStart(match) ? framesOf(match).toReversed() : [];
  return [...frames, ...milestone].map((clue) => PHASES.find(({ shownBy }) => shownBy.test(clue))).find(Boolean);
}

function review(finding: Finding, match: Match): Finding | null {
  if (!isCut(match)) return null;
  const place = raisedIn(match);
  const phase = phaseOf(match);
  const frame = match.stacks[0]?.frames[0];
  return {
    ...finding,
    summary: `a traceback is cut short${phase ? `, while ${phase.doing}` : ''}${place ? `, after ${place}` : ''}`,
    logLines: [...finding.logLines, ...(frame ? [frame.logLine] : [])],
  };
}

export function fetchRestOfTraceback({ deployment, match }: Situation): Advice[] {
  const toName = verifiedBy('sgltriage names a cause from the whole traceback.');
  const phase = phaseOf(match);
  const bypass = bypassOnStack(deployment, framesOf(match));
  const probably = phase ? ` While ${phase.doing}, it is probably ${phase.usually}.` : '';
  return [
    ...ownCure(match, deployment),
    toName(`Fetch the lines that follow: the traceback ends before the one that names the error.${probably}`),
    ...(bypass
      ? [toName(`If they are lost: ${bypass.words}, since ${bypass.feature} is on the stack.`, bypass.change)]
      : []),
  ];
}

export const cutTracebackDetector = defineDetector({
  review,
  restart: ({ root: { match } }) =>
    match && !match.duringStart && struckAtStart(match)
      ? { answer: 'unknown', reason: 'one start failed, and the log does not show whether the next will' }
      : null,
});
