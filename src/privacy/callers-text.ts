// Where a line stops being the program's words and becomes a caller's: prompts, tool calls, schemas and media.

/** Messages of SGLang that go on with a caller's text as it came, newlines and all, and what follows that text. */
const MESSAGES: readonly { opening: string; until?: string }[] = [
  // function_call/
  { opening: 'Failed to parse JSON part: ', until: ', JSON parse error: ' },
  { opening: "Failed to parse '", until: "' as number" },
  { opening: "Parsed value '", until: "' of parameter" },
  { opening: "Parsed parameter '", until: "' is not defined" },
  { opening: 'Parsed tool call #' },
  { opening: 'call undefined function: ' },
  { opening: 'tool call payload: ' },
  { opening: 'tool call returned as content: ' },
  { opening: 'Arguments overlap mismatch. ' },
  // constrained/. A compiler's complaint quotes the grammar.
  { opening: 'Grammar compilation raised an exception: ', until: 'grammar_key=' },
  { opening: 'skip invalid regex: ', until: ', e=' },
  { opening: 'Key string: ' },
  ...['json', 'regex', 'ebnf', 'structural_tag'].map((kind) => ({ opening: `Failed to compile ${kind} grammar: ` })),
  // multimodal/processors/base_processor.py. The reason after the data repeats it.
  { opening: 'Error while loading data ' },
  // entrypoints/openai/encoding_dsv32.py
  { opening: 'DS32EncodingError: ' },
];
/** `grep -i error` keeps the last line of this message, and drops the first. */
const ORPHANED_ENDING = ', JSON parse error: ';

const NAMES = [
  ...['text', 'prompt', 'prompts', 'content', 'reasoning_content', 'messages', 'decoded_text', 'tool_calls'],
  ...['input', 'input_value', 'input_text', 'input_ids', 'origin_input_ids', 'output_ids'],
  ...['image', 'video', 'audio'].flatMap((kind) => [`${kind}_data`, `${kind}_url`]),
  ...['json_schema', 'regex', 'ebnf', 'structural_tag', 'key_string', 'serialized_grammar'],
  ...['accepted_tokens', 'Accepted tokens'],
];
/** These are ordinary words unless they are a key in JSON. */
const JSON_NAMES = ['arguments', 'parameters', 'schema'];
/** `res.text` is the reply to the warm-up, which holds the reason why it failed. */
const FIELD = String.raw`(?<!\bres(?:p|ponse)?\.)\b(?:${NAMES.join('|')}|(?:${JSON_NAMES.join('|')})(?=\\?["']))\\?["']?(?:=|: ?)(?=\\?["'[{])(?!(?:''|""|\[\]|\{\})(?:[,)} ]|$)|\[\u2026)`;
const BARE = String.raw`\b(?:[Pp]rompt|[Ii]nput text|[Rr]equest body): `;
const OBJECT = String.raw`(?<![\w:])(?!Bad)(?:[A-Z]\w{0,30})?Req(?:Input|uest)\((?!\))|\bReq\(rid=?|\bgrammar_key=`;
const OPENINGS = MESSAGES.map(({ opening }) => opening.replace(/\W/g, '\\$&')).join('|');
const START = new RegExp(`(${OPENINGS})|(${BARE})|(${FIELD})|${OBJECT}`, 'g');
/** Each of those has one of these, and so has a list of token ids. Most lines have none. */
const MAY_START = new RegExp(
  String.raw`[=:] ?\\?["'[{]|rompt: |text: |body: |Req(?:Input|uest)?\(|grammar_key=|\[\d{1,7},|${OPENINGS}`,
);

/** Numbers cannot hide their own end, so the line can be read on after them. */
const NUMBERS = /\[[\d, ]{1,100000}\](?=[,)}:; ]|$)/y;
/** In `op(input=[8192, 7168])` or `input: [B, S, H]`. More than eight dimensions are token ids. */
const SHAPE = /input(?:=|: ?)\[{1,2}[\w.*([\])-]{1,30}(?:, ?[\w.*([\])-]{1,30}){0,7}\](?!, ?[\d[])/y;
/** Token ids that no name announces. They decode to the prompt. */
const TOKEN_IDS = /(?<=\[)\d{1,7}(?:, ?\d{1,7}){15,}/g;
/** Ranks and batch sizes come in order. */
const isSorted = (list: string): boolean => {
  const numbers = list.split(',').map(Number);
  const steps = numbers.slice(1).map((number, index) => number - (numbers[index] as number));
  return steps.every((step) => step >= 0) !== steps.every((step) => step <= 0);
};

export interface Cut {
  /** The program's own words. */
  kept: string;
  /** Set when the caller's text may go on in the next line. */
  open?: {
    /** One of SGLang's own messages announced it, and no mere name. */
    sure?: true;
    /** What follows the text, where that is known. */
    until?: string;
  };
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function openAfter([, opening, bare]: RegExpExecArray, rest: string): Cut['open'] {
  if (opening === undefined) return bare || !/[)\]}'"]$/.test(rest.trimEnd()) ? {} : undefined;
  const until = MESSAGES.find((message) => message.opening === opening)?.until;
  return until && rest.includes(until) ? undefined : { sure: true, until };
}

/** The mask and then a parser ask about the same line. */
let lastWithout = '';

export function cutCallersText(text: string): Cut {
  if (text === lastWithout || !MAY_START.test(text)) return { kept: (lastWithout = text) };
  let kept = '';
  let from = 0;
  const upTo = (end: number): string =>
    kept + text.slice(from, end).replace(TOKEN_IDS, (list) => (isSorted(list) ? list : '…'));
  // `matchAll` would copy this long pattern for each line.
  START.lastIndex = 0;
  for (let start; (start = START.exec(text));) {
    const end = start.index + start[0].length;
    if (matchAt(SHAPE, text, start.index)) continue;
    const numbers = start[3] && matchAt(NUMBERS, text, end);
    if (!numbers) return { kept: `${upTo(end)}…`, open: openAfter(start, text.slice(end)) };
    kept = `${upTo(end)}[…]`;
    from = end + numbers.length;
  }
  return { kept: upTo(text.length) };
}

/** The part of a line that the program wrote, without any caller's text. */
export function beforePrompt(text: string): string {
  return cutCallersText(text).kept;
}

/** The last line of a caller's text, in a log that has lost the first. */
export function endsCallersText(text: string): boolean {
  return text.includes(ORPHANED_ENDING) && !text.includes('Failed to parse JSON part: ');
}
