// The findings of an overload. Each goes to the cause that is named for what ran out first.
import type { Slice } from '../../model/account.js';
import type { RuleId } from '../../model/cause-id.js';
import { timeOf } from '../../model/entry.js';
import type { EpisodeFinding, Finding } from '../../model/finding.js';
import type { Episode, LogState, Reading, Worker } from '../../model/observed.js';
import { bottleneckOf, peakOf, relievedAt, runAt, type Bottleneck } from '../../replay/bottleneck.js';
import { abortsAt, droppedAt, standstillAtEnd } from '../../replay/departures.js';
import { ACCEPTABLE_WAIT_SECONDS } from '../../replay/recommend.js';
import { formatNumber } from '../../text/wording.js';
import { queueLimit } from '../../track/history/config.js';
import { isDisaggregated } from '../../track/history/history.js';
import {
  BACKLOG,
  DRAIN_MARGIN,
  episodeBegin,
  NOTICEABLE_SECONDS,
  slicesBetween,
  slicesOf,
  slicesUntilDrained,
} from '../../track/load/backlog.js';
import { SATURATED, TELLING_SLOWDOWN } from '../../track/load/saturation.js';
import { STARVED } from '../../track/load/starvation.js';
import { memoise } from '../../util/memoise.js';
import { sum } from '../../util/sum.js';
import { episodeFinding, episodesOf } from './findings.js';
import { significant } from '../../util/significant.js';

/** A busy server always has a cancel or two. */
export const FEW = 3;
/** A caller who left a starved answer is noticed only when decode runs again. */
const NOTICED_LATE = 20_000;
/** Where answers take this long, the longer ones outlast callers who wait 30 s, as many do. */
export const SLOW_ANSWER_SECONDS = 25;
/** How far back the beginning of an answer is looked for. */
const LONGEST_ANSWER = 300_000;

export const CAUSES: Record<Bottleneck['resource'], RuleId> = {
  prefill: 'unbounded-queue',
  decode: 'decode-saturated',
  slots: 'request-slots-full',
  'kv-pool': 'kv-cache-exhausted',
  none: 'unbounded-queue',
  unknown: 'unbounded-queue',
};

export function acceptableWait(log: LogState): number {
  return log.waitSeconds ?? ACCEPTABLE_WAIT_SECONDS;
}

function describeQueue(
  { batch, waiting, waitingTokens, backlogSeconds, drained }: Reading,
  { resource }: Bottleneck,
): string {
  if (!(backlogSeconds > 0)) return `${formatNumber(batch.queue)} queued behind ${formatNumber(batch.running)} running`;
  const about =
    waitingTokens === batch.pendingTokens
      ? formatNumber(waitingTokens)
      : `about ${formatNumber(significant(waitingTokens, 3))}`;
  const seconds = formatNumber(backlogSeconds);
  const work =
    !drained && CAUSES[resource] === 'unbounded-queue'
      ? `, ${about} tokens: ${seconds} s of work`
      : `, which take ${drained ? '' : 'about '}${seconds} s to start`;
  // The cited line's #queue-req would seem to disagree.
  const held =
    waiting > batch.queue && batch.handshakeQueue > 0
      ? ` (${formatNumber(batch.queue)} + ${formatNumber(batch.handshakeQueue)} for a handshake)`
      : '';
  return `${formatNumber(waiting)} queued${held}${work}${resource === 'prefill' ? ', awaiting prefill compute' : ''}`;
}

/** What the queue waited for, where that is room among the running requests. */
export function describeRoom({ resource, worker, slices }: Bottleneck): string {
  const running = formatNumber(peakOf(slices, 'running'));
  const whose = worker.role === 'decode' ? "decode's" : 'the';
  if (resource === 'slots') return `${whose} request slots are all taken, with ${running} running`;
  if (resource === 'kv-pool')
    return `${whose} KV pool has no room: usage up to ${peakOf(slices, 'kvUsage').toFixed(2)} with up to ${running} running`;
  return resource === 'decode' ? `decode cannot keep up with ${running} running` : '';
}

function callersLeft(log: LogState, episode: Episode): boolean {
  const until = timeOf(episode.end ?? episode.last) + (episode.detectorId === STARVED.id ? NOTICED_LATE : 0);
  return abortsAt(log, episode.worker, episodeBegin(episode), until).length + droppedAt(slicesOf(episode)).length > 0;
}

