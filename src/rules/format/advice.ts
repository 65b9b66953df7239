// Advice as data: text with captures, settings to change, and one `if`.
import { changesOf, remove, set } from '../../deployment/change.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { now } from '../advice/wording.js';
import { framesOf, struckAtStart } from '../errors/exceptions.js';
import type { Situation } from '../advice/situation.js';
import type { Pattern } from './patterns.js';
import type { CauseData } from './schema.js';
import { fill } from '../../text/template.js';

type Item = Exclude<NonNullable<CauseData['advice']>, string>[number];
export type AdviceStep = Extract<Item, { text: string }>;

type Compile = (source: string) => Pattern;

const textOf = (match?: Match): string => (match ? [match.text, ...match.following].join(' ') : '');

export function captured(source: string | undefined, match: Match | undefined, compile: Compile): string | undefined {
  return source === undefined ? undefined : (compile(source).exec(textOf(match))?.slice(1).find(Boolean) ?? undefined);
}

function holds(
  test: AdviceStep['if'] = {},
  { deployment, match }: Situation<Match | undefined>,
  compile: Compile,
): boolean {
  const { vendor, mode, flag, starting, pattern, frames } = test;
  return (
    (vendor?.includes(deployment.vendor) ?? true) &&
    (mode?.includes(deployment.mode) ?? true) &&
    (flag === undefined || (deployment.flags.get(flag) ?? false) !== false) &&
    (starting === undefined || starting === (match !== undefined && struckAtStart(match))) &&
    (pattern === undefined || compile(pattern).test(textOf(match))) &&
    (frames === undefined || (match !== undefined && framesOf(match).some((frame) => compile(frames).test(frame))))
  );
}

/** The step's advice, or its `else` when its `if` fails or a placeholder stays empty. */
export function adviceOf(
  step: AdviceStep,
  situation: Situation<Match | undefined>,
  verify: string,
  compile: Compile,
): Advice[] {
  const { deployment, match, incident } = situation;
  const capture = (name: string): string | undefined => captured(step.capture?.[name], match, compile);
  const settings = Object.entries(step.set ?? {}).flatMap(([name, template]) => {
    const value = fill(String(template), capture);
    return (value !== null && set(deployment, name, value)) || [];
  });
  const values: Record<string, string | undefined> = {
    worker: incident.worker.name,
    text: match?.text,
    set: settings.map(({ text }) => text).join(' ') || undefined,
  };
  const text = holds(step.if, situation, compile)
    ? fill(step.text, (name) =>
        name.startsWith('now ') ? now(deployment, name.slice(4)) : (capture(name) ?? values[name]),
      )
    : null;
  if (text === null) {
    const other = typeof step.else === 'string' ? { text: step.else } : step.else;
    return other ? adviceOf({ capture: step.capture, ...other }, situation, step.verify ?? verify, compile) : [];
  }
  const removals = (step.remove ?? []).map((name) => remove(deployment, name));
  return [
    { text, verify: step.verify ?? verify, changes: [...changesOf(...settings, ...removals), ...(step.changes ?? [])] },
  ];
}
