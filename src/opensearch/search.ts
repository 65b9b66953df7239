import { DAY } from '../time/zone.js';
import { batchesIn, Census, isOurs, type CountedInterval } from './census.js';
import type { StoreDocument, Documents, TimeRange } from './documents.js';
import { comparePlaces } from './order.js';
import { anyOf, TextQueries } from './queries.js';
import { LineSelection } from './selection.js';
import { findSigns, type Wanted } from './signs.js';

/** So few lines are fetched sooner than they are searched. */
const FEW_LINES = 5000;
/** Beyond this share, exact totals are worth the rest. */
const MOST_OF_IT = 0.7;
/** Each one multiplies the clauses of a query. */
const MOST_MESSAGE_FIELDS = 3;
/** A keyword field with more unindexed lines than this has lost routine ones, and then the counts mean nothing. */
const MOST_UNINDEXED = 0.02;
/** How long before the window a server's start is looked for. */
const LONGEST_UPTIME = 90 * DAY;
/** One writer is several servers where the index does not tell them apart. */
const STARTS_PER_WRITER = 4;

export interface SearchResult {
  census: Census;
  selection: LineSelection;
  /** Single lines that the rules need, outside the selection and in order. */
  strays: StoreDocument[];
  /** Lines outside the selection that the search brought, and that no rule needs. */
  inVain: number;
}

async function countUnindexed(documents: Documents, text: TextQueries, window: TimeRange): Promise<number> {
  const { aggregations } = await documents.cluster.search<{ unindexed: { doc_count: number } }>({
    size: 0,
    query: documents.within(window),
    aggs: { unindexed: { filter: text.unindexed() } },
  });
  return aggregations?.unindexed.doc_count ?? 0;
}

/** What to fetch, or else all of it: then the text says why, unless that is simply the quicker way. */
export async function search(
  documents: Documents,
  window: TimeRange,
  slices: readonly CountedInterval[],
  wanted: Wanted,
): Promise<SearchResult | string | null> {
  const { searchable } = documents.layout;
  const total = slices.reduce((sum, { lines }) => sum + lines, 0);
  if (total <= FEW_LINES) return null;
  if (wanted.needsAll) return wanted.needsAll;
  if (searchable.length === 0) return 'the message field is not indexed';
  if (searchable.length > MOST_MESSAGE_FIELDS) return 'many fields may be the message (--store-field message=NAME)';
  const text = new TextQueries(searchable);
  if ((await countUnindexed(documents, text, window)) > MOST_UNINDEXED * total)
    return "many are longer than the message field's ignore_above, and no search finds those";

  const census = new Census(documents, slices);
  await census.take(text);
  const writers = [...census.writers.values()];
  if (!writers.some(({ cells }) => [...cells.values()].some(batchesIn))) return 'the search finds no batch line';
  const signs = await findSigns(documents, text, census, slices, wanted);
  if (!signs) return 'too many of them match a rule';
  const selection = new LineSelection(writers, signs, wanted.waitSeconds);
  if (selection.lines > MOST_OF_IT * total) return null;
  const outside = signs.filter(({ writer, step, document }) => document && !selection.has(writer, step));
  // Without the lines before it, a line that merely mentions an error may be part of a caller's text.
  const strays = outside.flatMap(({ weight, document }) => (weight && weight !== 'mention' && document) || []);
  return { census, selection, strays: strays.sort(comparePlaces), inVain: outside.length - strays.length };
}

/** The arguments of each server's last start before the window. They give its role and flags. */
export async function earlierStarts(documents: Documents, window: TimeRange, census: Census): Promise<StoreDocument[]> {
  const text = new TextQueries(documents.layout.searchable);
  const before = { from: Math.max(window.from - LONGEST_UPTIME, 0), to: window.from };
  // That line is longer than any usual `ignore_above`.
  const start = anyOf([text.words('server_args='), text.unindexed()]);
  const starts: StoreDocument[] = [];
  for (const writer of [...census.writers.values()].filter(isOurs))
    starts.push(
      ...(await documents.latest(documents.within(before, documents.writtenBy([writer]), start), STARTS_PER_WRITER)),
    );
  return starts.sort(comparePlaces);
}
