/** An escape, a class, the opening of a group, a count, or one character. */
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}?|\\[pP].|\\x..|\\\d{1,3}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]?|\(\?[a-zA-Z-]*\)|\((?:\?(?:P?<\w+>|[a-zA-Z-]*:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const COUNT = /^(?:[*+?]|\{\d)/;
const OPTIONAL = /^(?:[*?]|\{0+[,}])/;
/** Less than this is in too many lines, and a search ignores everything but letters and digits. */
const FEWEST_LETTERS = 3;

function literalOf(token: string): string | null {
  if (token.startsWith('\\Q')) return token.slice(2).replace(/\\E$/, '');
  if (token.startsWith('\\')) return /^\\[^\da-zA-Z]$/.test(token) ? token.slice(1) : null;
  // A search takes no notice of case in ASCII only, and the pattern may ask for that.
  return /^[ -~]$/.test(token) && !'.^$'.includes(token) ? token : null;
}

/** Phrases are worth as much as the poorest of them. */
function worth(phrases: readonly string[]): number {
  return Math.min(...phrases.map((phrase) => phrase.replace(/[^a-z\d]/gi, '').length));
}

/** Takes tokens up to the end of a group. Each of its branches gives the best phrases that it cannot match without. */
function readGroup(tokens: string[]): string[] {
  const branches: string[][] = [];
  let options: string[][] = [];
  let run = '';
  for (;;) {
    const token = tokens.shift() ?? ')';
    const inner = token.startsWith('(') && !token.endsWith(')') ? readGroup(tokens) : null;
    const count = token !== ')' && COUNT.test(tokens[0] ?? '') ? (tokens.shift() as string) : '';
    const literal = inner || token === ')' || token === '|' ? null : literalOf(token);
    if (literal !== null) run += OPTIONAL.test(count) ? literal.slice(0, -1) : literal;
    if (literal !== null && !count) continue;
    options.push([run], ...(inner && !OPTIONAL.test(count) ? [inner] : []));
    run = '';
    if (token !== ')' && token !== '|') continue;
    branches.push(options.sort((a, b) => worth(b) - worth(a))[0] as string[]);
    if (token === ')') return branches.flat();
    options = [];
  }
}

/** Texts, one of which is in every line that an RE2 pattern matches, case aside. Null when it has none worth a search. */
export function requiredPhrases(pattern: string): string[] | null {
  const phrases = readGroup(pattern.match(TOKEN) ?? []);
  return worth(phrases) >= FEWEST_LETTERS ? phrases : null;
}
