import { LIMITS } from '../../model/limits.js';
import { momentOf, type Entry, type Moment } from '../../model/entry.js';
import type { ErrorTemplate } from '../../model/observed.js';
import { copyString, copyLine } from '../../privacy/copy.js';
import type { Notes } from '../../text/notes.js';
import { safeText } from '../../privacy/safe-text.js';
import { formatNumber } from '../../text/wording.js';
import { isHarnessReport } from './authors.js';
import { carriesOn } from './matcher-set.js';
import type { WorkerState } from '../workers/worker.js';

const OPENING_CHARS = 300;
const MENTIONS_ERROR =
  /rror\b|ERROR|ail(?:ed|ure)\b|FA(?:TAL|ILED)|[Ff]atal|CRITICAL|xception\b|panicked|^\[?[EF]\d{3,4} /;
const ERROR_LEVEL = /\b(?:ERROR|FATAL|CRITICAL)\b|(?:^|\]:?)\[?[EF]\d{3,4} \d\d:|^(?:Fatal|Error)\b|panicked at/;
const ANNOUNCES_TRACEBACK = /Exception in (?:ASGI application|thread )/;
/** A line with no word for an error is listed once each rank has said it this often. */
const REPEATED = 3;
const VARIABLE = /0x[0-9a-f]+|\b[0-9a-f]{8,}\b|\d+(?:[.:-]\d+)*/gi;

export function mentionsError(text: string): boolean {
  return MENTIONS_ERROR.test(text.length > OPENING_CHARS ? text.slice(0, OPENING_CHARS) : text);
}

/** Lines that no rule knows, folded by their wording with the numbers taken out. */
export class Templates {
  private readonly byKey = new Map<string, ErrorTemplate>();

  constructor(private readonly notes: Notes) {}

  list(): ErrorTemplate[] {
    return [...this.byKey.values()].filter(
      ({ wordless, count, ranks }) => !wordless || count >= REPEATED * Math.max(ranks.size, 1),
    );
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const [key, { last }] of this.byKey) if (!isRecent(last)) this.byKey.delete(key);
  }

  add(text: string, entry: Entry, worker: WorkerState, atErrorLevel: boolean): void {
    const opening = text.slice(0, OPENING_CHARS);
    if (carriesOn(opening) || ANNOUNCES_TRACEBACK.test(opening) || isHarnessReport(opening)) return;
    const key = `${worker.origin.key} ${worker.role} ${worker.runs.length}\n${opening.replace(VARIABLE, 'N')}`;
    const template = this.byKey.get(key) ?? this.open(key, opening, entry, worker, atErrorLevel);
    if (!template) return;
    template.count++;
    template.last = momentOf(entry);
    if (entry.rank && template.ranks.size < LIMITS.ranksPerWorker) template.ranks.add(entry.rank);
  }

  private open(
    key: string,
    opening: string,
    entry: Entry,
    worker: WorkerState,
    atErrorLevel: boolean,
  ): ErrorTemplate | null {
    const safe = safeText(opening);
    const wordless = !mentionsError(safe) && !atErrorLevel;
    // Half of the room is kept for errors.
    if (wordless && (entry.prefix !== 'server' || this.byKey.size >= LIMITS.templates / 2)) return null;
    if (this.byKey.size >= LIMITS.templates) {
      const limit = formatNumber(LIMITS.templates);
      this.notes.add(
        'template-limit',
        () => `More than the limit of ${limit} kinds of unknown error: later kinds are not listed.`,
      );
      return null;
    }
    const template: ErrorTemplate = {
      template: copyString(safe),
      wordless,
      worker,
      run: worker.run,
      first: copyLine(entry),
      last: momentOf(entry),
      ranks: new Set(),
      severe: atErrorLevel || ERROR_LEVEL.test(safe),
      count: 0,
    };
    this.byKey.set(copyString(key), template);
    return template;
  }
}
