import type { Match } from '../../model/observed.js';
import type { Subject } from '../../model/recognition.js';

type Test = (subject: Subject) => boolean;

const BUILDING_THE_SERVER =
  /(?:scheduler|tp_worker|model_runner|tokenizer_manager|eagle_worker)\w*\.py:(?:__init__|init\w*)$|:_?launch_(?:subprocesses|engine)$|:(?:initialize_model_parallel|init_distributed_environment)$|server_args\.py/;

export function ofType(type: Pick<RegExp, 'test'>): Test {
  return ({ event }) => event.kind === 'exception' && type.test(event.type);
}

/** A frame of the traceback matches. With `depth`, one of that many innermost frames. */
export function passesThrough(frame: Pick<RegExp, 'test'>, depth = Infinity): Test {
  return ({ event }) => event.kind === 'exception' && event.frames.slice(-depth).some((each) => frame.test(each));
}

/** A fragment has no start-up lines, but its frames still show the phase. */
export const whileStarting: Test = (subject) => subject.duringStart || passesThrough(BUILDING_THE_SERVER)(subject);

export const headless: Test = ({ event }) => event.kind === 'exception' && event.frames.length === 0;

export function all(...tests: Test[]): Test {
  return (subject) => tests.every((test) => test(subject));
}

export function any(...tests: Test[]): Test {
  return (subject) => tests.some((test) => test(subject));
}

/** The groups of a pattern in the matched text or the lines after it. Empty when it is not there. */
export function figures({ text, following }: Match, pattern: RegExp): (string | undefined)[] {
  return pattern.exec([text, ...following].join(' '))?.slice(1) ?? [];
}

/** The frames of an error, or else of the stack under it, as `path:function` and outermost first. */
export function framesOf({ exception, stacks }: Match): readonly string[] {
  const stack = stacks.find(({ kind, frames }) => kind !== 'dump' && frames.length > 0);
  return exception?.frames ?? stack?.frames.map((frame) => `${frame.file}:${frame.function}`).reverse() ?? [];
}

/** The same as `whileStarting`, for a match. */
export function struckAtStart(match: Match): boolean {
  return match.duringStart || framesOf(match).some((frame) => BUILDING_THE_SERVER.test(frame));
}

/** `function (file.py)` of the innermost frame, preferring SGLang's own code. */
export function raisedIn(match: Match): string | null {
  const frames = framesOf(match);
  const frame = frames.findLast((each) => each.includes('sglang/')) ?? frames.at(-1);
  const [, file, name] = /^([^:]*):(.*)$/.exec(frame?.slice(frame.lastIndexOf('/') + 1) ?? '') ?? [];
  return file && name ? `${name} (${file})` : file || name || null;
}
