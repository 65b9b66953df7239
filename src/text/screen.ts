import { createRequire } from 'node:module';
import type Table from 'cli-table3';
import picocolors from 'picocolors';
import type stringWidth from 'string-width';

export interface TerminalOptions {
  width: number;
  colour: boolean;
  verbose?: boolean;
}

const LABEL_WIDTH = 12;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle';
const NO_BORDERS = Object.fromEntries(BORDERS.split(' ').map((part) => [part, '']));

/** Most screens have no table and no wide character, and loading the libraries for those would delay each one. */
const load = createRequire(import.meta.url);

/** The library builds its pattern for emoji anew on each call, so text of one-column characters goes round it. */
const widthOf = (text: string): number =>
  /^[ -~·×–…→▁-█]*$/.test(text) ? text.length : (load('string-width') as typeof stringWidth)(text);

/** Breaks plain text at spaces, and inside a word only when the word is wider than a line. */
export function wrap(text: string, width: number): string[] {
  const lines = [''];
  // A figure stays with its unit.
  for (let word of text.split(/ (?!s\b)/)) {
    const line = lines.pop() as string;
    if (line !== '' && widthOf(line) + 1 + widthOf(word) <= width) word = `${line} ${word}`;
    else if (line !== '') lines.push(line);
    // A link that is broken cannot be clicked.
    while (widthOf(word) > width && !word.startsWith('(https://github.com/sgl-project/')) {
      let cut = width;
      while (cut > 1 && widthOf(word.slice(0, cut)) > width) cut--;
      lines.push(word.slice(0, cut));
      word = word.slice(cut);
    }
    lines.push(word);
  }
  return lines;
}

/** Builds a screen of labelled paragraphs and tables that fits a width. */
export class Screen {
  readonly colours: ReturnType<typeof picocolors.createColors>;
  readonly width: number;
  private readonly lines: string[] = [];

  constructor(options: TerminalOptions) {
    this.colours = picocolors.createColors(options.colour);
    this.width = Math.max(options.width, 40);
  }

  gap(): void {
    if (this.lines.length > 0 && this.lines.at(-1) !== '') this.lines.push('');
  }

  /** `tag` goes at the right edge of the first line, or of a line of its own when there is no room. */
  section(
    label: string,
    paragraphs: readonly string[],
    { paint = String, tag = '' }: { paint?: (text: string) => string; tag?: string } = {},
  ): void {
    const room = this.width - LABEL_WIDTH;
    const plain = paragraphs.flatMap((paragraph) => wrap(paragraph, room));
    const lines = plain.map((line) => paint(line));
    const spare = room - widthOf(plain.at(-1) ?? '') - tag.length;
    if (tag && spare >= 2) lines.push(`${lines.pop()}${' '.repeat(spare)}${this.colours.dim(tag)}`);
    else if (tag) lines.push(this.colours.dim(tag.padStart(room)));
    lines.forEach((line, index) =>
      this.lines.push(`${index === 0 ? this.colours.bold(label.padEnd(LABEL_WIDTH)) : ' '.repeat(LABEL_WIDTH)}${line}`),
    );
  }

  /** Lines whose columns are already aligned, and so are not wrapped. */
  rows(label: string, rows: readonly string[]): void {
    rows.forEach((row, index) => this.link(index === 0 ? label : '', row));
  }

  /** Left whole, however long, so that it can be clicked. */
  link(label: string, url: string): void {
    this.lines.push(this.colours.bold(label.padEnd(LABEL_WIDTH)) + url);
  }

  indented(text: string, indent: number, paint: (text: string) => string = String): void {
    for (const line of wrap(text, this.width - indent)) this.lines.push(' '.repeat(indent) + paint(line));
  }

  /** Cells may hold newlines and colour. */
  table(rows: string[][], colWidths?: number[]): void {
    const table = new (load('cli-table3') as typeof Table)({
      chars: NO_BORDERS,
      style: { head: [], border: [], compact: true, 'padding-left': 2, 'padding-right': 0 },
      ...(colWidths ? { colWidths: colWidths.map((width) => width + 2) } : {}),
    });
    table.push(...rows);
    for (const line of table.toString().split('\n')) this.lines.push(line.trimEnd());
  }

  /** Lines that are wrapped already, side by side in columns of these widths. */
  beside(columns: readonly string[][], widths: readonly number[]): void {
    const padded = (text = '', width = 0): string => `  ${text}${' '.repeat(Math.max(width - widthOf(text), 0))}`;
    for (let line = 0; columns.some(({ length }) => line < length); line++)
      this.lines.push(
        columns
          .map((column, index) => padded(column[line], widths[index]))
          .join('')
          .trimEnd(),
      );
  }

  toString(): string {
    return `${this.lines.join('\n').trimEnd()}\n`;
  }
}