/** Without the flags, a limit shows as 503s from which on the queue grows no further. */
function seemsHeld(episode: Episode): boolean {
  const slices = slicesUntilDrained(episode);
  const refusing = slices.filter(({ refusals }) => refusals > 0);
  const before = slices.filter(({ time }) => time <= (refusing[0]?.time ?? NaN));
  // A line counts the queue after a batch was taken from it.
  const { waiting, batch } = episode.deepest;
  const held = peakOf(before, 'waiting') + batch.newSequences >= Math.max(waiting, peakOf(slices, 'waiting'));
  return held && sum(refusing, ({ refusals }) => refusals) >= FEW;
}

/** A queue that its limit holds is bounded, unless the limit is too high to save the callers. */
function isBounded(log: LogState, episode: Episode): boolean {
  const { worker, run, deepest } = episode;
  // Starvation shows late, so its deepest queue may have come before its first line.
  const earlier = episode.detectorId === STARVED.id ? peakOf(slicesOf(episode), 'waiting') + 1 : 0;
  const most = Math.max(deepest.waiting + (deepest.batch.newSequences || 0), earlier);
  const held =
    !isDisaggregated(worker) && (run.config ? most >= (queueLimit(run.config) ?? Infinity) : seemsHeld(episode));
  return held && !callersLeft(log, episode) && standstillAtEnd(log, episode) === 0;
}

/** Handshakes that hang are no load, unless prefill is busy or decode shows the same requests waiting for room. */
export function waitsForHandshake(log: LogState, episode: Episode): boolean {
  const { batch, waiting } = episode.peak.reading;
  return (
    batch.role === 'prefill' && batch.handshakeQueue > waiting / 2 && bottleneckOf(log, episode).resource === 'unknown'
  );
}

/** A decode worker's queue moves at the pace of its replies. NaN without access lines. */
export function secondsToServe(waiting: number, { worker, begin, end }: Finding, slices: readonly Slice[]): number {
  const replies = sum(slices, (slice) => slice.replies) / worker.accounts.length;
  return (waiting * (end - begin)) / 1000 / (replies || NaN);
}

/**
 * The longest that an answer is sure to have taken in a span: the time in which as many requests began as were running.
 * A decode worker shows them begin by its replies.
 */
export function slowestAnswer({ accounts, role }: Worker, from: number, to: number): number {
  const slices = accounts[0]?.slices(from - LONGEST_ANSWER, to) ?? [];
  const begun = ({ started, replies }: Slice): number => (role === 'decode' ? replies / accounts.length : started);
  let [longest, oldest, since] = [0, 0, 0];
  for (const slice of slices) {
    since += begun(slice);
    if (!(slice.running > 0)) continue;
    while (since - begun(slices[oldest] as Slice) >= slice.running) since -= begun(slices[oldest++] as Slice);
    if (slice.time >= from && since >= slice.running)
      longest = Math.max(longest, slice.time - (slices[oldest] as Slice).time);
  }
  return longest / 1000;
}

/** The answers that an overload leaves running are late too, and their callers are missed until about half are gone. */
function drainedAt(episode: Episode): number {
  const end = Math.max(relievedAt(episode), slicesUntilDrained(episode).at(-1)?.time ?? -Infinity);
  const after = slicesBetween(episode, end, end + 999 + DRAIN_MARGIN).filter(
    ({ generatedTokens }) => generatedTokens > 0,
  );
  return after.find(({ running }) => running < (after[0] as Slice).running / 2)?.time ?? end;
}

function fromBacklog(log: LogState, episode: Episode): EpisodeFinding[] {
  const { peak, rises } = episode;
  const { backlogSeconds } = peak.reading;
  if (backlogSeconds < NOTICEABLE_SECONDS || isBounded(log, episode) || waitsForHandshake(log, episode)) return [];
  const bottleneck = bottleneckOf(log, episode);
  const { resource, worker } = bottleneck;
  const room = describeRoom(bottleneck);
  const describe = (reading: Reading): string => `${room && `${room}; `}${describeQueue(reading, bottleneck)}`;
  const summary = `${room ? '' : 'the worst backlog is '}${describe(peak.reading)}`;
  const halfway = rises.find(({ level }) => level >= peak.level / 2) ?? peak;
  const begin = episodeBegin(episode);
  return [
    {
      ...episodeFinding(CAUSES[resource], episode, log, summary),
      ...(worker === episode.worker ? {} : { worker, run: runAt(worker, begin), rank: '' }),
      begin,
      holdsUntil: drainedAt(episode),
      // Whatever began before the backlog was half grown may be why it grew.
      causedBy: timeOf(halfway.reading.logLine),
      asOf(time) {
        const then = [...rises, peak].findLast((rise) => timeOf(rise.reading.logLine) <= time) ?? rises[0] ?? peak;
        // Scrapes can show the queue's size only well after it has grown.
        const { reading } = then.reading.batch.measured && then.level < halfway.level ? halfway : then;
        return { summary: describe(reading), logLines: [reading.logLine, peak.reading.logLine] };
      },
      quiet: backlogSeconds < acceptableWait(log),
    },
  ];
}

