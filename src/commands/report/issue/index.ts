// A bug report under the headings of SGLang's own form.
import { describeImpact } from '../../../print/phrases.js';
import { OLDEST, releaseName } from '../../../deployment/setting.js';
import type { Analysis, Evidence, Incident, Warning, WorkerSummary } from '../../../model/analysis.js';
import { UsageError } from '../../../util/errors.js';
import { clip, compareNames, listed, plural } from '../../../text/wording.js';
import { codeBlock, codeSpan, escapeLineStart, escapeText } from '../markdown/escape.js';
import { numberIncidents } from '../document/numbering.js';
import { anonymous } from './anonymous.js';
import { OVERLOADS, fitStack, fitTraceback, isTraceback, worthQuoting } from './excerpts.js';
import { launchLines, modelName } from './launch.js';
import {
  describeHardware,
  describeRelease,
  detailsOfWorker,
  flagsToPass,
  layout,
  otherSide,
  type SetupDetails,
} from './setup.js';
import { titleOf } from './title.js';

export interface Issue {
  text: string;
  /** For whoever files it, and so not part of the text. */
  hints: string[];
}

const MOST_LINES = 149;
const MOST_STEPS = 6;
const MOST_EXCLUSIONS = 7;
const MOST_STACKS = 4;
const MOST_BATCHES = 5;
const LONGEST_ITEM = 400;
/** A block's blank line, its caption, another blank line and its two fences. */
const BLOCK_FRAME = 5;

/** A setting or the load usually lies behind these, and SGLang's maintainers close what is not a bug. */
const SELDOM_A_BUG = new Set([
  ...OVERLOADS,
  ...['queue-limit-reached', 'client-abort', 'request-too-long', 'requests-rejected'],
  ...['invalid-config', 'missing-dependency', 'port-in-use', 'shm-exhausted', 'external-stop', 'gpu-hardware'],
]);

/** Text with backticks of its own reads better as one piece of code than as several. */
function item(text: string): string {
  return (text.includes('`') ? codeSpan : (prose: string) => escapeLineStart(escapeText(prose)))(
    clip(text, LONGEST_ITEM),
  );
}

