import path from 'node:path';
import { cannotTell, type Result } from '../../analysis/gate/report.js';
import { STATUS_FORMAT } from '../../input/kubernetes/statement.js';
import { fileOrigin } from '../../input/sources/rotation.js';
import type { Analysis, SourceSummary } from '../../model/analysis.js';
import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { groupBy } from '../../text/group-by.js';
import { safeText } from '../../text/safe-text.js';
import { clip, plural } from '../../text/wording.js';

const BATCH_LINE = /(?:Prefill|Decode) batch.{1,40}#(?:new-seq|running-req): \d/;
/** A quiet kernel prints nothing, so only the name says what such a file is. */
const KERNEL_LOG = /kern|dmesg/i;

interface Seen {
  /** It has a line of SGLang's, or one about its processes. */
  telling: boolean;
  first: Entry;
  unreadBatches: number;
  firstUnread: number;
}

function isTelling({ prefix, rank, text }: Entry, event: Event): boolean {
  if (prefix === 'server' && rank !== '') return true;
  if (event.kind === 'unit') return /sgl/i.test(text);
  if (event.kind === 'response') return event.inference || prefix !== 'none';
  if (event.kind === 'noise') return event.ours === true;
  // The script that collects the logs can end in a traceback too.
  return event.kind !== 'other' && event.kind !== 'exception';
}

function citedSources({ incidents, warnings }: Analysis): Set<string> {
  const findings = [...incidents.flatMap(({ chain }) => chain), ...warnings];
  return new Set(findings.flatMap(({ evidence }) => evidence.map(({ source }) => source)));
}

/** Finds the inputs that gave the gate nothing, though it was told to judge them. */
export class InputSurvey {
  private readonly seen = new Map<string, Seen>();
  private current: Seen | undefined;

  /** `wholeText` is the line before it was masked: a wrapping that we don't know can look like a prompt. */
  observe(entry: Entry, event: Event, wholeText: string): void {
    if (this.current?.first.source !== entry.source) {
      this.current = this.seen.get(entry.source) ?? { telling: false, first: entry, unreadBatches: 0, firstUnread: 0 };
      this.seen.set(entry.source, this.current);
    }
    const { current } = this;
    current.telling ||= isTelling(entry, event);
    if (event.kind !== 'other' || entry.prefix !== 'none' || !BATCH_LINE.test(wholeText)) return;
    current.unreadBatches++;
    current.firstUnread ||= entry.line;
  }

  /** `named` are the inputs as they were given. In a folder, only a file that calls itself a log must be one. */
  gaps(analysis: Analysis, named: readonly string[]): Result[] {
    const cited = citedSources(analysis);
    const overlaps = analysis.notes.some(({ id }) => id === 'overlapping-input');
    const gives = ({ name, lines, formats }: SourceSummary): boolean => {
      // A status with nothing to report is as good as any.
      if (formats.includes(STATUS_FORMAT)) return true;
      const seen = this.seen.get(name);
      if (seen) return seen.telling || seen.unreadBatches > 0 || cited.has(name);
      return KERNEL_LOG.test(path.basename(name)) || (overlaps && lines > 0);
    };
    const isMeant = ({ name }: SourceSummary): boolean => named.includes(name) || fileOrigin(name).key.endsWith('.log');
    // A log that has just been rotated is empty, and its lines are in its older files.
    const silent = [...groupBy(analysis.sources, ({ name }) => fileOrigin(name).key).values()]
      .filter((files) => files.some(isMeant) && !files.some(gives))
      .map(([file]) => this.holdsNothing(file as SourceSummary));
    const unread = [...this.seen].flatMap(([name, { unreadBatches, firstUnread }]) => {
      const message = `${name} has ${plural(unreadBatches, 'batch line')} in a wrapping that was not understood, from line ${firstUnread}. Pass the log as SGLang printed it.`;
      return unreadBatches > 0 ? cannotTell('wrapping', message) : [];
    });
    // With no server anywhere, that is said once for all.
    return [...unread, ...(analysis.workers.length > 0 ? silent : [])];
  }

  private holdsNothing({ name }: SourceSummary): Result {
    const first = this.seen.get(name)?.first.text.slice(0, 400);
    const what = first === undefined ? 'is empty' : `holds no SGLang line. It begins "${clip(safeText(first), 100)}"`;
    return cannotTell('input', `${name} ${what}. Check the step that collects it, or leave it out.`);
  }
}
