import { printable } from '../../../privacy/safe-text.js';
import { splitAtFlags } from '../document/wording.js';

/** GitHub makes mentions, references, links and emoji even of escaped text, so such a word is set as code. */
const RISKY_WORD = /((?<!\S)\S*?(?:[@#]\w|\bGH-\d|:\/\/|\bwww\.|:[a-z_+-][\w+-]*:|<[a-z/!]|`)\S*)/i;
const MARKUP = /[\\`*[\]<>~$]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi;

function longerRunOfBackticks(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), shortest));
}

export function codeSpan(text: string): string {
  const ticks = longerRunOfBackticks(text, 1);
  const padding = text.includes('`') ? ' ' : '';
  return `${ticks}${padding}${printable(text) || ' '}${padding}${ticks}`;
}

export function codeBlock(language: string, lines: readonly string[]): string {
  const body = lines.map(printable).join('\n');
  const fence = longerRunOfBackticks(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

function quoteWord(word: string): string {
  const [, opening = '', core = '', closing = ''] = /^(\(?)(.*?)([).,;]{0,3})$/.exec(word) ?? [];
  return `${opening}${codeSpan(core)}${closing}`;
}

function escapeProse(text: string): string {
  return splitAtFlags(text)
    .map((part, index) => (index % 2 === 1 ? codeSpan(part) : part.replace(MARKUP, '\\$&')))
    .join('');
}

export function escapeText(text: string): string {
  return printable(text)
    .split(RISKY_WORD)
    .map((piece, index) => (index % 2 === 1 ? quoteWord(piece) : escapeProse(piece)))
    .join('');
}

/** At the start of a line, these would open a heading, a list or an indented block. */
export function escapeLineStart(line: string): string {
  return line
    .trimStart()
    .replace(/^[#+=-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}
