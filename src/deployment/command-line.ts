/** A flag or variable as it was typed, with the words that follow it. */
export interface Typed {
  name: string;
  values: string[];
}

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|(['"])/gsy;
const QUOTING = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;

function wordsOf(line: string): string[] | null {
  const words: string[] = [];
  // Word processors and chat programs turn two hyphens into a dash.
  let rest = line
    .replace(/\\\r?\n/g, ' ')
    .replace(/(?<!\S)[–—](?=[a-z])/g, '--')
    .trim();
  while (rest !== '') {
    WORD.lastIndex = 0;
    const [word = rest, unclosed] = WORD.exec(rest) ?? [];
    if (unclosed) return null;
    words.push(word.replace(QUOTING, '$1$2$3'));
    rest = rest.slice(word.length).trimStart();
  }
  return words;
}

/** Reads flags as a shell and argparse would. The words of a command before them are left out. Null for an open quote. */
export function parseCommandLine(line: string): Typed[] | null {
  const words = wordsOf(line);
  if (!words) return null;
  const typed: Typed[] = [];
  let flag: Typed | undefined;
  for (const word of words) {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const values = value === undefined ? [] : [value];
    if (/^--\w/.test(name)) typed.push((flag = { name, values }));
    else if (value !== undefined && /^[A-Z][A-Z\d_]*$/.test(name)) typed.push({ name, values });
    else flag?.values.push(word);
  }
  return typed;
}
