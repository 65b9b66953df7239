import type { Action, Analysis, Incident, PlanRow } from '../../../model/analysis.js';
import { formatNumber, listed, plural } from '../../../text/wording.js';
import {
  BLANK,
  optionalSection,
  paragraph,
  strong,
  table,
  type Block,
  type Section,
  type Text,
} from '../document/document.js';
import { atTime, claim } from '../document/wording.js';
import { configChanges, type ConfigChange } from './config-changes.js';

type Flag = ConfigChange['flags'][number];

/** An action that restarts has no setting to look for. */
const RESTART = /^(?:Restart |Start \S+ again\b)/;

function isSetTo(wanted: string | null, { to }: Flag): boolean {
  // SGLang prints a flag that was not given as None, False or 0.
  if (wanted === null) return !to;
  return wanted === '' ? to === true : wanted === String(to) || Number(wanted) === to;
}

/** What the log shows was done about an action after the first failure, or null for nothing. */
export function progressOf(
  action: Action,
  incident: Incident,
  analysis: Analysis,
): { done: boolean; text: Text } | null {
  const { recovery, rootCause, firstFailure } = incident;
  if (action.changes.length === 0 && recovery?.restarted && RESTART.test(action.text))
    return { done: true, text: claim('Done: it was started again', recovery.evidence) };

  const roleOf = (name: string): string | undefined => analysis.workers.find((each) => each.name === name)?.role;
  const [cause] = incident.chain.find(({ role }) => role === 'cause')?.evidence ?? [];
  const later = configChanges(analysis).filter(({ time, evidence }) =>
    time && firstFailure ? time > firstFailure : evidence.source === cause?.source && evidence.line > cause.line,
  );
  const outcomes = action.changes.map(({ target, setting, value }) => {
    const isTarget = (worker: string): boolean =>
      target === 'server' || target === roleOf(rootCause.worker)
        ? worker === rootCause.worker
        : roleOf(worker) === target;
    const last = later
      .flatMap((change) => change.flags.map((flag) => ({ change, flag })))
      .findLast(({ change, flag }) => isTarget(change.worker) && flag.flag === setting);
    return last && { ...last, met: isSetTo(value, last.flag) };
  });
  const touched = outcomes.filter((outcome) => outcome !== undefined);
  const { time, evidence } = touched.at(-1)?.change ?? {};
  if (!evidence) return null;
  const when = atTime(time ?? null, analysis);
  return outcomes.every((outcome) => outcome?.met)
    ? { done: true, text: claim(`Done${when}`, evidence) }
    : {
        done: false,
        text: claim(`Open, though ${listed(touched.map(({ flag }) => flag.flag))} changed${when}`, evidence),
      };
}

/** The responders' own come first. */
export function actionTable(own: readonly string[], incident?: { of: Incident; analysis: Analysis }): Block[] {
  const advised = (incident?.of.actions ?? []).map((action) => {
    const progress = incident && progressOf(action, incident.of, incident.analysis);
    return [action.text, action.verify, progress?.text ?? 'Open', progress?.done ? '' : BLANK];
  });
  return table(
    ['Action', 'How to verify', 'Status', 'Owner'],
    [...own.map((text) => [text, BLANK, 'Open', BLANK]), ...advised],
  );
}

/** The rows of `sgltriage plan`. */
export function planSection(plan: readonly PlanRow[]): Section[] {
  const [logged] = plan;
  if (!logged || plan.length === 1) return [];
  const rows = plan.map(({ label, recommended, outcome }): Text[] => [
    recommended ? [strong(label), ' (recommended)'] : label,
    ...[outcome.served, outcome.timedOut, outcome.refused, outcome.normalHurt].map(formatNumber),
    `${formatNumber(outcome.worstWaitSeconds)} s`,
  ]);
  return optionalSection(
    'What would have helped',
    paragraph(
      `The ${plural(logged.outcome.requests, 'request')} around the overload were replayed in a model of the server, as logged and under each cure alone. These figures are estimates, not counts from the log.`,
    ),
    table(['Replay', 'Served', 'Timed out', 'Refused', 'Normal requests hurt', 'Worst wait'], rows),
    paragraph(
      'A normal request is one of the traffic that was there before the overload. It is hurt when it times out or is refused.',
    ),
  );
}
