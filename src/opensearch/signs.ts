// The lines that the rules would look at, wherever they are.
import { isOurs, STEP, stepOf, withStatus, type Census, type CountedInterval, type CountedWriter } from './census.js';
import type { StoreDocument, Documents } from './documents.js';
import { allOf, anyOf, between, not, type Query, type TextQueries } from './queries.js';

/**
 * `trouble` needs all that was written around it. `start` needs what its own writer wrote. `failure` is how one request
 * ended, which is trouble in a rush. `remark` can be judged by itself. `mention` only has a word for an error.
 */
export type Weight = 'trouble' | 'start' | 'failure' | 'remark' | 'mention';

/** What to search for, which only the rules know. */
export interface Wanted {
  phrases: readonly string[];
  /** Any program prints these, so they are looked for only in SGLang's lines. */
  commonPhrases: readonly string[];
  /** The user's own, which may be in a routine line too. */
  ownPhrases: readonly string[];
  /** Null for a line that was found in vain. */
  weigh(line: string): Weight | null;
  /** The shortest wait in a queue that may matter. */
  waitSeconds: number;
  /** Why no search can do, when none can. */
  needsAll?: string;
}

export interface Sign {
  writer: CountedWriter;
  step: number;
  weight: Weight | null;
  /** Missing for a step of a storm, whose lines were not looked at. */
  document?: StoreDocument;
}

const FAILING_STATUSES = [...Array.from({ length: 32 }, (_, n) => 400 + n), 499, 500, 501, 502, 503, 504, 507];
const PAGE = 1000;
/** So many failure lines in one step are trouble, however many requests they are about. */
const STORM = 100;
/** A storm is looked at again after this many steps. Its lines are fetched later, with their stretch. */
const STORM_STEPS = 4;
/** They are held in memory. */
const MOST_SIGNS = 200_000;

/** Null when there are too many to be signs of anything. */
export async function findSigns(
  documents: Documents,
  text: TextQueries,
  { writers }: Census,
  slices: readonly CountedInterval[],
  wanted: Wanted,
): Promise<Sign[] | null> {
  const { layout } = documents;
  const ours = documents.writtenBy([...writers.values()].filter(isOurs));
  const routine = anyOf([
    text.words('Prefill batch', 'Decode batch', 'started processing request'),
    withStatus(text, [200]),
  ]);
  const queries = [
    ...text.phrases(wanted.phrases).map((query) => allOf(query, not(routine))),
    ...text.phrases(wanted.commonPhrases).map((query) => allOf(ours, query, not(routine))),
    ...text.phrases(wanted.ownPhrases),
    allOf(ours, withStatus(text, FAILING_STATUSES)),
    text.unindexed(),
  ];
  const signs = new Map<string, Sign>();

  async function search(slice: CountedInterval, query: Query): Promise<void> {
    let storms: Query[] = [];
    for await (const page of documents.pages(() => documents.within(slice, query, not(anyOf(storms))), PAGE)) {
      const step = stepOf(page.at(-1)?.time ?? 0);
      const inLastStep = new Map<CountedWriter, number>();
      for (const document of page) {
        const writer = writers.get(document.writer);
        if (!writer) continue;
        const weight = wanted.weigh(layout.read(document.source, 'message') ?? '');
        signs.set(document.key, { writer, step: stepOf(document.time), weight, document });
        if (stepOf(document.time) === step && (weight === 'trouble' || weight === 'failure'))
          inLastStep.set(writer, (inLastStep.get(writer) ?? 0) + 1);
      }
      if (signs.size > MOST_SIGNS) return;
      const stormy = [...inLastStep].flatMap(([writer, count]) => (count >= STORM ? writer : []));
      storms = [allOf(documents.writtenBy(stormy), between(layout.time, step * STEP, (step + STORM_STEPS) * STEP))];
      for (const writer of stormy)
        for (let ahead = 0; ahead < STORM_STEPS; ahead++)
          signs.set(`${signs.size}`, { writer, step: step + ahead, weight: 'trouble' });
    }
  }

  for (const slice of slices) for (const query of queries) if (signs.size <= MOST_SIGNS) await search(slice, query);
  return signs.size > MOST_SIGNS ? null : [...signs.values()].sort((a, b) => a.step - b.step);
}
