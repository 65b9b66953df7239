import type { Frame } from '../model/neighbourhood.js';

export type StackLine =
  /** py-spy names the process, and then each of its threads. */
  | { kind: 'process'; pid: number; rank: string }
  | { kind: 'thread'; printer: 'py-spy' | 'faulthandler'; current: boolean }
  | ({ kind: 'frame' } & Omit<Frame, 'logLine'>);

const PROCESS = /^Process (\d{1,10}): (?:sglang::scheduler((?:_[A-Z_]{2,8}\d{1,4}){0,6}))?/;
const PYSPY_THREAD = /^Thread (?:\d{1,10}|0x[\dA-Fa-f]{1,16}) \((?:idle|active)/;
const FAULTHANDLER_THREAD = /^(?:(Current thread|Stack)|Thread) .{0,60}\(most recent call first\)/;
const PYTHON_FILE = /\.pyx?$|^<(?!unknown)/;

/** Each names the groups `function` and `file`, or one of them. */
const FRAME_FORMS: readonly RegExp[] = [
  // Python's tracebacks, faulthandler and tvm-ffi.
  /File "(?<file>[^"]{1,300})", line \d+,? in (?<function>.+)/,
  // PyTorch.
  /^frame #\d+: (?<function>.*?)(?: \+ 0x[\da-f]+ \(0x[\da-f]+ in (?<file>[^)]*)\)?)?$/,
  // glibc's backtrace, which UCX numbers.
  /^(?:\d{1,3} +)?(?<file>\/[^\s(]{1,300})\((?<function>[^+)]*)(?:\+0x[\da-f]+)?\) ?\[0x/,
  // UCX with symbols, and glog.
  /^(?:\d{1,3}|@) +0x[\da-f]+ +(?<function>\S.*?)(?: {2}(?<file>\S+):\d+)?$/,
];
/** Many a sentence ends in brackets too, so this form counts only under one of py-spy's threads. */
const PYSPY_FRAME = /^(?<function>\S.*) \((?<file>[^():]{1,200})(?::\d+)?\)$/;

/** A line of a stack in any of the forms that reach SGLang's log, or null. */
export function parseStackLine(message: string, inPyspy: boolean): StackLine | null {
  const text = message.trim();
  const [, pid, tags = ''] = PROCESS.exec(text) ?? [];
  if (pid) return { kind: 'process', pid: Number(pid), rank: tags.slice(1).replace(/(?<=\d)_/g, ' ') };
  if (PYSPY_THREAD.test(text)) return { kind: 'thread', printer: 'py-spy', current: text.endsWith('"MainThread"') };
  const thread = FAULTHANDLER_THREAD.exec(text);
  if (thread) return { kind: 'thread', printer: 'faulthandler', current: thread[1] !== undefined };
  for (const form of inPyspy ? [PYSPY_FRAME] : FRAME_FORMS) {
    const { function: name, file = '' } = form.exec(text)?.groups ?? {};
    if (name === undefined) continue;
    const native = !PYTHON_FILE.test(file);
    return {
      kind: 'frame',
      // C++ names carry their template and argument lists, and unknown ones are addresses.
      function: native ? name.replace(/[<(].*|^0x.*|^\?+$/, '').trim() : name,
      file: /^(?:<unknown>|\?+)$/.test(file) ? '' : file,
      native,
    };
  }
  return null;
}
