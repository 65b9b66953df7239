/** Sites that errors and advice link to, and the domains in Kubernetes' names of resources and labels. */
const PUBLIC = String.raw`(?:localhost|(?:www\.|docs\.|download\.)?(?:huggingface\.co|modelscope\.cn|(?:github|nvidia|amd|huawei)\.com|(?:pytorch|python|pypi)\.org|sglang\.(?:ai|io))|(?:[\w-]{1,63}\.){0,3}(?:kubernetes|k8s)\.io)(?![\w-]|\.\w)`;
const NAME = String.raw`(?!${PUBLIC})(?=[\w.-]{0,250}[a-z])[a-z\d][\w.-]{0,249}[a-z\d]`;
const LABEL = String.raw`[a-z\d][a-z\d-]{0,62}\.`;
/** Code has dotted names too, so an ending that is common there needs a third label. */
const DOMAIN = String.raw`(?<![\w.-])(?!${PUBLIC}|(?:self|threading|torch|sglang\.srt)\.)(?:${LABEL}){1,8}(?:internal|local|localdomain|lan|corp|intra|intranet|svc|com|org|edu|gov|cn|${LABEL}(?:net|io|ai|dev|cloud|co|de|fr|uk|jp|kr|eu))(?![\w(-]|\.(?!(?:log|txt|out|err|jsonl?|gz)\b)\w)`;

/** What stands before and after a host's name. */
const CONTEXTS: readonly [before: string, after: string][] = [
  [String.raw`:\/\/(?:\*{3}@)?|\bhost=['"]|bootstrap_addr: |Connection to |[Ss]ession `, String.raw`[:/'"]| timed`],
  // NCCL opens each line with host:pid:tid, and writes a peer as host<port>.
  [String.raw`^|[\s\]]`, String.raw`:\d{1,9}:\d{1,9} \[-?\d{1,3}\] `],
  [String.raw`\b(?:peer|to|from) `, String.raw`<\d{1,5}>`],
  [String.raw`\bsrun: error: | ON `, String.raw`: tasks? \d| CANCELLED AT`],
  // c10d and Gloo: [host]:29500, (host, 29500) and "to host name:29500".
  [String.raw`[ =]\[`, String.raw`\]:\d{2,5}\b`],
  [String.raw`(?:connect to|addresses of|listen on) \(`, String.raw`, \d{2,5}\)`],
  [String.raw`\b(?:host|connect to|connecting to) `, String.raw`:\d{2,5}\b`],
  [
    String.raw`(?:MASTER_ADDR|(?:master|dist[-_]init)[-_]addr)[= ]['"]?|find address for: |\bhostname[=:] ?['"]?`,
    String.raw`[\s:,'")]|$`,
  ],
];

/** Host names where the syntax or the domain shows that they are ones. */
export const HOST_IN_CONTEXT = new RegExp(
  [...CONTEXTS.map(([before, after]) => `(?<=${before})${NAME}(?=${after})`), DOMAIN].join('|'),
  'gi',
);

/** The hosts that a text names and that can be told wherever else they stand, as one called `decode` cannot. */
export function hostsNamedIn(text: string): string[] {
  return (text.match(HOST_IN_CONTEXT) ?? []).filter((host) => /[\d.]/.test(host));
}

/** What else people put in a log's name: its kind, a role, a setting, a date. */
const NO_HOST =
  /(?<![a-z\d])(?:(?:sglang|server|prefill|decode|router|worker|journal|kernel|dmesg|slurm|logs?|txt|out|err|jsonl?|gz|zst|xz|rank|run|[tdep]p|[bf][fp]|[pdv])\d{0,9}|\d{4}-?\d\d-?\d\d[\dt]{0,7})(?![a-z\d])|[^\w.-]|_/i;

/** Logs are often named after their host. Any other part of the name that has a number in it is taken for one. */
export function hostsInFileName(name: string): string[] {
  const parts = name.split(NO_HOST).flatMap((part) => /^[.-]{0,9}([a-z][\w.-]{0,250}\w)/i.exec(part)?.[1] ?? []);
  return [...hostsNamedIn(name), ...parts.filter((part) => /\d/.test(part))];
}
