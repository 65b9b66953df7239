import { openSession, readInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { headline, skippedLines } from '../../print/phrases.js';
import type { ReadOptions } from '../../input/read-sources.js';
import type { Analysis, Incident } from '../../model/analysis.js';
import { timeOf } from '../../model/entry.js';
import type { Episode, LogState } from '../../model/observed.js';
import { FEWEST_REQUESTS, fitOf } from '../../replay/fit.js';
import { loadOf, type Load } from '../../replay/load.js';
import { headroomOf, optionsFor, scaled, type Option } from '../../replay/options.js';
import { isThin, rowOf } from '../../replay/overload.js';
import { replay } from '../../replay/queues.js';
import { backlogsOf, busiestStretch, isTooDeep, MAX_REQUESTS, stretchOf, type Stretch } from '../../replay/stretch.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../text/wording.js';
import { isoTime } from '../../time/zone.js';
import { episodeBegin, NOTICEABLE_SECONDS } from '../../track/load/backlog.js';
import { numberSetting } from '../../track/history/config.js';
import { overlapsWindow } from '../../track/history/window.js';
import { assumptionsOf, demandOf } from './describe.js';
import type { Plan } from './schema.js';

export interface PlanOptions extends AnalyseOptions {
  /** How long callers wait for their whole answer. */
  timeoutSeconds?: number;
  maxInFlight?: number;
  /** Only prompts this long count against `maxInFlight`. */
  longPromptTokens?: number;
  maxQueued?: number;
  prefillWorkers?: number;
  /** A multiple of the logged load. */
  load?: number;
}

export interface Planning extends PlanOptions {
  /** The limit is for a proxy, also where the server has a flag for it. */
  inProxy?: boolean;
}

/** These keep a replay to seconds. */
const MOST = { prefillWorkers: 256, load: 32 };
const SKIPPED = 'Only part of the store was fetched, and the load may be higher elsewhere (--store-all reads it all).';

export function checkOptions(options: PlanOptions): void {
  const { timeoutSeconds, maxInFlight, longPromptTokens, maxQueued, prefillWorkers = 1, load = 1 } = options;
  const counts = [maxInFlight, longPromptTokens, maxQueued, prefillWorkers];
  if (
    counts.some((count) => count !== undefined && !(Number.isInteger(count) && count > 0)) ||
    !((timeoutSeconds ?? 1) > 0)
  )
    throw new UsageError(
      'A limit, a size and a number of workers must be whole numbers above 0, and a time-out above 0.',
    );
  if (longPromptTokens !== undefined && maxInFlight === undefined)
    throw new UsageError('--long-prompt says which prompts count against --max-in-flight. Give that too.');
  if (prefillWorkers > MOST.prefillWorkers)
    throw new UsageError(`--prefill-workers can be at most ${MOST.prefillWorkers}.`);
  if (!(load > 0 && load <= MOST.load)) throw new UsageError(`--load must be above 0 and at most ${MOST.load}x.`);
}

/** The worst backlog of the first incident that has one, which is the one that its advice is for. Else the worst of all. */
function worstBacklog(log: LogState, { incidents }: Analysis): Episode | undefined {
  const backlogs = backlogsOf(log)
    .filter(({ peak }) => peak.level >= NOTICEABLE_SECONDS)
    .filter((episode) => overlapsWindow(log, episodeBegin(episode), timeOf(episode.last)))
    .sort((a, b) => b.peak.level - a.peak.level);
  const { start, end } = incidents.find(({ plan }) => plan.length > 0) ?? {};
  const during = (episode: Episode): boolean =>
    episodeBegin(episode) <= Date.parse(end ?? '') && timeOf(episode.last) >= Date.parse(start ?? '');
  return backlogs.find(during) ?? backlogs[0];
}

function whyThin({ totals, clock }: Analysis, load: Load | null): string {
  if (totals.prefillBatches === 0) return "It has no prefill batch lines. Pass each server's whole log.";
  if (!clock.start) return 'Its lines have no times. Pass the log with its stamps, as docker logs -t gives them.';
  if (!load)
    return 'No queue or printed throughput in it shows how fast prompts are computed. Pass a log with a load test in it.';
  return `It shows fewer than ${FEWEST_REQUESTS} requests or seconds of work. Pass a longer log.`;
}

/** An incident that the load does not explain. A replay knows nothing of it, and so cannot give an all-clear. */
function otherTrouble({ incidents }: Analysis, { from, to }: Stretch): { near?: Incident; anywhere?: Incident } {
  const others = incidents.filter(({ plan }) => plan.length === 0);
  const isNear = ({ state, start, end }: Incident): boolean =>
    state !== 'recovered' || (Date.parse(start ?? '') <= to && Date.parse(end ?? '') >= from);
  return { near: others.find(isNear), anywhere: others[0] };
}

export function planFor(log: LogState, analysis: Analysis, options: Planning): Plan {
  const { timeoutSeconds, maxInFlight, longPromptTokens, maxQueued, prefillWorkers: workers, inProxy } = options;
  const episode = worstBacklog(log, analysis);
  const stretch = episode ? stretchOf(log, episode) : busiestStretch(log);
  const load = stretch && loadOf(stretch, timeoutSeconds);
  const nothing = {
    stretch: null,
    demand: null,
    outcome: null,
    recommended: null,
    rows: [],
    headroom: null,
    fit: null,
    assumptions: [],
  };
  const doubts = analysis.doubts.flatMap(({ id, reason }) => (id === 'evidence' ? [] : reason));
  const about = { clock: analysis.clock, sources: analysis.sources };
  if (!load || isThin(load) || episode?.midway)
    return {
      schemaVersion: 1,
      status: 'too-thin',
      reason:
        stretch && isTooDeep(stretch)
          ? `A queue of more than ${plural(MAX_REQUESTS, 'request')} cannot be replayed. Choose the time before it with --until.`
          : `The log is too thin to replay. ${episode?.midway ? 'It begins when the queue is already there. Pass the lines before it too.' : [...doubts, whyThin(analysis, load)].join(' ')}`,
      ...nothing,
      ...about,
    };

  const { worker, run, from, to, whole } = load.stretch;
  const { replayed, disagreement: misfit } = fitOf(load);
  const goal = { patience: timeoutSeconds ?? load.patience, wait: log.waitSeconds };
  const { server, logged } = load;
  const planned = { requests: scaled(load.requests, options.load ?? 1), server };
  const { rows, recommended } = optionsFor(planned, goal, inProxy);
  const change = { maxInFlight, longPromptTokens, maxQueued, workers };
  const whatIf: Option[] = Object.values(change).some((value) => value !== undefined)
    ? [{ kind: 'what-if', change, outcome: replay(planned.requests, server, { ...change, patience: goal.patience }) }]
    : [];
  const shown = [...rows, ...whatIf].map((option) => rowOf(option, server, option === recommended));
  if (shown[0] && (options.load ?? 1) !== 1) shown[0].label = `unchanged, at ${options.load}x the load`;
  const { near, anywhere } = otherTrouble(analysis, load.stretch);
  const disagreement =
    misfit ??
    (near && rows.length === 1 ? `the replay shows no trouble, but the log has an incident (${headline(near)})` : null);
  const healthy = rows.length === 1 && !disagreement;
  if (healthy && analysis.doubts.length > 0)
    return {
      schemaVersion: 1,
      status: 'too-thin',
      reason: `The replay shows no trouble, but the log is incomplete. ${doubts.join(' ')}`,
      ...nothing,
      ...about,
    };
  return {
    schemaVersion: 1,
    status: disagreement ? 'disagrees' : healthy ? 'healthy' : 'overloaded',
    reason:
      disagreement &&
      `The model does not fit this log: ${disagreement}. Something other than load may be at work: run sgltriage on it.`,
    stretch: {
      kind: whole ? 'whole' : episode ? 'overload' : 'busiest',
      worker: worker.name,
      mode: server.disaggregated ? 'pd' : 'unified',
      port: numberSetting(run.config, 'port') ?? null,
      start: isoTime(Math.round(from)),
      end: isoTime(to),
    },
    demand: demandOf({ ...load, ...planned }, goal),
    outcome: shown[whatIf.length > 0 ? rows.length : 0]?.outcome ?? null,
    recommended: disagreement ? null : (shown.find((row) => row.recommended) ?? null),
    rows: disagreement ? [] : shown,
    headroom: healthy ? headroomOf(planned, goal) : null,
    fit: {
      replayed: {
        timedOut: replayed.timedOut,
        refused: replayed.refused,
        longestQueueSeconds: Math.round(replayed.worstQueueSeconds),
      },
      logged: {
        timedOut: logged.left,
        refused: logged.refused,
        longestQueueSeconds: Math.round(logged.worstWaitSeconds),
      },
    },
    assumptions: [
      ...(anywhere && !disagreement
        ? [`Only load is replayed, not the incident "${headline(anywhere)}": run sgltriage for that.`]
        : []),
      ...assumptionsOf(load, goal, options),
      ...(skippedLines(analysis) > 0 ? [SKIPPED] : []),
      ...doubts,
    ],
    ...about,
  };
}

export async function observe(
  inputs: Input | readonly Input[],
  options: PlanOptions & ReadOptions,
): Promise<{ log: LogState; analysis: Analysis }> {
  checkOptions(options);
  const session = await openSession(options);
  const analysis = session.analysis(await readInputs([inputs].flat(), options, session), { series: false });
  return { log: session.observed(), analysis };
}

/** Rebuilds the load from logs, and replays it as logged, under the change given, and under the cures that it finds. */
export async function plan(inputs: Input | readonly Input[], options: PlanOptions = {}): Promise<Plan> {
  const { log, analysis } = await observe(inputs, options);
  return planFor(log, analysis, options);
}
