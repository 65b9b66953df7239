const IPV4 = /(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)/g;
const IPV6 =
  /(?<![\w:])(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?<![\w:])(?:[0-9a-f]{1,4}:){2,6}:(?:[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,5})(?!\w)|fe80::[0-9a-f:]{1,30}/gi;
const ANONYMOUS_ADDRESS = /^(?:127\.|0\.0\.0\.0$)/;
/** Host names where the syntax shows that they are ones. */
const HOST_IN_CONTEXT =
  /(?<=:\/\/|\bhost=['"]|bootstrap_addr: |Connection to |Session |session )(?!localhost\b|huggingface\.co\b|github\.com\b|pytorch\.org\b)[a-z][\w.-]{1,250}(?=[:/'"]| timed)/gi;
const USER_FOLDER = /(?<=\/(?:home|Users|users)\/)[^\s/'":]{1,64}/g;
const ROOM = /(?<![\w.])\d{15,19}(?!\w|\.\d)/g;
const HEX_ID = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;
const NAMED_ID = /(?<=\b(?:request_id|rid)(?:=|\\?": ?)\\?['"]?)(?![0-9a-f]{32}\b)[\w-]{4,100}/g;

/**
 * Replaces hosts, addresses, user names in paths and request ids. One value always gets one stand-in, of the same
 * shape, so a redacted log still parses and its requests still join.
 */
export class Redactor {
  private readonly standIns = new Map<string, Map<string, string>>();
  private readonly knownHosts: RegExp | null;

  /** `hosts` are the names that envelopes gave, which can stand anywhere in a line. */
  constructor(hosts: readonly string[] = []) {
    const names = [...new Set(hosts)]
      .filter((host) => host !== '' && host !== 'localhost')
      .sort((a, b) => b.length - a.length);
    const escaped = names.map((name) => name.replace(/[^\w]/g, '\\$&'));
    this.knownHosts =
      names.length > 0 ? new RegExp(`(?<![A-Za-z0-9])(?:${escaped.join('|')})(?![A-Za-z0-9])`, 'g') : null;
  }

  redact(text: string): string {
    const host = (name: string): string =>
      /^host-\d+$/.test(name) ? name : this.standIn('host', name, (n) => `host-${n}`);
    const address = (found: string): string =>
      ANONYMOUS_ADDRESS.test(found) ? found : this.standIn('ipv4', found, (n) => `198.18.${(n >> 8) & 255}.${n & 255}`);
    const withoutContextHosts = text.replace(HOST_IN_CONTEXT, host).replace(IPV4, address);
    return (this.knownHosts ? withoutContextHosts.replace(this.knownHosts, host) : withoutContextHosts)
      .replace(IPV6, (found) => this.standIn('ipv6', found, (n) => `2001:db8::${n.toString(16)}`))
      .replace(USER_FOLDER, (found) => this.standIn('user', found, (n) => `user-${n}`))
      .replace(NAMED_ID, (found) => this.standIn('id', found, (n) => `request-${n}`))
      .replace(HEX_ID, (found) => this.standIn('rid', found, (n) => `a${n.toString(16).padStart(31, '0')}`))
      .replace(ROOM, (found) => this.standIn('room', found, (n) => `1${String(n).padStart(18, '0')}`));
  }

  private standIn(kind: string, value: string, make: (number: number) => string): string {
    const known = this.standIns.get(kind) ?? new Map<string, string>();
    this.standIns.set(kind, known);
    if (!known.has(value)) known.set(value, make(known.size + 1));
    return known.get(value) as string;
  }
}
