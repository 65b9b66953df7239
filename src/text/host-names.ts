const NAME = String.raw`(?!(?:localhost|huggingface\.co|github\.com|pytorch\.org)\b)(?=[\w.-]{0,250}[a-z])[a-z\d][\w.-]{0,249}[a-z\d]`;

/** What stands before and after a host's name. */
const CONTEXTS: readonly [before: string, after: string][] = [
  [String.raw`:\/\/(?:\*{3}@)?|\bhost=['"]|bootstrap_addr: |Connection to |[Ss]ession `, String.raw`[:/'"]| timed`],
  // NCCL opens each line with host:pid:tid, and writes a peer as host<port>.
  [String.raw`^|[\s\]]`, String.raw`:\d{1,9}:\d{1,9} \[-?\d{1,3}\] `],
  [String.raw`\b(?:peer|to|from) `, String.raw`<\d{1,5}>`],
  // c10d and Gloo: [host]:29500, (host, 29500) and "to host name:29500".
  [String.raw`[ =]\[`, String.raw`\]:\d{2,5}\b`],
  [String.raw`(?:connect to|addresses of|listen on) \(`, String.raw`, \d{2,5}\)`],
  [String.raw`\b(?:host|connect to|connecting to) `, String.raw`:\d{2,5}\b`],
  [
    String.raw`(?:MASTER_ADDR|(?:master|dist[-_]init)[-_]addr)[= ]['"]?|find address for: |\bhostname[=:] ?['"]?`,
    String.raw`[\s:,'")]|$`,
  ],
];

/** Host names where the syntax shows that they are ones. */
export const HOST_IN_CONTEXT = new RegExp(
  CONTEXTS.map(([before, after]) => `(?<=${before})${NAME}(?=${after})`).join('|'),
  'gi',
);

/** The hosts that a text names and that can be told wherever else they stand, as one called `decode` cannot. */
export function hostsNamedIn(text: string): string[] {
  return (text.match(HOST_IN_CONTEXT) ?? []).filter((host) => /[\d.]/.test(host));
}
