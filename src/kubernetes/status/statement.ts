import { POD_FACTS, type PodFact } from '../../model/pod.js';
import { copyString } from '../../privacy/copy.js';
import { safeText } from '../../privacy/safe-text.js';

/** A line of a status, with what it means. */
export interface StatusLine {
  fact: PodFact;
  line: number;
  text: string;
  /** In milliseconds since 1970. Tables give no dates. */
  time: number | null;
  /** How long before the status was taken, in milliseconds, where that is known. It only puts undated lines in order. */
  age: number;
}

export type Cited = Pick<StatusLine, 'line' | 'text'>;
export type Said = Pick<PodFact, 'what' | 'pod'> & Partial<PodFact & Pick<StatusLine, 'time' | 'age'>>;

/** Its name among a source's formats. */
export const STATUS_FORMAT = 'pod-status';
const SAVED = 'pod-status ';
const LONGEST_TEXT = 400;

const clean = (text: unknown): string =>
  typeof text === 'string' ? copyString(safeText(text).slice(0, LONGEST_TEXT)) : '';
const numberOrNull = (value: unknown): number | null => (Number.isFinite(value) ? (value as number) : null);

/** All that leaves a status goes through here, and is masked here. */
export function statusLine({ line, text }: Cited, said: Said): StatusLine {
  return {
    line,
    text: clean(text),
    time: numberOrNull(said.time),
    age: numberOrNull(said.age) ?? 0,
    fact: {
      kind: 'pod',
      what: said.what,
      pod: clean(said.pod),
      container: clean(said.container),
      sign: said.sign ?? 'unseen',
      current: said.current === true,
      detail: clean(said.detail),
      memoryLimit: clean(said.memoryLimit),
      restarts: numberOrNull(said.restarts) ?? 0,
      exitCode: numberOrNull(said.exitCode),
      ready: said.ready ?? null,
      since: numberOrNull(said.since),
    },
  };
}

/** Kubernetes prints a time that was never set as the year 1, or as 1970. */
export function timeIn(text: string | undefined): number | null {
  const time = text && /\b20\d\d\b/.test(text) ? Date.parse(text) : NaN;
  return time > 0 ? time : null;
}

/** The form in which a captured case keeps it, since the status itself may hold keys. */
export function savedForm({ fact, text, time, age }: Omit<StatusLine, 'line'>): string {
  return SAVED + JSON.stringify({ text, ...fact, time, age, kind: undefined });
}

export function fromSavedForm({ line, text }: Cited, parse: (json: string) => unknown): StatusLine | null {
  if (!text.startsWith(SAVED)) return null;
  const saved = parse(text.slice(SAVED.length)) as (Said & Cited) | undefined;
  return saved?.pod && POD_FACTS.includes(saved.what) ? statusLine({ line, text: saved.text }, saved) : null;
}
