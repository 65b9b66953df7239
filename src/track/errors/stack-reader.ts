import type { Entry } from '../../model/entry.js';
import type { Stack } from '../../model/neighbourhood.js';
import { parseStackLine } from '../../parse/stack.js';
import { copyString, copyLine } from '../../privacy/copy.js';
import { withoutSecretsOrLinks } from '../../privacy/secrets.js';

const END_LENGTH = 200;
/** The innermost frames say what a thread is doing. Native ones come first and would crowd out Python's. */
const KEPT_FRAMES = { native: 12, python: 24 };
/** Wrappers that lie between any two layers of a model. */
const PLUMBING = /^(?:_call_impl|_wrapped_call_impl|decorate_context|pybind11::.*|_?Py[A-Z_].*)$/;
const SCHEDULER_ENTRY = 'run_scheduler_process';

/** Assembles the stacks under one line of one writer, keeping of each process the one thread that matters. */
export class StackReader {
  private stack: Stack | null = null;
  private inPyspy = false;
  private reported = false;
  private pid = 0;

  constructor(
    private rank: string,
    /** What frames are when no thread's heading comes before them. A dump always has headings. */
    private readonly bare: Stack['kind'],
    private readonly report: (stack: Stack) => void,
  ) {}

  /** False when the line is no part of a stack. */
  read(entry: Entry): boolean {
    const message = withoutSecretsOrLinks(entry.message);
    // The name of a C++ template can be very long, and its library comes last.
    const ends = message.length > 2 * END_LENGTH ? message.slice(0, END_LENGTH) + message.slice(-END_LENGTH) : message;
    const line = parseStackLine(ends, this.inPyspy);
    if (!line) {
      if (this.inPyspy) this.stack = null;
      this.inPyspy = false;
      return false;
    }
    if (line.kind === 'process') {
      this.pid = line.pid;
      this.rank = copyString(line.rank) || this.rank;
    } else if (line.kind === 'thread') {
      this.inPyspy = line.printer === 'py-spy';
      this.begin(line.current && !this.inPyspy ? 'crash' : 'dump', line.current);
    } else {
      if (!this.stack && this.bare === 'dump') return false;
      const stack = this.stack ?? this.begin(this.bare, true);
      // faulthandler does not name the main thread.
      if (line.function === SCHEDULER_ENTRY) this.choose(stack);
      if (PLUMBING.test(line.function) || (line.function === '' && line.file === '')) return true;
      const { frames } = stack;
      const full =
        frames.filter(({ native }) => native === line.native).length >= KEPT_FRAMES[line.native ? 'native' : 'python'];
      if (full && stack.kind !== 'cut') return true;
      if (full) frames.pop();
      const frame = {
        function: copyString(line.function),
        file: copyString(line.file),
        native: line.native,
        logLine: copyLine(entry),
      };
      if (stack.kind === 'cut') frames.unshift(frame);
      else frames.push(frame);
    }
    return true;
  }

  private begin(kind: Stack['kind'], matters: boolean): Stack {
    const stack = (this.stack = { kind, rank: this.rank, pid: this.pid, frames: [] });
    this.reported = false;
    if (matters) this.choose(stack);
    return stack;
  }

  private choose(stack: Stack): void {
    if (!this.reported) this.report(stack);
    this.reported = true;
  }
}
