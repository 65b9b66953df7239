// Credentials that their name or their shape gives away.

export const MASK = '***';

/** The free-form settings of a storage backend or a loader can hold a credential under any name. */
const SURE_NAME = String.raw`(?:(?:api|access|secret|private|account)[-_]?keys?|(?:storage|licen[cs]e|master|signing|encryption|subscription)[-_]?key|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie|(?:hf|hub|auth|access|api|admin|session|security|bearer|refresh)[-_]?token|extra[-_]config|(?=sig|key)(?<=[?&][\w-]{0,20})(?:sig|signature|key))`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\\"[^"]*"?`;
const GROUP = String.raw`\[[^\]]{0,2000}\]|\([^)]{0,2000}\)|\{(?:[^{}]|\{[^{}]{0,2000}\}){0,2000}\}?`;
const COOKIE = String.raw`[\w.-]{1,100}=(?:"[^"]{0,4000}"|[^\s;'"]{0,4000})`;
const WORD = String.raw`(?<=cookie: ?)${COOKIE}(?:; ?${COOKIE}){0,100}|(?:(?:basic|bearer|digest|token|apikey) )?[^\s,&)'"]+`;
/** These are as often something else, so the value decides. */
const UNSURE_NAME = String.raw`token|auth|(?:api|access|secret) key(?: provided)?|_(?:key|pass|pwd|pat)`;
/** `name=value`, `'name': value`, `--name value` and `'--name', 'value'`. */
const ASSIGNMENT = new RegExp(
  String.raw`(?:(${SURE_NAME})|${UNSURE_NAME})(\\?["']?(?: ?[=:] ?|, (?=b?["']))|(?<=(?<!-)--[a-z][a-z-]{0,60}) +(?!--))(b?(?:${QUOTED})|${GROUP}|${WORD})`,
  'gi',
);
const NO_VALUE = /^(?:None|null|[Tt]rue|[Ff]alse|''|""|'?\{\}'?|\*{3})[}\]]?$/;
const SCHEME = /\b(Bearer|Basic) +([^\s"',]+)/g;
/** Keys whose issuer marks them: OpenAI's style, model hubs, forges, Slack, clouds, and JSON web tokens. */
const MARKED_KEY =
  /\b(?:(?:sk|glpat|nvapi|xox[a-z]|xapp)-(?=[a-z-]{0,40}[A-Z\d])[\w-]{16,}|(?:hf|gh[oprsu])_[A-Za-z\d]{20,}|(?:github_pat_|AIza|ya29\.)[\w-]{20,}|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]{8,4000}\.[\w.-]{16,})/g;
/** Whoever has the path of a chat's webhook can post to it. `requests` prints a path without its host. */
const WEBHOOK =
  /((?::\/\/hooks\.[\w.-]{1,100}|(?::\/\/|url: )[^\s'"]{0,200}?\/(?:(?:web)?hook(?:s|b2)?(?=\/[^\s'"]{0,200}\d)|services(?=\/T[A-Z\d]{2})))\/|\/bot(?=\d{6,12}:))[\w@:/%-]+/g;
/** The router writes `http://host:30000@2` for a DP rank, and a revision can follow a path: neither is a login. */
const URL_LOGIN =
  /(?<=:\/\/)(?:[^\s/:@[]{0,64}:(?!\d{1,5}(?:[/,]|@\d{1,4}(?![\w.])))[^\s'"]{1,256}|[\w-]{16,256})(?=@)/g;
const MEDIA_TYPE = String.raw`\.(?:jpe?g|png|gif|webp|bmp|tiff?|heic|mp[34]|mov|avi|mkv|webm|wav|flac|ogg|m4a)(?![\w./-])`;
/** A link, a path in quotes, or the data itself. */
const MEDIA = new RegExp(
  String.raw`(?:(?<=\b(?:https?|file):\/\/|with url: \/)[^\s'"?]{1,2000}|(?<=['"]\/)[^'"]{1,500})${MEDIA_TYPE}|(?<=;base64,)[\w+/=]+`,
  'gi',
);
/** Far cheaper than the pattern above, which looks behind at every character. */
const MAY_HOLD_MEDIA = new RegExp(`${MEDIA_TYPE}|;base64,`, 'i');
const QUERY = /(?<=[\w/*]\?)(?:[\w.%[\]-]{1,100}=|(?<=:\/\/\S{1,2000})\w)(?:[^\s'"]*[^\s'":,.)])?/g;
/** Each pattern for a secret needs one of these. Most lines have none, and a batch line's counts of tokens are none. */
const MAY_HOLD_SECRET =
  /[?@]|&(?:sig|key)|:\/\/|url: |\/bot|(?:keys?|token(?!: \d{1,12},)|provided|_pwd|_pat)(?:\\?["'=:]| [=:]|, b?["'])|--[a-z]|secret|pass|credential|auth|cookie|extra[-_]config|bearer |basic |\b(?:sk-|glpat-|nvapi-|xox|xapp-|hf_|gh._|github_pat|AIza|ya29|A[KS]IA|eyJ)/i;
const MAY_HOLD_EITHER = new RegExp(`${MAY_HOLD_SECRET.source}|${MAY_HOLD_MEDIA.source}`, 'i');

/** Unlike a word or a number, such a value does not turn up in a log by chance. */
export function looksRandom(value: string): boolean {
  return value.length >= 12 || (value.length >= 6 && /\d/.test(value) && /[a-z]/i.test(value));
}

function unquoted(value: string): string {
  return value.replace(/^b?\\?["']|\\?["']$/g, '');
}

/** In an inference server's log, a token is far more often a piece of text than a credential. */
function isCredential({ 0: whole, 1: sureName, 2: sign = '', 3: value = '', index, input }: RegExpExecArray): boolean {
  if (NO_VALUE.test(value)) return false;
  const isProse = sign === ': ' && /^[A-Z]?[a-z]+ [a-z]/.test(input.slice(index + whole.length - value.length));
  if (sureName) return !isProse || /^passw/i.test(sureName) || /^(?:basic|bearer) /i.test(value);
  if (/^auth/i.test(whole)) return /^[('"]/.test(value);
  const inner = unquoted(value);
  if (isProse || !/^[\w.~+/=:-]+$/.test(inner) || !/[a-z]/i.test(inner)) return false;
  // A variable of the environment is in capitals. `cache_key` and `forward_pass` are the program's.
  if (whole.startsWith('_')) return /^_[A-Z]/.test(whole) && (!whole.startsWith('_KEY') || looksRandom(inner));
  const standsAlone = !/(?:\w|\w-)$/.test(input.slice(Math.max(index - 2, 0), index));
  return (standsAlone && sign !== ': ') || looksRandom(inner);
}

/** The values in a text that their names show to be credentials, those inside a free-form setting included. */
export function namedSecrets(text: string): string[] {
  const named = [...text.matchAll(ASSIGNMENT)].filter(isCredential).flatMap(([, name = '', , value = '']) => {
    if (/^extra/i.test(name)) return namedSecrets(unquoted(value));
    return value.startsWith('[') ? (value.match(/(?<=[[ ]['"])[^'"]+/g) ?? []) : unquoted(value);
  });
  const logins = (text.match(URL_LOGIN) ?? []).map((login) => login.slice(login.indexOf(':') + 1));
  return [...named, ...logins];
}

export function withoutUrlLogins(text: string): string {
  return text.includes('@') ? text.replace(URL_LOGIN, MASK) : text;
}

function withoutNamedSecrets(text: string): string {
  let masked = '';
  let from = 0;
  ASSIGNMENT.lastIndex = 0;
  for (let found; (found = ASSIGNMENT.exec(text));) {
    const valueAt = ASSIGNMENT.lastIndex - (found[3] as string).length;
    if (isCredential(found)) {
      masked += text.slice(from, valueAt) + MASK;
      from = ASSIGNMENT.lastIndex;
      // What is no credential may still have one inside it.
    } else ASSIGNMENT.lastIndex = valueAt;
  }
  return masked + text.slice(from);
}

/** For any text, also what a user wrote for others to read: a link keeps its query. */
export function withoutSecrets(text: string): string {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  return withoutNamedSecrets(withoutUrlLogins(text))
    .replace(SCHEME, (whole, scheme: string, value: string) =>
      /^[A-Z]?[a-z]+\.?$/.test(value) && (scheme === 'Basic' || /^(?:token|auth)/i.test(value))
        ? whole
        : `${scheme} ${MASK}`,
    )
    .replace(WEBHOOK, `$1${MASK}`)
    .replace(MARKED_KEY, MASK);
}

/** For a log's text, where a query may be a signature under any name, and a link to media is a caller's. */
export function withoutSecretsOrLinks(text: string): string {
  if (!MAY_HOLD_EITHER.test(text)) return text;
  const rest = MAY_HOLD_MEDIA.test(text) ? text.replace(MEDIA, MASK) : text;
  return withoutSecrets(rest.includes('?') ? rest.replace(QUERY, MASK) : rest);
}
