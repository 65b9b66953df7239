const MASK = '***';

/** Where user text begins in a line. Token ids count: they decode to the prompt. */
const PROMPT_START =
  /\b(?:text|prompts?|content|messages|input|input_value|(?:origin_)?input_ids|input_text|output_ids|decoded_text|json_schema|regex|ebnf)\\?["']?(?:=|: ?)\\?["'[{]|\b(?:[Pp]rompt|[Ii]nput text|[Rr]equest body): |\b\w{0,30}Req(?:Input|uest)\(|\bReq\(rid/;
/** How each of those ends. Looking for this first is several times faster on a line that has none. */
const PROMPT_START_END = /[=: \\]["'[{]|(?:rompt|text|body): |Req(?:Input|uest)?\(/;
const SECRET_NAME = String.raw`(?:api[-_]?key|access[-_]?key|secret(?:[-_]?key)?|passw(?:or)?d|credentials?|(?:hf|hub|auth|access|api|admin)[-_]?token)`;
const SECRET_VALUE = new RegExp(
  String.raw`(${SECRET_NAME}\\?["']?(?: ?[=:] ?|, (?=["'])))("[^"]*"?|'[^']*'?|\\"[^"]*"?|[^\s,&)]+)|(--[a-z-]{0,20}${SECRET_NAME} +)\S+`,
  'gi',
);
const SECRET_SHAPE =
  /\b(Bearer +)[^\s"']+|\b(?:sk-|hf_)[A-Za-z0-9][\w-]{19,}|(:\/\/)[^\s/:@]{1,64}:[^\s/@]{1,256}(?=@)/g;
/** Control characters, and those that reorder text on screen. */
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

/** The part of a line that the program wrote, without any user text that follows. */
export function beforePrompt(text: string): string {
  const at = PROMPT_START_END.test(text) ? text.search(PROMPT_START) : -1;
  return at < 0 ? text : `${text.slice(0, at)}…`;
}

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ');
}

export function withoutSecrets(text: string): string {
  return text
    .replace(SECRET_VALUE, (_, name?: string, _value?: string, flag?: string) => `${name ?? flag}${MASK}`)
    .replace(SECRET_SHAPE, (_, bearer?: string, scheme?: string) => `${bearer ?? scheme ?? ''}${MASK}`);
}

/** Log text made fit to print: no keys, no prompts, no control characters. */
export function safeText(text: string): string {
  return withoutSecrets(beforePrompt(printable(text))).trim();
}