export function describeStarvation({ peak }: Episode): string {
  const { batch, starvedSeconds } = peak.reading;
  return `prefill goes first, so decode starves: ${formatNumber(batch.running)} answers have stood still for ${formatNumber(starvedSeconds)} s`;
}

function fromStarvation(log: LogState, episode: Episode, backlogs: readonly EpisodeFinding[]): EpisodeFinding[] {
  if (isBounded(log, episode)) return [];
  const finding = episodeFinding('unbounded-queue', episode, log, describeStarvation(episode));
  const stopped = episodeBegin(episode);
  const backlog = backlogs.find(
    ({ episode: { worker }, begin, end }) => worker === episode.worker && begin <= finding.end && end >= stopped,
  );
  // A wave of prompts starves decode until the room is full, also where the room is what the queue then waits for.
  if (backlog && backlog.ruleId !== finding.ruleId) return [];
  // A backlog says more, so it leads where there is one.
  const begin = Math.max(stopped, backlog?.begin ?? -Infinity);
  const causedBy = Math.max(finding.begin, (backlog?.causedBy ?? -Infinity) + 1);
  const { level } = episode.peak;
  return [
    {
      ...finding,
      begin,
      explainsFrom: begin,
      holdsUntil: drainedAt(episode),
      causedBy,
      level: level / (level + 1),
      quiet: level < acceptableWait(log),
    },
  ];
}

const slowSince = ({ rises, peak }: Episode): number => timeOf((rises[0] ?? peak).reading.logLine);

/** The episodes of slow steps. Any busy hour has steps twice as slow, so those count only if answers took long. */
export const saturationsIn = memoise((log: LogState): Episode[] =>
  episodesOf(log, SATURATED.id).filter(
    (episode) =>
      episode.peak.level > TELLING_SLOWDOWN ||
      slowestAnswer(episode.worker, slowSince(episode), timeOf(episode.last)) >= SLOW_ANSWER_SECONDS,
  ),
);

/** The steps that are slow around an overload are of it too, and callers leave during them. */
function withSlowSteps(log: LogState, finding: EpisodeFinding): EpisodeFinding {
  const { worker, begin, explainsFrom, holdsUntil } = finding;
  const around = saturationsIn(log).filter(
    (each) => each.worker === worker && slowSince(each) <= holdsUntil && timeOf(each.last) >= begin,
  );
  return {
    ...finding,
    explainsFrom: Math.min(explainsFrom, ...around.map(slowSince)),
    holdsUntil: Math.max(holdsUntil, ...around.map(({ last }) => timeOf(last))),
  };
}

const allOverloads = memoise((log: LogState): EpisodeFinding[] => {
  const backlogs = episodesOf(log, BACKLOG.id).flatMap((episode) => fromBacklog(log, episode));
  const starved = episodesOf(log, STARVED.id).flatMap((episode) => fromStarvation(log, episode, backlogs));
  return [...backlogs, ...starved].map((finding) => withSlowSteps(log, finding));
});

/** The backlogs and the starved answers that are this cause's doing. */
export function overloadsBy(log: LogState, ruleId: RuleId): EpisodeFinding[] {
  return allOverloads(log).filter((finding) => finding.ruleId === ruleId);
}

/** Whether prefill had run out on this unified scheduler by then, so that starved requests are what fills its room. */
export function isStarvedAt(log: LogState, { worker }: Pick<Episode, 'worker'>, time: number): boolean {
  return (
    !isDisaggregated(worker) &&
    overloadsBy(log, 'unbounded-queue').some(
      ({ episode, begin, end }) =>
        episode.worker === worker &&
        begin <= time &&
        time <= end + 1000 * NOTICEABLE_SECONDS &&
        bottleneckOf(log, episode).resource === 'prefill',
    )
  );
}
