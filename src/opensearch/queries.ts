// Literal text as queries, however the message field is mapped.
import type { Searchable } from './layout.js';

export type Query = Record<string, unknown>;

export const anyOf = (should: readonly Query[]): Query =>
  should.length === 0 ? { match_none: {} } : { bool: { should, minimum_should_match: 1 } };
export const allOf = (...filter: Query[]): Query => ({ bool: { filter } });
export const not = (query: Query): Query => ({ bool: { must_not: query } });

/** From `from`, up to but without `to`. */
export function between(field: string, from: number, to: number): Query {
  return { range: { [field]: { gte: from, lt: to, format: 'epoch_millis' } } };
}

/** The cluster refuses a pattern of more than 1,000 characters. */
const LONGEST_PATTERN = 950;
/** It also refuses a query of more than 1,024 clauses. A phrase takes up to four, and the writers need room. */
const PHRASES_PER_QUERY = 150;
/** Some of a phrase is enough to find it by. */
const LONGEST_PHRASE = 200;
/** The standard analyser always splits between two of these. It may split inside one too. */
const WORD = /[\p{L}\p{N}_]+(?:[.:',;][\p{L}\p{N}_]+)*/gu;

const escaped = (text: string): string => text.replace(/[^\w\s\P{ASCII}]/gu, '\\$&');

/** One pattern goes through a field's terms once, however many texts are in it. */
function containing(field: string, texts: readonly string[], after = '.*'): Query[] {
  const unions: string[] = [];
  for (const text of new Set(texts.map(escaped))) {
    const open = unions.pop();
    if (open === undefined) unions.push(text);
    else unions.push(...(open.length + text.length < LONGEST_PATTERN ? [`${open}|${text}`] : [open, text]));
  }
  return unions.map((union) => ({
    regexp: { [field]: { value: `.*(${union})${after}`, case_insensitive: true, max_determinized_states: 1e6 } },
  }));
}

function longestRun(word: string): string | undefined {
  return word.match(/\w+/g)?.sort((a, b) => b.length - a.length)[0];
}

/**
 * What analysed text must have if the phrase is in it. A phrase may begin or end inside a word, as "OutOfMemory" does
 * in "torch.OutOfMemoryError", so only its inner words are asked for as they are. The cheapest clause comes first.
 */
function partsOf(field: string, phrase: string): { inner: Query[]; outer?: string } {
  const words = [...phrase.matchAll(WORD)];
  // A mark at the very edge may join the word beside it to one that is not in the phrase.
  const first = words[0] && /^[.:',;]?$/.test(phrase.slice(0, words[0].index)) ? words.shift() : undefined;
  const ending = words.at(-1);
  const last = ending && /^[.:',;]?$/.test(phrase.slice(ending.index + ending[0].length)) ? words.pop() : undefined;
  const opening = last && /^\w+/.exec(last[0])?.[0];
  const query = words.map(([word]) => word).join(' ');
  const inner = [
    ...(query ? [{ match_phrase: { [field]: { query, zero_terms_query: 'all' } } }] : []),
    ...(opening ? [{ prefix: { [field]: { value: opening.toLowerCase() } } }] : []),
  ];
  // Looking inside words means going through all the terms, and three words in a row are rare enough without it.
  return { inner, outer: first && words.length < 3 ? longestRun(first[0]) : undefined };
}

function inAnalysedText(field: string, phrases: readonly string[]): Query[] {
  const parts = phrases.map((phrase) => partsOf(field, phrase));
  return [
    // An analyser that stems has changed the words at the edges, and only this finds them then.
    ...phrases.map((phrase) => ({ match_phrase: { [field]: phrase } })),
    ...parts.flatMap(({ inner, outer }) =>
      inner.length > 0 ? [allOf(...inner, ...containing(field, outer ? [outer] : []))] : [],
    ),
    ...containing(
      field,
      parts.flatMap(({ inner, outer }) => (inner.length === 0 && outer ? outer : [])),
    ),
  ];
}

export class TextQueries {
  constructor(private readonly fields: readonly Searchable[]) {}

  /** Lines with one of these, each of which is whole words. A number at the end is not the start of a longer one. */
  words(...phrases: string[]): Query {
    return anyOf(
      this.fields.flatMap(({ field, analysed }) =>
        analysed
          ? phrases.map((phrase) => ({ match_phrase: { [field]: phrase } }))
          : containing(field, phrases, '([^0-9].*)?'),
      ),
    );
  }

  /** Queries that together find every line with one of these anywhere in it, and a few lines more. */
  phrases(phrases: readonly string[]): Query[] {
    const all = [...new Set(phrases.map((phrase) => phrase.slice(0, LONGEST_PHRASE)))];
    return this.fields.flatMap(({ field, analysed }) =>
      Array.from({ length: Math.ceil(all.length / PHRASES_PER_QUERY) }, (_, index) => {
        const some = all.slice(index * PHRASES_PER_QUERY, (index + 1) * PHRASES_PER_QUERY);
        return anyOf(analysed ? inAnalysedText(field, some) : containing(field, some));
      }),
    );
  }

  /** A keyword field leaves out every line that is longer than its `ignore_above`, so no search finds those. */
  unindexed(): Query {
    const { fields } = this;
    if (fields.every(({ analysed }) => analysed)) return anyOf([]);
    return not(anyOf(fields.map(({ field }) => ({ exists: { field } }))));
  }
}
