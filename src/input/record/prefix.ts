import type { Entry } from '../../model/entry.js';
import { copyString } from '../../privacy/copy.js';
import { TextCache } from './record.js';
import { wallTime, yearless } from '../../time/stamps.js';

/** What the program itself wrote before its message. */
export interface Prefix {
  kind: Entry['prefix'];
  /** Where it begins and ends in the text. Anything before it is a wrapper that we do not know. */
  start: number;
  end: number;
  rank: string;
  /** Wall time as if UTC; in the placeholder year when the line has none; NaN when it has no time. */
  stamp: number;
}

const NONE: Prefix = { kind: 'none', start: 0, end: 0, rank: '', stamp: NaN };

const STAMP = String.raw`(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d(?:[.,]\d{1,9})?)`;
const TAGS = String.raw`((?: (?:[A-Z]+_)?[A-Z]P\d{1,5}){0,8})`;
/** The opening bracket is often lost from the first line of a paste. */
const SERVER = new RegExp(String.raw`(?:^|\[)${STAMP}${TAGS}\](?: |$)?`);
const ROUTER = new RegExp(
  String.raw`${STAMP} {1,2}(?=(?:INFO|WARN|ERROR|DEBUG|TRACE) (?:http_request\{|smg|sgl|\S{1,200}\.rs:))`,
);
const TAGS_ONLY = /^\[[^\]]{0,30}?((?: ?(?:[A-Z]+_)?[A-Z]P\d{1,5}){1,8})\] |^\[gpu(?:_id)?=(\d+)\] /;
const OTHER_STAMP = new RegExp(String.raw`^\[?${STAMP}`);
/** PyTorch's `[rank3]:`, then perhaps the stamp of glog or c10, or the short one of sglang-diffusion. */
const NATIVE = /^(?:\[rank(\d+)\]: ?)?(?:\[?[IWEF](\d\d?)(\d\d) (\d\d:\d\d:\d\d)|\[(\d\d)-(\d\d) (\d\d:\d\d:\d\d))?/;
/** Newer glog gives the year. */
const DATED_GLOG = /^[IWEF](\d{4})(\d\d)(\d\d) (\d\d:\d\d:\d\d)/;
/** Every stamp has this in it. */
export const HAS_TIME = /:\d\d:/;
const LONGEST_WRAPPER = 300;

/** Whether the text begins `[YYYY-MM-DD ` or `YYYY-MM-DD `, which no envelope but a viewer's does. */
export function hasOwnStamp(text: string): boolean {
  const at = text.charCodeAt(0) === 91 ? 1 : 0;
  return text.charCodeAt(at + 4) === 45 && text.charCodeAt(at + 10) === 32 && text.charCodeAt(at + 13) === 58;
}

export class PrefixReader {
  private readonly ranks = new TextCache<string>();

  read(text: string): Prefix {
    const opening = text.slice(0, LONGEST_WRAPPER);
    if (!HAS_TIME.test(opening)) return opening.startsWith('[') ? this.readUnusual(opening) : NONE;
    const server = SERVER.exec(opening);
    // The server's prefix wins, unless the router's opens the line.
    const router = server?.index === 0 ? null : ROUTER.exec(opening);
    const found = router?.index === 0 ? router : (server ?? router);
    // A quote before it means that the stamp is inside a string, perhaps a prompt.
    if (found && (found.index === 0 || !/['"]/.test(opening.slice(0, found.index)))) {
      const [whole, date = '', time = '', tags = ''] = found;
      const { index: start } = found;
      const kind = found === server ? 'server' : 'router';
      return { kind, start, end: start + whole.length, rank: this.rank(tags), stamp: wallTime(date, time) };
    }
    return this.readUnusual(opening);
  }

  private readUnusual(opening: string): Prefix {
    const [stamped, date = '', time = ''] = OTHER_STAMP.exec(opening) ?? [];
    if (stamped) return { ...NONE, stamp: wallTime(date, time) };

    const [tagged, tags, gpu] = TAGS_ONLY.exec(opening) ?? [];
    if (tagged) return { ...NONE, kind: 'server', end: tagged.length, rank: this.rank(tags ?? `GPU${gpu}`) };

    const dated = DATED_GLOG.exec(opening);
    if (dated) return { ...NONE, stamp: wallTime(dated.slice(1, 4).join('-'), dated[4] ?? '') };

    const [native, rank, ...parts] = NATIVE.exec(opening) ?? [];
    if (!native) return NONE;
    const [month, day, clock] = parts[0] ? parts : parts.slice(3);
    return {
      ...NONE,
      end: rank && !clock ? native.length : 0,
      rank: rank ? this.rank(`rank${rank}`) : '',
      stamp: clock ? yearless(Number(month) - 1, Number(day), clock).stamp : NaN,
    };
  }

  private rank(tags: string): string {
    return tags === '' ? '' : (this.ranks.get(tags) ?? this.ranks.set(tags, copyString(tags.trim())));
  }
}
