import path from 'node:path';
import { STATUS_FORMAT } from '../kubernetes/status/statement.js';
import { fileOrigin } from '../sources/rotation.js';
import type { Note, SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { LogState } from '../model/observed.js';
import { groupBy } from '../util/group-by.js';
import { copyLine } from '../privacy/copy.js';
import { safeText } from '../privacy/safe-text.js';
import { clip } from '../text/wording.js';

/** A quiet kernel prints nothing, so only the name says what such a file is. */
const KERNEL_LOG = /kern|dmesg/i;

function isTelling({ prefix, rank, text }: Entry, event: Event): boolean {
  if (prefix === 'server' && rank !== '') return true;
  if (event.kind === 'unit') return /sgl/i.test(text);
  if (event.kind === 'response') return event.inference || prefix !== 'none';
  if (event.kind === 'noise') return event.ours === true;
  // The script that collects the logs can end in a traceback too.
  return event.kind !== 'other' && event.kind !== 'exception';
}

/** Finds the logs that hold nothing of SGLang's. Each may stand for a server whose log was not collected. */
export class SilentSources {
  /** The inputs as they were given. In a folder, only a file that calls itself a log must be one. */
  readonly named = new Set<string>();
  /** The first line of each source, until one shows that it is SGLang's. Then null. */
  private readonly firstLines = new Map<string, string | null>();
  private lastTelling = '';

  observe(entry: Entry, event: Event): void {
    const { source } = entry;
    if (source === this.lastTelling) return;
    const first = this.firstLines.get(source);
    if (first === null || isTelling(entry, event)) this.firstLines.set((this.lastTelling = source), null);
    else if (first === undefined) this.firstLines.set(source, event.kind === 'other' ? copyLine(entry).text : '');
  }

  notes(sources: readonly SourceSummary[], { workers, matches }: LogState, others: readonly Note[]): Note[] {
    // With no server anywhere, that is said once for all.
    if (workers.length === 0) return [];
    const overlaps = others.some(({ id }) => id === 'overlapping-input');
    const cited = new Set(matches.map(({ first }) => first.source));
    const gives = ({ name, lines, formats, error }: SourceSummary): boolean =>
      // These have nothing to report, or have been reported.
      error !== null ||
      formats.includes(STATUS_FORMAT) ||
      formats.includes('binary') ||
      cited.has(name) ||
      this.firstLines.get(name) === null ||
      (!this.firstLines.has(name) && (KERNEL_LOG.test(path.basename(name)) || (overlaps && lines > 0)));
    const isMeant = ({ name }: SourceSummary): boolean => this.named.has(name) || fileOrigin(name).key.endsWith('.log');
    // A log that has just been rotated is empty, and its lines are in its older files.
    return [...groupBy(sources, ({ name }) => fileOrigin(name).key).values()].flatMap((files) => {
      const [file] = files;
      if (!file || !files.some(isMeant) || files.some(gives)) return [];
      const first = this.firstLines.get(file.name);
      const begins = first ? `. It begins "${clip(safeText(first), 100)}"` : '';
      const what = first === undefined ? 'is empty' : `holds no SGLang line${begins}`;
      return {
        id: 'input',
        text: `${file.name} ${what}. Check the step that collects it, or leave it out.`,
        unread: true,
      };
    });
  }
}