const blank = (what: string): string => `_To fill in: ${what}_`;
const block = (caption: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [caption, codeBlock('text', lines)] : [];
const quotes = (evidence: readonly Evidence[]): string[] => evidence.map(({ text }) => clip(text, LONGEST_ITEM));

function shortened(lines: readonly string[], most: number, noun: string): string[] {
  const rest = lines.length > most ? [`- and ${plural(lines.length - most, `more ${noun}`)}`] : [];
  return lines.length > 0 ? [[...lines.slice(0, most), ...rest].join('\n')] : [];
}

function problem(incident: Incident, { incidents, workers }: Analysis): string[] {
  const { rootCause, recovery, state, chain } = incident;
  const alike = incidents.filter((other) => other.rootCause.title === rootCause.title).length;
  const outcome = recovery
    ? `It recovered ${recovery.restarted ? 'after a restart' : 'without a restart'}.`
    : state === 'ongoing'
      ? 'It had not recovered when the log ends.'
      : 'The log does not show whether it recovered.';
  const opening = [
    `${rootCause.title}${rootCause.confidence === 'probable' ? ' (probable)' : ''}${rootCause.atStart ? ' during start-up' : ''}:`,
    `${describeImpact(incident)}.`,
    outcome,
    ...(alike > 1 ? [`The log has ${plural(alike, 'incident')} of this kind.`] : []),
  ];
  const steps = chain.map(
    ({ summary, basis, worker }) =>
      `- ${item(`${workers.length > 1 ? `${worker}: ` : ''}${summary}`)}${basis === 'inferred' ? ' (inferred)' : ''}`,
  );
  return [item(opening.join(' ')), ...shortened([...new Set(steps)], MOST_STEPS, 'step')];
}

function exclusions({ ruledOut, unchecked }: Incident): string[] {
  const reasons = ruledOut.map(({ title, reason }) => `- ${item(`${title}: ${reason}`)}`);
  const open = unchecked.map(({ title }) => title);
  return [
    '## Ruled out',
    ...(reasons.length > 0 ? shortened(reasons, MOST_EXCLUSIONS, 'cause') : ['Nothing, from this log alone.']),
    ...(open.length > 0 ? [item(`Not checked, because the log cannot show it: ${listed(open)}.`)] : []),
  ];
}

function reproduction(details: SetupDetails, { mentioned, atStart, worker, peer }: IssueDraft): string[] {
  const { flags, mode } = details;
  const isPd = mode === 'prefill' || mode === 'decode';
  const own = flagsToPass(details, worker);
  const launch = (side: string, passed: SetupDetails['flags']): string =>
    codeBlock('sh', [...(isPd ? [`# ${side}`] : []), ...launchLines(passed, mentioned)]);
  const command =
    Object.keys(flags).length > 0
      ? [
          "The flags that matter, from the logged `server_args`. Some values are SGLang's own choice.",
          launch(mode, own),
        ]
      : [blank('the launch command. The log has no `server_args` line.')];
  if (isPd)
    command.push(
      peer
        ? launch(peer.role, flagsToPass(detailsOfWorker(peer), peer))
        : blank(`the launch command of ${mode === 'prefill' ? 'decode' : 'prefill'}, which the log lacks.`),
    );
  if (Object.keys(own).length < Object.keys(flags).length)
    command.push(blank('`--mem-fraction-static`, if you pass it. With aiter the log may show a scaled value.'));
  const trigger = atStart ? 'whether every start fails' : 'the requests that bring it about, and how often they do';
  return ['## Reproduction', ...command, blank(`${trigger}.`)];
}

function environment(details: SetupDetails): string[] {
  const names = [modelName(details.flags), details.modelClass].flatMap((name) => (name ? codeSpan(name) : []));
  const facts = [
    `- SGLang: ${item(describeRelease(details, releaseName(OLDEST)))}`,
    `- Hardware: ${item(describeHardware(details))}`,
    `- Model: ${names.join(', ') || 'not shown by the log'}`,
    ...(layout(details) ? [`- Layout: ${item(layout(details))}`] : []),
  ];
  return ['## Environment', facts.join('\n'), blank('the output of `python3 -m sglang.check_env`.')];
}

/** Tracebacks and stacks share the room. Each gets an equal part, and what one does not need goes to the others. */
function failures({ errors, stacks }: SetupDetails, room: number): string[] {
  const parts = [
    ...errors.map(({ rank, lines }) => (most: number) => {
      const { lines: fitted, cuts } = fitTraceback(lines, most);
      const kind = isTraceback(lines) ? 'Traceback' : 'Error';
      const caption = `${kind}${rank ? ` of ${rank}` : ''}${cuts.length > 0 ? `, without ${listed(cuts)}` : ''}:`;
      return { caption, lines: fitted };
    }),
    ...stacks.slice(0, MOST_STACKS).map(({ ranks: unordered, frames }, index) => (most: number) => {
      const ranks = unordered.toSorted(compareNames);
      const whose = ranks.length > 8 ? `${ranks.slice(0, 8).join(', ')} and ${ranks.length - 8} more` : listed(ranks);
      const rest = index === MOST_STACKS - 1 ? stacks.length - MOST_STACKS : 0;
      const more = rest > 0 ? ` (${plural(rest, 'further group')} left out)` : '';
      return { caption: `Stack${whose && ` of ${whose}`}, innermost first${more}:`, lines: fitStack(frames, most) };
    }),
  ];
  const shortestFirst = parts.toSorted((a, b) => a(Infinity).lines.length - b(Infinity).lines.length);
  let left = room - BLOCK_FRAME * parts.length;
  const fitted = new Map(
    shortestFirst.map((part, index) => {
      const { caption, lines } = part(Math.floor(left / (parts.length - index)));
      left -= lines.length;
      return [part, block(item(caption), lines)];
    }),
  );
  return parts.flatMap((part) => fitted.get(part) ?? []);
}

interface IssueDraft {
  title: string;
  description: string[];
  /** Text that may name a flag. */
  mentioned: string;
  worker: WorkerSummary | undefined;
  peer: WorkerSummary | undefined;
  atStart?: boolean;
  end?: string[];
}

function compose(details: SetupDetails, draft: IssueDraft): string {
  const { title, description, end = [] } = draft;
  const head = [`# ${codeSpan(title)}`, '## Describe the bug', ...description];
  const tail = [
    ...block('Last batch lines:', quotes(details.lastBatches.slice(-MOST_BATCHES))),
    ...reproduction(details, draft),
    ...environment(details),
    ...end,
    '_Drafted from the log by sgltriage. Hosts, addresses, user names and request ids are replaced._',
  ];
  const room = MOST_LINES - [...head, ...tail].join('\n\n').split('\n').length;
  return `${[...head, ...failures(details, room), ...tail].join('\n\n')}\n`;
}

function ofIncident(incident: Incident, analysis: Analysis): string {
  const { rootCause, chain, unexplained } = incident;
  const worker = analysis.workers.find(({ name }) => name === rootCause.worker);
  const details = worthQuoting(incident.details ?? detailsOfWorker(worker), incident);
  const description = [
    ...problem(incident, analysis),
    ...block('Earlier errors:', quotes(unexplained.slice(0, 3).map(({ evidence }) => evidence))),
  ];
  const mentioned = chain.map(({ summary }) => summary).join(' ');
  const title = titleOf(incident, details);
  return compose(details, {
    title,
    description,
    mentioned,
    worker,
    peer: otherSide(details, analysis.workers, incident),
    atStart: rootCause.atStart,
    end: exclusions(incident),
  });
}

/** Wrong answers and slowness are bugs too, and they leave no incident. */
function withoutIncident(warning: Warning | undefined, { workers, unexplained }: Analysis): string {
  const worker = workers.find(({ name }) => name === warning?.worker) ?? workers.find(({ config }) => config);
  const details = detailsOfWorker(worker);
  const description = [
    blank('what went wrong. The log shows no incident.'),
    ...(warning ? [item(`${warning.title}: ${warning.summary}`)] : []),
    ...block('From the log:', quotes((warning?.evidence ?? unexplained.map(({ evidence }) => evidence)).slice(0, 5))),
  ];
  const title = titleOf(warning?.title ?? 'WHAT WENT WRONG', details);
  return compose(details, {
    title,
    description,
    worker,
    peer: otherSide(details, workers),
    mentioned: warning?.summary ?? '',
  });
}

/** About the most urgent incident, or the one that has this number in a postmortem. */
export function renderIssue(original: Analysis, number?: number): Issue {
  const numbered = numberIncidents(original);
  const index = number === undefined ? 0 : numbered.findIndex((each) => each.number === number);
  if (index < 0)
    throw new UsageError(
      `There is no incident ${number}: the log has ${plural(numbered.length, 'incident')}. Leave out --incident.`,
    );
  const analysis = anonymous(original);
  const incident = analysis.incidents[index];
  if (!incident)
    return {
      text: withoutIncident(analysis.warnings[0], analysis),
      hints: ['The log shows no incident, so say what went wrong in the title and the description.'],
    };
  const { id, title } = incident.rootCause;
  const hints = [
    numbered.length > 1 &&
      number === undefined &&
      `This is incident ${numbered[0]?.number} of ${numbered.length}, in order of time. --incident chooses another.`,
    SELDOM_A_BUG.has(id) && `"${title}" is seldom a bug in SGLang. Before you file, try what sgltriage advises.`,
    id === 'unknown' && 'The cause is not in this log. Before you file, fetch what sgltriage asks for.',
  ];
  return { text: ofIncident(incident, analysis), hints: hints.filter((hint) => hint !== false) };
}
