import { detach, type Entry } from '../model/entry.js';

export const TIME_LENGTH = 'HH:MM:SS'.length;
const TIME = String.raw`\d\d:\d\d:\d\d`;
/** journalctl's `short` and `short-iso`. Captures the date and the process. */
const JOURNAL = String.raw`([A-Z][a-z]{2} \d\d |\d{4}-\d\d-\d\dT)${TIME}(?:[+-][\d:]{4,5})? ([\w.-]{1,255} [\w.@-]{1,255}\[\d{1,10}\]: )`;
/** The prefixes of Compose, kubectl and Ray. */
const NAME = String.raw`[a-zA-Z][\w.-]{0,127} {1,64}\| |\[pod\/[\w./-]{3,507}\] |\([\w., =:-]{5,300}\) `;
const OWN_STAMP = String.raw`\d{4}-\d\d-\d\d ${TIME}`;
/** The server's prefix or its 2024 form. Where there is none, or only the router's, the first words belong to the head. */
const PREFIX = String.raw`\[${OWN_STAMP}((?: \w{1,30}){0,8})\] |(\[gpu=\d{1,4}\] )|${OWN_STAMP} {1,2}(INFO http_request\{)|(INFO: {5})`;
const HEAD = new RegExp(`^(${JOURNAL})?(${NAME})?(?:${PREFIX})`);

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
  /** With this in a line, its envelope does more than take off the head. */
  unless: string | null;
}

/** Null unless the line has a head of one of the usual kinds. */
export function shapeOf(text: string): HeadShape | null {
  const match = HEAD.exec(text);
  if (!match) return null;
  const [head, journal = '', date = '', process = '', name = '', tags, gpu, routerWords, uvicornWords] = match;
  const textAt = journal.length + name.length;
  return {
    prefix: routerWords ? 'router' : uvicornWords ? 'none' : 'server',
    length: head.length,
    envelopeTimeAt: date.length,
    hostAt: journal.length - process.length,
    textAt,
    ownTimeAt: gpu || uvicornWords ? 0 : textAt + (routerWords ? 'YYYY-MM-DD ' : '[YYYY-MM-DD ').length,
    messageAt: head.length - (routerWords ?? uvicornWords ?? '').length,
    writer: detach(process + name + (tags ?? gpu ?? routerWords ?? uvicornWords)),
    unless: name.startsWith('(') ? ' [repeated ' : null,
  };
}
