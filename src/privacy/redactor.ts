import { isIPv6 } from 'node:net';
import path from 'node:path';
import { HOST_IN_CONTEXT, hostsInFileName, hostsNamedIn } from './host-names.js';
import { copyString } from './copy.js';

const IPV4 = /(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)/g;
/** Routed and private addresses begin with 2, 3 or f. C++ names such as `c10d::add` are valid addresses too. */
const MAYBE_IPV6 = /(?<!\w)(?:[23f][0-9a-f]{3}:[0-9a-f:]{1,45}|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4})(?!\w)/gi;
const ANONYMOUS_ADDRESS = /^(?:127\.|0\.0\.0\.0$)/;
/** Home and scratch folders, the temporary folders that tools name after their user, and a shell's prompt. */
const USER =
  /(?<=\/(?:homes?\d{0,2}|[Uu]sers?|scratch)\/|\\Users\\{1,2}|\/torchinductor_|\/pytest-of-)[^\s/\\'":]{1,64}|(?<=(?<!\S)~)[a-z][\w.-]{0,63}(?=\/)|(?<![\w.-])[a-z][\w.-]{0,63}(?=@[\w.-]{1,250}:[~/])/g;
/** An account can be named after the software, whose frames must stay as they are. */
const NO_PERSON = /^(?:root|user|models?|data|lib|python|torch|sgl.*)$/;
/** An instance of a systemd unit has the same shape. */
const EMAIL =
  /(?<![\w.%+-])([\w.%+-]{1,64})@((?:[a-z\d-]{1,63}\.){1,8}(?!(?:service|slice|scope|log)\b)[a-z]{2,24})(?![\w-]|\.\w)/gi;
/** They are joined into one pattern. A later name is still replaced where its context shows it. */
const MAX_NAMES = 2000;
const ROOM = /(?<![\w.])\d{15,19}(?!\w|\.\d)/g;
const HEX_ID = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;
const NAMED_ID = /(?<=\b(?:request_id|rid)(?:=|\\?": ?)\\?['"]?)(?![0-9a-f]{32}\b)[\w-]{4,100}/g;

function anyOf(names: Iterable<string>): string {
  const longestFirst = [...names].sort((a, b) => b.length - a.length);
  return longestFirst.map((name) => name.replace(/[^\w]/g, '\\$&')).join('|') || '(?!)';
}

/**
 * Replaces hosts, addresses, user names and request ids in all that is meant for the public. One value always gets one
 * stand-in, of the same shape, so a redacted log still parses and its requests still join. A name that is given away
 * once may stand bare elsewhere, so everything is learnt before anything is redacted.
 */
export class Redactor {
  private readonly standIns = new Map<string, Map<string, string>>();
  private readonly writers = new Set<string>();
  private readonly hosts = new Set<string>();
  private readonly users = new Set<string>();
  private known: { hosts: RegExp; users: RegExp } | undefined;

  learn(text: string): void {
    if (this.hosts.size < MAX_NAMES) for (const host of hostsNamedIn(text)) this.learnHost(host);
    if (this.users.size < MAX_NAMES)
      for (const user of text.match(USER) ?? []) if (!NO_PERSON.test(user)) this.users.add(copyString(user));
  }

  learnHost(host: string): void {
    if (host === '' || host === 'localhost') return;
    this.hosts.add(copyString(host));
    // NCCL prints only the first part of a name.
    const short = /^[a-z][\w-]*(?=\.)/i.exec(host)?.[0] ?? '';
    if (/[\d-]/.test(short)) this.hosts.add(copyString(short));
  }

  /** The host that an envelope names. A worker is called `unit@host`, which is no e-mail address. */
  learnWriter(host: string): void {
    this.writers.add(host);
    this.learnHost(host);
  }

  /** The folders of an absolute path are never shown. */
  learnFile(name: string): void {
    for (const host of hostsInFileName(path.isAbsolute(name) ? path.basename(name) : name)) this.learnHost(host);
  }

  redact(text: string): string {
    const known = (this.known ??= {
      // A log may be named after a model, and so is the model's code.
      hosts: new RegExp(String.raw`(?<![A-Za-z0-9])(?:${anyOf(this.hosts)})(?![A-Za-z0-9]|\w{0,30}\.py\b)`, 'g'),
      users: new RegExp(String.raw`(?<=\/|\/[\w.-]{1,60}[_-])(?:${anyOf(this.users)})(?![A-Za-z0-9])`, 'g'),
    });
    const user = (name: string): string =>
      /^user-\d+$/.test(name) ? name : this.standIn('user', name, (n) => `user-${n}`);
    const host = (name: string): string =>
      /^host-\d+$/.test(name) ? name : this.standIn('host', name, (n) => `host-${n}`);
    const address = (found: string): string =>
      ANONYMOUS_ADDRESS.test(found) ? found : this.standIn('ipv4', found, (n) => `198.18.${(n >> 8) & 255}.${n & 255}`);
    return text
      .replace(EMAIL, (whole, name: string, domain: string) =>
        this.writers.has(domain) ? whole : `${user(name)}@${host(domain)}`,
      )
      .replace(HOST_IN_CONTEXT, host)
      .replace(IPV4, address)
      .replace(known.hosts, host)
      .replace(MAYBE_IPV6, (found) => this.withoutIpv6(found))
      .replace(USER, user)
      .replace(known.users, user)
      .replace(NAMED_ID, (found) => this.standIn('id', found, (n) => `request-${n}`))
      .replace(HEX_ID, (found) => this.standIn('rid', found, (n) => `a${n.toString(16).padStart(31, '0')}`))
      .replace(ROOM, (found) => this.standIn('room', found, (n) => `1${String(n).padStart(18, '0')}`));
  }

  /** Uvicorn writes a port straight after the address. An address of zeros is a fault that rules look for. */
  private withoutIpv6(found: string): string {
    const address = [found, found.replace(/:$/, ''), found.replace(/(?::\d{1,5})?:?$/, '')].find((each) =>
      isIPv6(each),
    );
    if (!address || /^[0:]+$/.test(address)) return found;
    return (
      this.standIn('ipv6', address.toLowerCase(), (n) => `2001:db8::${n.toString(16)}`) + found.slice(address.length)
    );
  }

  private standIn(kind: string, value: string, make: (number: number) => string): string {
    const known = this.standIns.get(kind) ?? new Map<string, string>();
    this.standIns.set(kind, known);
    if (!known.has(value)) known.set(value, make(known.size + 1));
    return known.get(value) as string;
  }
}
