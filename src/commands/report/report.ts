import type { Analysis } from '../../model/analysis.js';
import { analysisSchema } from '../../model/schema.js';
import { UsageError } from '../../util/errors.js';
import { groupBy } from '../../util/group-by.js';
import { withoutSecrets } from '../../privacy/safe-text.js';
import { plural } from '../../text/wording.js';
import { pageAssets } from './assets.js';
import { reportCommand } from './command-line.js';
import type { Material, NumberedIncident } from './document/document.js';
import { renderHtml } from './html/index.js';
import { renderMarkdown } from './markdown/index.js';
import { logSources } from '../../print/phrases.js';
import { parseNotes } from './document/notes.js';
import { numberIncidents } from './document/numbering.js';
import { redactAll } from './document/redaction.js';

export type ReportFormat = 'md' | 'html';

export interface ReportOptions {
  /** Markdown by default. */
  format?: ReportFormat;
  /** Replaces hosts, addresses, user names in paths, the inputs' folders and request ids with stable stand-ins. */
  redact?: boolean;
  /** Reports on one incident only. They are numbered from 1, in order of time. */
  incident?: number;
  /** The text of a notes file. */
  notes?: string;
  /** The words of the command that reproduces the report. By default it is made from the sources' names. */
  command?: readonly string[];
  /** Hears of what did not stop the report but may not be what was meant, such as an unknown key in the notes. */
  onWarning?: (message: string) => void;
}

const MOST_FEATURED = 10;
const LARGEST_PAGE = 2_000_000;

function incidentNumbered(number: number, incidents: readonly NumberedIncident[], remedy: string): NumberedIncident {
  const found = incidents.find((incident) => incident.number === number);
  if (found) return found;
  const choice = incidents.length > 1 ? `Give a number from 1 to ${incidents.length}, or leave` : 'Leave';
  throw new UsageError(
    `There is no incident ${number}: the log has ${plural(incidents.length, 'incident')}. ${choice} out ${remedy}.`,
  );
}

/** The fourth OOM of one worker says less than the first fault of another. */
function oneOfEachKindFirst(incidents: readonly NumberedIncident[]): NumberedIncident[] {
  const kinds = groupBy(incidents, ({ rootCause: { title, worker } }) => `${title}\n${worker}`);
  return [...new Set([...[...kinds.values()].flatMap((alike) => alike.slice(0, 1)), ...incidents])];
}

/** A postmortem, or a health report when there was no incident. A wrong option throws a `UsageError`. */
export function renderReport(saved: Analysis, options: ReportOptions = {}): string {
  // The schema fills in the keys that an analysis saved by an earlier release lacks.
  const original = Object.hasOwn(saved, 'fleet') ? saved : analysisSchema.parse(saved);
  const { format = 'md', incident, redact } = options;
  if (!['md', 'html'].includes(format)) throw new UsageError(`Unknown report format "${format}". Use md or html.`);
  const sources = logSources(original).map(({ name }) => name);
  const prometheus = original.sources.find(({ name }) => !sources.includes(name))?.name;
  const given = {
    analysis: original,
    notes: parseNotes(options.notes ?? '', original, options.onWarning),
    command: (options.command ?? reportCommand(sources, { format, incident, redact, prometheus })).map(withoutSecrets),
  };
  const { analysis, notes, command } = redact ? redactAll(given) : given;

  const worstFirst = numberIncidents(analysis);
  for (const { incident: number } of notes.conclusions)
    if (number !== null) incidentNumbered(number, worstFirst, 'the number after "conclusion" in the notes');
  const candidates =
    incident === undefined ? oneOfEachKindFirst(worstFirst) : [incidentNumbered(incident, worstFirst, '--incident')];
  const inTime = (incidents: readonly NumberedIncident[]): NumberedIncident[] =>
    incidents.toSorted((a, b) => a.number - b.number);
  const featuring = (most: number): Material => ({
    analysis,
    notes,
    command,
    incidents: inTime(worstFirst),
    featured: inTime(candidates.slice(0, most)),
    picked: incident !== undefined,
  });
  if (format === 'md') return renderMarkdown(featuring(MOST_FEATURED));

  // Every list is bounded, but ten long chains of long lines can still be too much together.
  const assets = pageAssets();
  for (let most = MOST_FEATURED; ; most = Math.floor(most / 2)) {
    const page = renderHtml(featuring(most), assets);
    if (most === 1 || Buffer.byteLength(page) < LARGEST_PAGE) return page;
  }
}
