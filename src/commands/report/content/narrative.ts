// An incident in plain sentences, for a reader who does not know SGLang.
import { describeFailed, secondsBetween } from '../../../print/phrases.js';
import type { Analysis, Incident } from '../../../model/analysis.js';
import { formatDuration, formatNumber, plural } from '../../../text/wording.js';
import { code, type Span } from '../document/document.js';
import { atTime, dayOf, fullStop } from '../document/wording.js';
import { CHANGE_OF_CONFIGURATION } from './config-changes.js';

/** What callers saw, by the steps that show it. The first that fits is told. */
const SEEN_BY_CALLERS: readonly (readonly [steps: readonly string[], words: string])[] = [
  [['callers-time-out', 'callers-left'], 'some callers waited until they gave up'],
  [['scheduler-hang', 'detokenizer-stall'], 'callers got no answers'],
  [['queue-limit-reached', 'no-healthy-workers'], 'callers were turned away'],
  [['client-abort'], 'some callers left before their answers came'],
];

/** A sentence as the rest of another. `GPUs` and `SGLang` keep their capitals. */
export function clause(sentence: string): string {
  return sentence.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase()).replace(/\.$/, '');
}

export function hasStep({ chain }: Incident, ...ids: string[]): boolean {
  return chain.some(({ id }) => ids.includes(id));
}

export function whatCallersSaw(incident: Incident): string | null {
  const { failedRequests, estimatedFailedRequests } = incident.impact;
  if (failedRequests === 0 && !estimatedFailedRequests) return null;
  return SEEN_BY_CALLERS.find(([steps]) => hasStep(incident, ...steps))?.[1] ?? 'some callers got errors';
}

export function howManyFailed(impact: Incident['impact']): string {
  const { failedRequests, estimatedFailedRequests: estimate } = impact;
  if (failedRequests > 0)
    return `${describeFailed(impact)} failed${estimate ? `, probably about ${formatNumber(estimate)}` : ''}`;
  return estimate
    ? `about ${plural(estimate, 'request')} in progress ${estimate === 1 ? 'was' : 'were'} lost`
    : 'the log does not show how many requests failed';
}

/** To its recovery, or else to the last sign of trouble. */
export function secondsLasted({ start, end, recovery }: Incident): number | null {
  return secondsBetween(start, recovery?.time ?? end);
}

function forHowLong(seconds: number | null, { state }: Incident): string {
  return seconds && seconds >= 1 ? ` for ${state === 'recovered' ? '' : 'at least '}${formatDuration(seconds)}` : '';
}

function describeOutage({ ended, downSeconds }: Incident['impact']['workers'][number], incident: Incident): string {
  const lasted = forHowLong(downSeconds, incident);
  if (incident.rootCause.atStart) return `failed to start${lasted && ` and was down${lasted}`}`;
  return `${ended ? 'was down' : 'did no work'}${lasted}`;
}

function whatHappened(incident: Incident, analysis: Analysis): Span[] {
  const { start, rootCause, impact, backlog } = incident;
  const downs = impact.workers.filter(({ down }) => down);
  const down = downs.find(({ name }) => name === rootCause.worker) ?? downs[0];
  const trouble = down
    ? describeOutage(down, incident)
    : `${backlog || incident.plan.length > 0 ? 'could not keep up' : 'had trouble'}${forHowLong(secondsLasted(incident), incident)}`;
  const saw = whatCallersSaw(incident);
  return [
    start ? `On ${dayOf(start, analysis)}, ` : '',
    code(down?.name ?? rootCause.worker),
    ` ${trouble}${saw ? `: ${saw}, and` : ';'} ${howManyFailed(impact)}.`,
  ];
}

function reasonFor({ rootCause: { explanation, title } }: Incident): string {
  return explanation ? clause(explanation) : `of what sgltriage calls "${title}"`;
}

/** `because the server needed…`, with as much doubt as the log leaves. */
export function because(incident: Incident): string {
  const { confidence } = incident.rootCause;
  if (confidence === 'none') return 'for a reason that the log does not show';
  return `${confidence === 'probable' ? 'probably ' : ''}because ${reasonFor(incident)}`;
}

function why(incident: Incident): string {
  const { confidence, explanation } = incident.rootCause;
  if (confidence !== 'none')
    return fullStop(`This ${confidence === 'probable' ? 'probably ' : ''}happened because ${reasonFor(incident)}`);
  return explanation
    ? `The log shows that ${clause(explanation)}, but not why.`
    : 'The log shows the harm, but not its cause.';
}

function whatSetItOff(incident: Incident): Span[] {
  if (hasStep(incident, 'config-change')) return [' It followed ', CHANGE_OF_CONFIGURATION, '.'];
  const burst = incident.chain.find(({ details }) => details?.burst);
  return burst ? [` It was set off by ${burst.summary}.`] : [];
}

function whetherOver({ start, state, recovery }: Incident, analysis: Analysis): string {
  const it = start ? `It began${atTime(start, analysis)} and` : 'It';
  if (recovery) {
    const how = recovery.restarted ? 'after a restart' : 'without a restart';
    return `${it} ended${recovery.time ? `${atTime(recovery.time, analysis)},` : ''} ${how}.`;
  }
  const { end } = analysis.clock;
  return state === 'ongoing'
    ? `${it} was not over when the log ended${atTime(end === start ? null : end, analysis)}.`
    : `${it} may not be over: the log shows no recovery.`;
}

/** Three sentences, or four when the log shows what set it off. */
export function tellIncident(incident: Incident, analysis: Analysis): Span[] {
  return [
    ...whatHappened(incident, analysis),
    ` ${why(incident)}`,
    ...whatSetItOff(incident),
    ` ${whetherOver(incident, analysis)}`,
  ];
}
