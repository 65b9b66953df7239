// Refusals that are known by their shape, and not by their words.
import { asAsked, remove } from '../../../deployment/change.js';
import type { Deployment } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import { clip, listed } from '../../../text/wording.js';
import { changedFlags, describeChange, type FlagChange } from '../../../track/history/config.js';
import { lastGoodRun } from '../../../track/history/history.js';
import type { Subject } from '../../../model/recognition.js';
import type { Situation } from '../../advice/situation.js';
import { toStart, verifiedBy } from '../../advice/wording.js';
import { passesThrough } from '../../errors/exceptions.js';
import { namedCure, ownAdvice } from '../../advice/named-setting.js';
import { adviceOnNamed, assertedIn } from './demands.js';
import { mentionsIn } from './mentions.js';

function undo(deployment: Deployment, changes: readonly FlagChange[], why: string): Advice {
  const back = changes.map((change) => ({ ...change, to: change.from }));
  return toStart(
    `Go back to ${clip(listed(back.map(describeChange)), 110)}: ${why}.`,
    ...back.map(({ flag, to }) =>
      to === null || to === false ? remove(deployment, flag) : asAsked(deployment, flag, to === true ? '' : String(to)),
    ),
  );
}

/** The best that is known: its own cure, what changed since the last good start, its own words, the settings it names. */
export function mendRefusedSettings({ deployment, match }: Situation): Advice[] {
  const { worker, run } = match;
  const before = lastGoodRun(worker, run)?.config;
  // With DP attention the chunk size is printed divided, so its old value cannot be passed as it stands.
  const changed = (before && run.config ? changedFlags(before, run.config) : []).filter(
    ({ flag }) => !(before?.enable_dp_attention === true && /chunked-prefill|conservativeness/.test(flag)),
  );
  const said = assertedIn(match.exception) || match.text;
  const named = mentionsIn(said).map(({ name }) => name);
  const culprits = changed.filter(({ flag }) => named.includes(flag));
  const cure = namedCure(deployment, match);
  const words = ownAdvice(match);
  const about = words && named[0] && mentionsIn(words).length === 0 ? ` on ${named[0]}` : '';
  const among = `of the ${changed.length} flags that changed since the last good start, the error names no other`;
  const advice = [
    cure && toStart(`${cure.text}, as the error asks.`, ...cure.changes),
    culprits.length > 0 && undo(deployment, culprits, changed.length > 1 ? among : 'the last good start had that'),
    !cure && words && toStart(`Follow the error's own advice${about}: "${clip(words, 165 - about.length)}".`),
    culprits.length === 0 && changed.length > 0 && undo(deployment, changed, 'the last good start had that'),
    !cure && adviceOnNamed(deployment, said),
  ].flatMap((each) => each || []);
  return advice.length > 0
    ? advice
    : [
        toStart(
          'Start with only --model-path and --tp-size, then add the other flags back in halves: the error does not say which one it refuses.',
        ),
      ];
}

export function enableRequestedFeature({ deployment, match }: Situation): Advice {
  const cure = namedCure(deployment, match);
  return verifiedBy('The same request is answered with 200.')(
    `${cure?.text ?? 'Start the server with the flag that the error names'}, if callers are meant to use this feature.`,
    ...(cure?.changes ?? []),
  );
}

export function outsideLoaderAndKernels(subject: Subject): boolean {
  return !passesThrough(/model_loader|transformers|load_weights|triton|flashinfer|\/aiter\//, 2)(subject);
}

/** It lays down a condition on a setting. A name before `=` is only a figure in a report. */
export function demandsOfSetting(subject: Subject): boolean {
  const { event, text } = subject;
  if (event.kind !== 'exception' || !outsideLoaderAndKernels(subject)) return false;
  const asserted = /args(?:\(\))?\./.test(event.statement) ? assertedIn(event) : '';
  const said = asserted || text;
  return (
    /\b(?:requires?|required|needs|must|should|only|exceeds|Invalid|Unknown)\b/.test(said) &&
    mentionsIn(said).some(
      ({ name, inWords, after }) =>
        !/^=\d{1,12}\b(?! exceeds| must)/.test(after) &&
        (!inWords || (/^ (?:requires|needs|only|is only)/.test(after) && name !== '--disaggregation-mode')),
    )
  );
}

/** Decode turns the radix cache off by itself, but before v0.5.11 only after these checks. */
export function withoutRadixCacheOnDecode(situation: Situation): Advice[] {
  const { deployment, match } = situation;
  // The refusal comes before the arguments line, so the mode may show only in an echoed command.
  const echoed = match.above.map(({ text }) => /--disaggregation-mode[ =](\w{1,10})/.exec(text)?.[1]).findLast(Boolean);
  const mode = echoed ?? deployment.mode;
  const off = asAsked(deployment, '--disable-radix-cache', '');
  const why = "it uses no radix cache, and the error's own cure would cut the requests that it can run at once";
  if (off && mode === 'decode') return [toStart(`Add ${off.text} on this decode server: ${why}.`, off)];
  return [
    ...mendRefusedSettings(situation),
    ...(off && mode === 'unknown' ? [toStart(`On a PD decode server, add ${off.text} instead: ${why}.`)] : []),
  ];
}
