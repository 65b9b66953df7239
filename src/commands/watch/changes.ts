import { withoutDetails } from '../../print/json.js';
import { dateTime, zoneName } from '../../print/phrases.js';
import type { Analysis } from '../../model/analysis.js';
import { printable } from '../../privacy/safe-text.js';
import type { WatchEvent } from './status.js';

export const CHANGE_LABELS: Record<WatchEvent['event'], string> = {
  'warning-opened': 'WARNING',
  'warning-cleared': 'CLEARED',
  'incident-opened': 'INCIDENT',
  'incident-revised': 'REVISED',
  'incident-recovered': 'RECOVERED',
  'incident-relapsed': 'RELAPSED',
  'incident-withdrawn': 'WITHDRAWN',
};

/** An incident's summary names its worker already. */
export function describeChange({
  incident,
  worker,
  summary,
}: Pick<WatchEvent, 'incident' | 'worker' | 'summary'>): string {
  return printable(incident === undefined ? `${worker}: ${summary}` : summary);
}

/** One line, however long, so that grep and the journal keep it whole. */
export function changeLine(change: WatchEvent, clock: Analysis['clock']): string {
  const { event, time, id, previousId, evidence, action, team } = change;
  const parts = [
    time ? `${dateTime(time, clock)} ${zoneName(clock)}` : '',
    CHANGE_LABELS[event].padEnd(9),
    previousId ? `[${id}, was ${previousId}]` : `[${id}]`,
    change.replayed ? '(replayed)' : '',
    describeChange(change),
    evidence ? `(${evidence.source === '-' ? 'line ' : `${evidence.source}:`}${evidence.line})` : '',
    ...(event === 'incident-relapsed'
      ? []
      : [
          action && `DO: ${action}`,
          team?.advice && `YOUR TEAM: ${team.advice}`,
          team?.runbook && `RUNBOOK: ${team.runbook}`,
        ]),
  ];
  return `${printable(parts.filter(Boolean).join(' '))}\n`;
}

export function endingSummary(stopped: boolean): string {
  return stopped ? 'Stopped.' : 'The input has ended, so nothing is being watched any more.';
}

/** The last JSON line. It has the keys of a change, and the diagnosis that the batch command would print. */
export function endingJson(diagnosis: Analysis, stopped: boolean): string {
  const event = stopped ? 'stopped' : 'input-ended';
  const summary = endingSummary(stopped);
  return `${JSON.stringify({ event, id: null, state: 'ended', time: diagnosis.clock.end, worker: null, summary, diagnosis }, withoutDetails)}\n`;
}
