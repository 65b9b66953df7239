import { withoutRightBorder } from '../record/record.js';
import { HAS_TIME } from '../record/prefix.js';

const NARROWEST = 80;
/** No terminal is wider. A limit above this cuts only request logs and the start-up arguments. */
const WIDEST = 1000;
/** Looking at every line would be slow, so of each length the first few are looked at, and then one in so many. */
const SAMPLE = 32;
/** Two writers that run into each other can break a line or two. */
const ENOUGH = 3;

/** Lines whose end is known, without that end. */
const UNFINISHED = new RegExp(
  [
    // A batch line that stops before its queue, or in the name of a field, or has an ellipsis in it.
    String.raw`(?:Prefill|Decode) batch[,.] #(?:(?![^]*#queue-req: \d)|[^"'[]*(?:, [^:,]+:?$|\u2026|\.\.\.))`,
    // Behind an envelope's long head, the cut may come in the stamp or in the first words.
    String.raw`\[\d{4}-[\w :.-]*$|\d\] (?:Pre|Dec)[a-z]{0,4}(?: b[a-z]{0,4},?)?$`,
    // An access line before its status, and the router's span before its brace.
    String.raw`INFO: {1,5}\S{1,60} - "[A-Z]{3,7} [^"]*"?$`,
    String.raw`[A-Z] http_request\{[^}]*$`,
    // A pager's mark, and journalctl's ellipsis, but not one in a prompt or a progress bar.
    String.raw`^[^<]*[^<=-]>$`,
    String.raw`\u2026[^"'|]{0,100}$`,
  ].join('|'),
);

/** The same for all lines of one template, whatever their words and figures. */
const punctuationOf = (text: string): string => text.replace(/[\w\s.+-]+/g, '');

/**
 * Finds the width at which a terminal or a pager cut or wrapped the lines. Whole lines of one template share a length
 * too, so it takes lines that plainly stop short there, or unlike lines that all end there while none goes past it.
 */
export class CutLines {
  private ofLength: Uint16Array | null = null;
  private readonly unfinished = new Map<number, number>();
  private longest = 0;
  private readonly longestTemplates = new Set<string>();

  /** The width, when this line shows that there is one. Otherwise 0. A `whole` line is known not to stop short. */
  add(line: string, whole: boolean): number {
    const { length } = line;
    // A JSON record that closes is whole.
    if (length < NARROWEST || (line.startsWith('{') && line.endsWith('}'))) return 0;
    if (length > WIDEST) {
      if (this.longest <= WIDEST && HAS_TIME.test(line)) this.longest = Infinity;
      return 0;
    }
    const count = ++((this.ofLength ??= new Uint16Array(WIDEST + 1))[length] as number);
    if (count > SAMPLE && count % SAMPLE !== 0) return 0;
    const text = withoutRightBorder(line.trimEnd());
    return HAS_TIME.test(text) && ((!whole && this.stopsShort(text)) || this.pilesUp(text)) ? text.length : 0;
  }

  /** Lets go of the counts, which only say which lines to look at. */
  rest(): void {
    this.ofLength = null;
  }

  private stopsShort(text: string): boolean {
    if (!UNFINISHED.test(text)) return false;
    const count = (this.unfinished.get(text.length) ?? 0) + 1;
    this.unfinished.set(text.length, count);
    return count >= ENOUGH;
  }

  private pilesUp(text: string): boolean {
    // A progress bar fills the terminal's width by itself.
    if (text.length < Math.max(this.longest, NARROWEST) || text.includes('%|')) return false;
    if (text.length > this.longest) this.longestTemplates.clear();
    this.longest = text.length;
    const { size } = this.longestTemplates.add(punctuationOf(text));
    // A short paste has few lines to show it, so there the two signs add up.
    return size >= ENOUGH || (size > 1 && this.unfinished.has(text.length));
  }
}
