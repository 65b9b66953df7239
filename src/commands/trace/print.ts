import { citation, describeInput, secondsBetween, shortTime } from '../../print/phrases.js';
import type { Analysis } from '../../model/analysis.js';
import { Screen, type TerminalOptions } from '../../text/screen.js';
import { clip, formatDuration, formatNumber, plural } from '../../text/wording.js';
import type { BacklogThen, Candidate, Citation, Trace, TraceStep } from './result.js';

const LISTED_RANKS = 4;
/** A batch line older than this is shown with its age. */
const FRESH_SECONDS = 5;

function cite({ source, line }: Citation, analysis: Analysis): string {
  return citation({ source, line, text: '', time: null }, analysis);
}

function describeWait([stage, seconds]: [string, number]): string {
  const length = seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
  return `${stage.replaceAll('_', ' ')} ${length}`;
}

function describeBacklog(load: BacklogThen, step: TraceStep, analysis: Analysis): string {
  const { worker, queue, pendingTokens, backlogSeconds, handshakeQueue, transferQueue } = load;
  const work = backlogSeconds ? `: ${formatNumber(backlogSeconds)} s of work` : '';
  const parts = [
    queue === null ? '' : `${formatNumber(queue)} queued`,
    pendingTokens ? `${formatNumber(pendingTokens)} tokens${work}` : '',
    handshakeQueue ? `${formatNumber(handshakeQueue)} in handshake` : '',
    transferQueue ? `${formatNumber(transferQueue)} in transfer` : '',
  ];
  const age = secondsBetween(load.time, step.time) ?? 0;
  const when = age > FRESH_SECONDS ? `, ${formatDuration(age)} earlier` : '';
  const whose = worker === step.worker ? 'backlog here' : `backlog on ${worker}`;
  return `${whose}: ${parts.filter(Boolean).join(', ') || 'not printed'} (${cite(load, analysis)}${when})`;
}

function showStep(screen: Screen, step: TraceStep, analysis: Analysis): void {
  const { red, dim } = screen.colours;
  const { time, worker, ranks, summary, kind, backlog } = step;
  const spread = ranks.length > LISTED_RANKS ? `${ranks.length} ranks` : ranks.join(', ');
  const folded = ranks.length > 1 && ranks.length <= LISTED_RANKS ? `${ranks.length} ranks: ${spread}` : spread;
  // The label column holds a time of day. A date goes with the worker.
  const [timeOfDay = 'STEP', date] = time ? shortTime(time, analysis.clock).split(' ').reverse() : [];
  const waits = Object.entries(step.waits).map(describeWait);
  screen.section(timeOfDay, [`${worker}${folded && ` (${folded})`}${date ? `, on ${date}` : ''}`], {
    tag: cite(step, analysis),
  });
  screen.section('', [summary], { paint: kind === 'failed' ? red : String });
  if (waits.length > 0) screen.section('', [`measured: ${waits.join(', ')}`]);
  screen.section(
    '',
    backlog.map((load) => describeBacklog(load, step, analysis)),
    { paint: dim },
  );
  screen.gap();
}

function remarksOn({ steps, omittedLines }: Trace, { workers }: Analysis): string[] {
  const prefills = new Set(workers.filter(({ role }) => role === 'prefill').map(({ name }) => name));
  const onlyDecode =
    steps.some(({ details }) => details?.side === 'decode' && details.stage === 'transfer') &&
    !steps.some(({ worker }) => prefills.has(worker));
  const silence =
    prefills.size > 0
      ? 'Prefill has no line for this request. It logs none for a request that is aborted in its waiting queue.'
      : "Add the prefill server's log to see its side.";
  return [
    ...(onlyDecode ? [silence] : []),
    ...(steps.some(({ waits }) => Object.keys(waits).length > 0)
      ? []
      : ['No measured waits. SGLang logs them with --enable-request-time-stats-logging or --log-requests.']),
    ...(omittedLines > 0 ? [`${plural(omittedLines, 'further line')} not shown.`] : []),
  ];
}

export function renderTrace(trace: Trace, analysis: Analysis, options: TerminalOptions): string {
  const screen = new Screen(options);
  const { rooms, rids, steps, incident } = trace;
  screen.section('ROOM', rooms);
  screen.section(
    'RID',
    rids.map(({ rid, worker }) => `${rid} on ${worker}`),
  );
  if (incident) {
    const { title, worker, id } = incident.rootCause;
    screen.section('DURING', [`${title} on ${worker}`], { tag: id });
  }
  screen.gap();
  for (const step of steps) showStep(screen, step, analysis);
  screen.section('NOTE', remarksOn(trace, analysis), { paint: screen.colours.dim });
  screen.section('READ', [describeInput(analysis)], { paint: screen.colours.dim });
  return screen.toString();
}

export function describeCandidate({ id, kind, time, worker, summary }: Candidate, { clock }: Analysis): string {
  return `${kind.padEnd(4)} ${id.padEnd(32)}  ${time ? `${shortTime(time, clock)}  ` : ''}${worker}: ${clip(summary, 50)}`;
}
