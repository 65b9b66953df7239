import { dateTime, shortTime, zoneName } from '../../../print/phrases.js';
import type { Analysis, Evidence, Incident, Step } from '../../../model/analysis.js';
import { capitalised, formatNumber, plural } from '../../../text/wording.js';
import { cite, paragraph, type Block, type LabelledStep, type Span, type Tone } from './document.js';

export const BLANK_TEXT = 'to be filled in';

export const ROLE_NAMES: Record<Step['role'], string> = {
  trigger: 'Trigger',
  contributing: 'Contributing factor',
  cause: 'Root cause',
  effect: 'Effect',
  symptom: 'Symptom',
};

export const STATES: Record<Incident['state'], { text: string; tone: Tone }> = {
  ongoing: { text: 'Ongoing', tone: 'bad' },
  recovered: { text: 'Recovered', tone: 'good' },
  unknown: { text: 'State unknown', tone: 'warn' },
};

export const STILL_BROKEN = { text: 'Still broken', tone: 'bad' } as const;

/** Splits prose so that the odd parts are flags with any number after them and any sgltriage command before, which a line break or a smart dash would spoil. */
export function splitAtFlags(text: string): string[] {
  return text.split(
    /((?:\bsgltriage (?:[a-z]+ )?)?(?<![\w-])--[a-z][\w-]*(?: (?:N|nginx|json|\d+(?:\.\d+)?[a-zA-Z]?)(?=[ ,;)]|\.?$|\. ))?)/,
  );
}

export function fullStop(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text.replace(/:$/, '')}.`;
}

/** A sentence with the line behind it, or the admission that it has none. */
export function claim(text: string, evidence: Evidence | undefined): Span[] {
  return [`${text.replace(/(?<!\.)[.:]$/, '')} (`, evidence ? cite(evidence) : 'inferred', ').'];
}

export function stepClaim({ statement, basis, evidence }: LabelledStep): Span[] {
  return claim(capitalised(statement), basis === 'observed' ? evidence[0] : undefined);
}

export function timeCell(time: string | null, { clock }: Analysis): string {
  return time ? shortTime(time, clock) : '';
}

/** ` at 20:07:44 UTC`, or nothing without a clock. */
export function atTime(time: string | null, { clock }: Analysis): string {
  return time ? ` at ${shortTime(time, clock)} ${zoneName(clock)}` : '';
}

/** The year is left out where no line gives it. */
export function dayOf(time: string, { clock }: Analysis): string {
  return dateTime(time, clock).slice(clock.yearKnown ? 0 : 5, 10);
}

export function percent(share: number): string {
  if (share > 0 && share < 0.01) return 'under 1%';
  return share > 0.99 && share < 1 ? 'over 99%' : `${formatNumber(share * 100)}%`;
}

/** Owns up to a list that was cut short. */
export function leftOut(total: number, shown: number, noun: string): Block[] {
  return total > shown
    ? [
        paragraph(
          `Not shown: ${plural(total - shown, `more ${noun}`)}. They are in the output of sgltriage --format json.`,
        ),
      ]
    : [];
}
