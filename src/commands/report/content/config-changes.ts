import type { Analysis, WorkerSummary } from '../../../model/analysis.js';
import { safeText } from '../../../privacy/safe-text.js';
import { clip } from '../../../text/wording.js';
import { cite, code, table, type Block, type Span } from '../document/document.js';
import { leftOut, timeCell } from '../document/wording.js';

const MOST_ROWS = 30;

export const CHANGES_SECTION = { title: 'Configuration changes', id: 'configuration-changes' };
export const CHANGE_OF_CONFIGURATION: Span = {
  kind: 'link',
  text: 'a change of configuration',
  section: CHANGES_SECTION.id,
  isTitle: true,
};

export type ConfigChange = WorkerSummary['configChanges'][number] & { worker: string };

/** In order of time. With bounds, only the changes that are known to lie between them. */
export function configChanges(
  { workers }: Analysis,
  between?: readonly [string | null, string | null],
): ConfigChange[] {
  const isInside = ({ time }: ConfigChange): boolean =>
    !between || Boolean(time && between[0] && between[1] && time > between[0] && time <= between[1]);
  return workers
    .flatMap(({ name, configChanges: changes }) => changes.map((change) => ({ ...change, worker: name })))
    .filter(isInside)
    .sort((a, b) => (a.time && b.time ? Date.parse(a.time) - Date.parse(b.time) : 0));
}

function setting(value: ConfigChange['flags'][number]['to']): Span {
  if (value === null) return 'not set';
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return code(clip(safeText(String(value)), 120) || "''");
}

export function configTable(changes: readonly ConfigChange[], analysis: Analysis): Block[] {
  const rows = changes.flatMap(({ time, worker, flags, evidence }) =>
    flags.map(({ flag, from, to }) => [
      timeCell(time, analysis),
      code(worker),
      code(flag),
      setting(from),
      setting(to),
      cite(evidence),
    ]),
  );
  return [
    ...table(['Time', 'Worker', 'Flag', 'Before', 'After', 'Source'], rows.slice(0, MOST_ROWS)),
    ...leftOut(rows.length, MOST_ROWS, 'changed flag'),
  ];
}
