// Fits a traceback or a stack into the lines that an issue has for it.
import type { Incident } from '../../../model/analysis.js';
import { clip, plural } from '../../../text/wording.js';
import type { SetupDetails } from './setup.js';

const LONGEST_LINE = 600;
/** Python underlines the failing part of a statement on a line of its own. */
const UNDERLINE = /^\s*[~^]+\s*$/;
const FRAME = /^\s*File "/;
/** A dump of a live stack has no comma before `in`. */
const CUT_TRACEBACK = /, line \d+, in /;
/** These lie between any two layers of a model, and say nothing of their own. */
const WRAPPER = /, in (?:_call_impl|_wrapped_call_impl|decorate_context)$/;
/** What comes before these says where someone keeps their files. A standard image's folders tell of the build. */
const OWN_FOLDER =
  /(?<![\w./-])\/(?!usr\/|sgl-workspace\/|opt\/(?:venv|conda)\/)[^\s"']{0,300}?\/(?=python3[\d.]{0,4}\/|python\/sglang\/)/g;

export function withoutOwnFolders(text: string): string {
  return text.replace(OWN_FOLDER, '…/');
}

export const OVERLOADS = ['unbounded-queue', 'decode-saturated', 'request-slots-full'];

export function isTraceback(lines: readonly string[]): boolean {
  return lines.some((line) => FRAME.test(line));
}

/** Without what would lead a reader astray: Python's warnings, an overload's aborts, and other ranks' fragments. */
export function worthQuoting(details: SetupDetails, { rootCause }: Incident): SetupDetails {
  const errors = details.errors
    .filter(({ lines }) => isTraceback(lines) || !OVERLOADS.includes(rootCause.id))
    .map(({ rank, lines }) => ({ rank, lines: lines.filter((line) => !/\.py:\d+: \w*Warning: /.test(line)) }));
  const wantsFragment = rootCause.id === 'unknown' && !errors.some(({ lines }) => isTraceback(lines));
  const stacks = details.stacks.filter(({ frames }) => wantsFragment || !CUT_TRACEBACK.test(frames[0] ?? ''));
  return { ...details, errors, stacks };
}

function withoutMiddle(lines: readonly string[], room: number, headShare: number): string[] {
  if (lines.length <= room) return [...lines];
  const head = Math.floor((room - 1) * headShare);
  const tail = room - 1 - head;
  const gap = `  … ${plural(lines.length - head - tail, 'line')} left out`;
  return [...lines.slice(0, head), gap, ...lines.slice(lines.length - tail)];
}

/** What says least goes first, and the innermost frames and the error go last. `cuts` owns up to what went. */
export function fitTraceback(whole: readonly string[], room: number): { lines: string[]; cuts: string[] } {
  let lines = whole.filter((line) => !UNDERLINE.test(line)).map((line) => clip(line, LONGEST_LINE));
  const cuts: string[] = [];
  const isSource = (index: number): boolean =>
    FRAME.test(lines[index - 1] ?? '') && /^\s+(?!\s|File ")/.test(lines[index] ?? '');
  const leaveOut = (what: string, goes: (line: string, index: number) => boolean): void => {
    const kept = lines.filter((line, index) => !goes(line, index));
    if (lines.length <= room || kept.length === lines.length) return;
    lines = kept;
    cuts.push(what);
  };
  leaveOut(
    "PyTorch's call wrappers",
    (line, index) => WRAPPER.test(line) || (isSource(index) && WRAPPER.test(lines[index - 1] ?? '')),
  );
  const surplus = new Set([...lines.keys()].filter(isSource).slice(0, Math.max(lines.length - room, 0)));
  leaveOut('the source lines of outer frames', (_, index) => surplus.has(index));
  return { lines: withoutMiddle(lines, room, 1 / 3), cuts };
}

/** A stack is innermost first, so its start matters most. */
export function fitStack(frames: readonly string[], room: number): string[] {
  return withoutMiddle(frames, room, 3 / 4).map((line) => clip(line, LONGEST_LINE));
}
