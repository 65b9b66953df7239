import type { Sighting } from '../../model/observed.js';
import type { Subject } from '../../model/recognition.js';

type Test = (subject: Subject) => boolean;

const BUILDING_THE_SERVER =
  /(?:scheduler|tp_worker|model_runner|tokenizer_manager|eagle_worker)\w*\.py:(?:__init__|init\w*)$|:_?launch_(?:subprocesses|engine)$|server_args\.py/;

export function ofType(type: RegExp): Test {
  return ({ event }) => event.kind === 'exception' && type.test(event.type);
}

/** A frame of the traceback matches. With `depth`, one of that many innermost frames. */
export function passesThrough(frame: RegExp, depth = Infinity): Test {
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
export function figures({ text, following }: Sighting, pattern: RegExp): (string | undefined)[] {
  return pattern.exec([text, ...following].join(' '))?.slice(1) ?? [];
}

/** `file.py, function` of the innermost frame, preferring SGLang's own code. */
export function raisedIn({ exception }: Sighting): string | null {
  const frame = exception?.frames.findLast((each) => each.includes('sglang/')) ?? exception?.frames.at(-1);
  const [, file, name] = /^([^:]*):(.*)$/.exec(frame?.slice(frame.lastIndexOf('/') + 1) ?? '') ?? [];
  return file ? (name ? `${name} (${file})` : file) : null;
}
