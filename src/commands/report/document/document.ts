// A report is composed once as this plain document, so that Markdown and HTML cannot say different things.
import type { Analysis, Evidence, Incident, Step } from '../../../model/analysis.js';

/** A bare string is never markup: each format escapes it. */
export type Span =
  | string
  | { kind: 'code' | 'strong'; text: string }
  | { kind: 'state'; text: string; tone: Tone }
  /** Markdown knows a section only by its title, so there only a link to an id made from the title works. */
  | { kind: 'link'; text: string; section: string; isTitle?: boolean }
  | { kind: 'citation'; evidence: Evidence }
  | { kind: 'blank' };
export type Text = Span | readonly Span[];
export type Tone = 'good' | 'warn' | 'bad';

export interface Section {
  kind: 'section';
  title: string;
  id?: string;
  blocks: readonly Block[];
}

export interface Paragraph {
  kind: 'paragraph';
  text: Text;
  /** The one paragraph to read, for a reader who reads only one. */
  lead?: boolean;
}

export type Block =
  | Section
  | Paragraph
  | { kind: 'list'; items: readonly Text[] }
  | { kind: 'facts' | 'opinions'; items: readonly (readonly [label: string, value: Text])[] }
  | { kind: 'table'; head: readonly string[]; rows: readonly (readonly Text[])[] }
  | { kind: 'command'; text: string }
  | { kind: 'excerpts'; lines: readonly Evidence[] }
  | { kind: 'chain'; incident: NumberedIncident }
  | { kind: 'ranks'; workers: Incident['impact']['workers'] }
  | { kind: 'charts' };

export interface LabelledStep extends Step {
  /** Ties a step in the diagram to its line on the charts. */
  label: string;
  /** The summary without its count of ranks, which belongs in the appendix. */
  statement: string;
}

export interface NumberedIncident extends Incident {
  /** Its place in time among all the log's incidents, from 1. */
  number: number;
  /** What the analysis's `fleet` calls it. It differs from `number` in one saved by an earlier release. */
  savedNumber: number;
  chain: LabelledStep[];
}

export interface ResponderNote {
  /** Null when the log has no clock to place it on. */
  time: string | null;
  /** The time as it was written. */
  stamp: string;
  text: string;
}

export interface ResponderNotes {
  timed: ResponderNote[];
  untimed: string[];
  conclusions: { incident: number | null; text: string }[];
  title?: string;
  owner?: string;
  severity?: string;
  lessons: string[];
  actions: string[];
}

/** All that a report is made from. */
export interface Material {
  analysis: Analysis;
  /** Every incident, in order of time. */
  incidents: readonly NumberedIncident[];
  /** Those that get a part of their own. */
  featured: readonly NumberedIncident[];
  /** One incident was asked for by its number. */
  picked: boolean;
  /** Markdown folds nothing, so there each of several incidents is told once, in its timeline. */
  brief?: boolean;
  notes: ResponderNotes;
  /** The words of the command that reproduces the report. */
  command: readonly string[];
}

export interface Report {
  kind: string;
  title: string;
  status: { text: string; tone: Tone };
  subtitle: string;
  sections: readonly Section[];
}

export const BLANK: Span = { kind: 'blank' };
export const code = (text: string): Span => ({ kind: 'code', text });
export const strong = (text: string): Span => ({ kind: 'strong', text });
export const cite = (evidence: Evidence): Span => ({ kind: 'citation', evidence });
export const spansOf = (text: Text): readonly Span[] => [text].flat();
export const paragraph = (...texts: Text[]): Paragraph => ({ kind: 'paragraph', text: texts.flat() });

export function section(title: string, ...blocks: (Block | readonly Block[])[]): Section {
  return { kind: 'section', title, blocks: blocks.flat() };
}

/** A section that is left out when it has nothing to say. */
export function optionalSection(title: string, ...blocks: (Block | readonly Block[])[]): Section[] {
  return blocks.flat().length > 0 ? [section(title, ...blocks)] : [];
}

export function list(items: readonly Text[]): Block[] {
  return items.length > 0 ? [{ kind: 'list', items }] : [];
}

/** Columns that are empty in every row are dropped, such as the times of a log without a clock. */
export function table(head: readonly string[], rows: readonly (readonly Text[])[]): Block[] {
  const isUsed = (_: unknown, column: number): boolean => rows.some((row) => row[column] !== '');
  return rows.length > 0
    ? [{ kind: 'table', head: head.filter(isUsed), rows: rows.map((row) => row.filter(isUsed)) }]
    : [];
}
