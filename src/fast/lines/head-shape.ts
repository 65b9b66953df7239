import { RAY_REPEATS } from '../../input/envelopes/ray.js';
import { HAS_TIME } from '../../input/record/prefix.js';
import type { Entry } from '../../model/entry.js';
import { copyString } from '../../privacy/copy.js';

export const TIME_LENGTH = 'HH:MM:SS'.length;
const TIME = String.raw`\d\d:\d\d:\d\d`;
/** journalctl's `short` and `short-iso`. Captures the date and the process. */
const JOURNAL = String.raw`([A-Z][a-z]{2} \d\d |\d{4}-\d\d-\d\dT)${TIME}(?:[+-][\d:]{4,5})? ([\w.-]{1,255} [\w.@-]{1,255}\[\d{1,10}\]: )`;
/** The prefixes of Compose, kubectl and Ray. */
const NAME = String.raw`[a-zA-Z][\w.-]{0,127} {1,64}\| |\[pod\/[\w./-]{3,507}\] |\([\w., =:-]{5,300}\) `;
const OWN_STAMP = String.raw`\d{4}-\d\d-\d\d ${TIME}`;
/**
 * The server's prefix, its 2024 form, or the router's with the words that tell it. A line without a prefix has its first
 * word in the head: uvicorn's level, or a library's `[name]`.
 */
const PREFIX = String.raw`\[${OWN_STAMP}((?: \w{1,30}){0,8})\] |(\[gpu=\d{1,4}\] )|${OWN_STAMP} {1,2}(INFO http_request\{)|(INFO: {5}|\[[A-Za-z]{2,20}\] )`;
const HEAD = new RegExp(`^(${JOURNAL})?(${NAME})?(?:${PREFIX})`);

/** Behind `[name]`, a further envelope or prefix would have a time in it. */
const TIME_OR_REPEATS = new RegExp(`${HAS_TIME.source}|${RAY_REPEATS.source}`);

/** Where the parts of a head lie. A head is all that comes before a line's message. */
export interface HeadShape {
  prefix: Entry['prefix'];
  length: number;
  /** These two are 0 outside a journal. */
  envelopeTimeAt: number;
  hostAt: number;
  textAt: number;
  /** 0 when the program printed no stamp. */
  ownTimeAt: number;
  messageAt: number;
  /** The head without its stamps. A later head of the same writer outdates this one. */
  writer: string;
  /** The message might hold a further envelope or prefix, unless it is known to be one of the routine ones. */
  onlyIfRoutine: boolean;
  /** With this in the rest of a line, there is more to its envelope or prefix than the head. */
  unless: RegExp | null;
}

/** Null unless the line has a head of one of the usual kinds. */
export function shapeOf(text: string): HeadShape | null {
  const match = HEAD.exec(text);
  if (!match) return null;
  const [head, journal = '', date = '', process = '', name = '', tags, gpu, routerWords, bareWords] = match;
  const textAt = journal.length + name.length;
  const unstamped = Boolean(gpu ?? bareWords);
  return {
    prefix: routerWords ? 'router' : bareWords ? 'none' : 'server',
    length: head.length,
    envelopeTimeAt: date.length,
    hostAt: journal.length - process.length,
    textAt,
    ownTimeAt: unstamped ? 0 : textAt + (routerWords ? 'YYYY-MM-DD ' : '[YYYY-MM-DD ').length,
    messageAt: head.length - (routerWords ?? bareWords ?? '').length,
    writer: copyString(process + name + (tags ?? gpu ?? routerWords ?? bareWords)),
    onlyIfRoutine: unstamped && !bareWords?.startsWith('['),
    unless: bareWords?.startsWith('[') ? TIME_OR_REPEATS : name.startsWith('(') ? RAY_REPEATS : null,
  };
}
