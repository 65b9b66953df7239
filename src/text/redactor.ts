import { isIPv6 } from 'node:net';
import { HOST_IN_CONTEXT } from './host-names.js';

const IPV4 = /(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)/g;
/** Routed and private addresses begin with 2, 3 or f. C++ names such as `c10d::add` are valid addresses too. */
const MAYBE_IPV6 = /(?<!\w)(?:[23f][0-9a-f]{3}:[0-9a-f:]{1,45}|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4})(?!\w)/gi;
const ANONYMOUS_ADDRESS = /^(?:127\.|0\.0\.0\.0$)/;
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

  /** `hosts` are the names known from elsewhere, which can stand anywhere in a line. */
  constructor(hosts: readonly string[] = []) {
    // NCCL prints only the first part of a name.
    const short = hosts.map((host) => /^[a-z][\w-]*(?=\.)/i.exec(host)?.[0] ?? '').filter((host) => /[\d-]/.test(host));
    const names = [...new Set([...hosts, ...short])]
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
      .replace(MAYBE_IPV6, (found) => this.withoutIpv6(found))
      .replace(USER_FOLDER, (found) => this.standIn('user', found, (n) => `user-${n}`))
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
