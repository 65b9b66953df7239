import { openSession, readInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { headline, skippedLines } from '../../print/phrases.js';
import type { ReadOptions } from '../../input/read-sources.js';
import type { Analysis, Incident } from '../../model/analysis.js';
import { timeOf } from '../../model/entry.js';
import type { Episode, LogState } from '../../model/observed.js';
import { FEWEST_REQUESTS, fitOf } from '../../replay/fit.js';
import { loadOf, type Load } from '../../replay/load.js';
import { isThin } from '../../replay/overload.js';
import { ACCEPTABLE_WAIT_SECONDS, type Option } from '../../replay/recommend.js';
import { replay } from '../../replay/replay.js';
import { scaled } from '../../replay/variations.js';
import { beyondTheLog, recommendationFor, rowOf } from '../../rules/advice/recommendation.js';
import { beginsAmidOverload, whyBlurred } from '../../replay/obstacles.js';
import { busiestStretch, isTooDeep, MAX_REQUESTS, overloadsOf, stretchOf, type Stretch } from '../../replay/stretch.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../text/wording.js';
import { isoTime } from '../../time/zone.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS } from '../../track/load/backlog.js';
import { numberSetting } from '../../track/history/config.js';
import { overlapsWindow } from '../../track/history/window.js';
import { assumptionsOf, demandOf } from './describe.js';
import { headroomOf } from './headroom.js';
import type { Plan } from './schema.js';

export interface PlanOptions extends AnalyseOptions {
  /** How long callers wait for their whole answer. */
  timeoutSeconds?: number;
  maxInFlight?: number;
  /** Only prompts this long count against `maxInFlight`. */
  longPromptTokens?: number;
  maxQueued?: number;
  /** As --max-running-requests takes it. */
  maxRunning?: number;
  /** The size of one scheduler's KV pool. */
  kvTokens?: number;
  prefillWorkers?: number;
  decodeWorkers?: number;
  /** How often a caller tries again after a time-out or a 429. */
  retries?: number;
  /** A multiple of the logged load. */
  load?: number;
}

export interface Planning extends PlanOptions {
  /** The limit is for a proxy, also where the server has a flag for it. */
  inProxy?: boolean;
}

/** These keep a replay to seconds. */
const MOST = { workers: 256, load: 32, retries: 10 };
const SKIPPED = 'Only part of the store was fetched, and the load may be higher elsewhere (--store-all reads it all).';

export function checkOptions(options: PlanOptions): void {
  const { timeoutSeconds, maxInFlight, longPromptTokens, maxQueued, maxRunning, kvTokens } = options;
  const { prefillWorkers = 1, decodeWorkers = 1, load = 1, retries = 0 } = options;
  const counts = [maxInFlight, longPromptTokens, maxQueued, maxRunning, kvTokens, prefillWorkers, decodeWorkers];
  if (
    counts.some((count) => count !== undefined && !(Number.isInteger(count) && count > 0)) ||
    !((timeoutSeconds ?? 1) > 0)
  )
    throw new UsageError(
      'A limit, a size and a number of workers must be whole numbers above 0, and a time-out above 0.',
    );
  if (longPromptTokens !== undefined && maxInFlight === undefined)
    throw new UsageError('--long-prompt says which prompts count against --max-in-flight. Give that too.');
  if (Math.max(prefillWorkers, decodeWorkers) > MOST.workers)
    throw new UsageError(`--prefill-workers and --decode-workers can be at most ${MOST.workers}.`);
  if (!(Number.isInteger(retries) && retries >= 0 && retries <= MOST.retries))
    throw new UsageError(`--retries must be a whole number from 0 to ${MOST.retries}.`);
  if (!(load > 0 && load <= MOST.load)) throw new UsageError(`--load must be above 0 and at most ${MOST.load}x.`);
}

/** The worst overload of the first incident that has one, which is the one that its advice is for. Else the worst of all. */
function worstOverload(log: LogState, { incidents }: Analysis): Episode | undefined {
  const isBacklog = ({ detectorId }: Episode): boolean => detectorId === BACKLOG.id;
  const backlogs = overloadsOf(log)
    .filter((episode) => !isBacklog(episode) || episode.peak.level >= NOTICEABLE_SECONDS)
    .filter((episode) => overlapsWindow(log, episodeBegin(episode), timeOf(episode.last)))
    .sort((a, b) => Number(isBacklog(b)) - Number(isBacklog(a)) || b.peak.level - a.peak.level);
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
  const { timeoutSeconds, inProxy } = options;
  const episode = worstOverload(log, analysis);
  const stretch = episode ? stretchOf(log, episode) : busiestStretch(log);
  const load = stretch && loadOf(stretch, timeoutSeconds ?? (analysis.incidents.length > 0 ? undefined : Infinity));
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
  const tooThin = (reason: string): Plan => ({ schemaVersion: 1, status: 'too-thin', reason, ...nothing, ...about });
  const blurred = episode && whyBlurred(episode, load);
  if (blurred) return tooThin(blurred);
  const midway = episode && beginsAmidOverload(episode, load);
  if (!load || isThin(load) || midway)
    return tooThin(
      stretch && isTooDeep(stretch)
        ? `A queue of more than ${plural(MAX_REQUESTS, 'request')} cannot be replayed. Choose the time before it with --until.`
        : `The log is too thin to replay. ${midway ? 'It begins when the overload is already there. Pass the lines before it too.' : [...doubts, whyThin(analysis, load)].join(' ')}`,
    );

  const { worker, run, from, to, whole } = load.stretch;
  const { replayed, disagreement: misfit } = fitOf(load);
  const { server, logged } = load;
  const patience = timeoutSeconds ?? load.patience;
  const factor = options.load ?? 1;
  // More load can fail nobody while callers wait for ever, so it is held to a wait.
  const wait = log.waitSeconds ?? (factor > 1 && patience === Infinity ? ACCEPTABLE_WAIT_SECONDS : undefined);
  const patienceIsRough = load.patienceIsRough && timeoutSeconds === undefined;
  const goal = { patience, patienceIsRough, wait, inProxy, retries: options.retries ?? 0 };
  const planned = { ...load, requests: scaled(load.requests, factor) };
  const { rows } = recommendationFor(planned, goal);
  const { maxInFlight, longPromptTokens, maxQueued, maxRunning, kvTokens, prefillWorkers, decodeWorkers } = options;
  if (decodeWorkers !== undefined && !server.disaggregated)
    throw new UsageError('--decode-workers is for PD mode. For more whole servers, give --prefill-workers.');
  const change = {
    maxInFlight,
    longPromptTokens,
    maxQueued,
    maxRunning,
    kvTokens,
    workers: prefillWorkers,
    decodeWorkers,
  };
  const whatIf: Option[] = Object.values(change).some((value) => value !== undefined)
    ? [{ kind: 'what-if', change, outcome: replay(planned, change, goal) }]
    : [];
  const shown = [...rows, ...whatIf.map((option) => rowOf(option, server))];
  if (shown[0] && factor !== 1) shown[0].label = `unchanged, at ${factor}x the load`;
  const { near, anywhere } = otherTrouble(analysis, load.stretch);
  const disagreement =
    // That nothing failed needs no model. Any other answer does.
    (shown.length > 1 || factor !== 1 || timeoutSeconds ? misfit : null) ??
    (near && rows.length === 1 ? `the replay shows no trouble, but the log has an incident (${headline(near)})` : null);
  const { timedOut = 0, refused = 0 } = rows[0]?.outcome ?? {};
  const healthy = rows.length === 1 && timedOut + refused === 0 && !disagreement;
  if (healthy && analysis.doubts.length > 0)
    return tooThin(`The replay shows no trouble, but the log is incomplete. ${doubts.join(' ')}`);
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
    demand: demandOf(planned, goal),
    outcome: shown[whatIf.length > 0 ? rows.length : 0]?.outcome ?? null,
    recommended: disagreement ? null : (shown.find((row) => row.recommended) ?? null),
    rows: disagreement ? [] : shown,
    headroom: healthy && !misfit && !episode ? headroomOf(planned, goal) : null,
    fit: {
      replayed: {
        timedOut: replayed.timedOut,
        refused: replayed.refused,
        longestQueueSeconds: Math.round(replayed.shown.worstQueueSeconds),
      },
      logged: {
        timedOut: logged.left,
        refused: logged.refused,
        longestQueueSeconds: Math.round(logged.worstWaitSeconds),
      },
      measuredFailures:
        analysis.incidents.find(({ start, end }) => Date.parse(start ?? '') <= to && Date.parse(end ?? '') >= from)
          ?.impact.measured?.failedRequests ?? undefined,
    },
    assumptions: [
      ...(anywhere && !disagreement
        ? [`Only load is replayed, not the incident "${headline(anywhere)}": run sgltriage for that.`]
        : []),
      ...whatIf.flatMap((option) => beyondTheLog(option, server).trim().replace('That', 'The what-if') || []),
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
