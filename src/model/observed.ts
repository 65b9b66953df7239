import type { Account } from './account.js';
import type { LogLine, Moment } from './entry.js';
import type { Batch, Config, PythonException } from './event.js';
import type { WorkerMetrics } from './metrics.js';
import type { SurroundingLines } from './neighbourhood.js';
import type { PodFact } from './pod.js';
import type { Recognition } from './recognition.js';
import type { Resolved } from './resolved.js';
import type { SizeTally } from './speed.js';

/** `host` stands for a machine's kernel. */
export type Role = 'prefill' | 'decode' | 'unified' | 'router' | 'host' | 'unknown';

/** One life of a server process. */
export interface Run {
  /** The file in which it saved its requests as it crashed. */
  crashDump?: string;
  /** Counts up through a worker's runs, which may have gaps once there are very many. */
  readonly number: number;
  /** Later turns of a long crash loop that it stands for, having failed in the same way. */
  repeats: number;
  /** Null when the log begins after the start. */
  launch: LogLine | null;
  config: Config | null;
  configLine: LogLine | null;
  readonly resolved: Resolved;
  ready: LogLine | null;
  batches: number;
  /** The last batch line or start-up milestone. */
  lastProgress: Moment | null;
  /** The last successful answers to a request and to a health probe. Neither proves health by itself. */
  lastReply: LogLine | null;
  lastProbe: Moment | null;
  /** The last batch that was no health probe's, and the last that may have been one. */
  lastWork: Moment | null;
  lastProbeBatch: Moment | null;
  /** Requests that it began to compute after its last reply. */
  unanswered: number;
  /** The last line of a start, before it was ready or told to stop. Its secrets are not masked yet. */
  lastWords: LogLine | null;
  lastException: Moment | null;
  /** systemd's count of automatic restarts, which can reach back before the log begins. */
  restartCounter: number;
  restartCounterLine?: LogLine;
  /** The latest calls to load new weights. */
  weightUpdates?: readonly LogLine[];
  /** Someone asked it to stop. */
  stop: LogLine | null;
  death: LogLine | null;
  /** Set when it was up, and the next start came with no sign of its end: its last batch line and what it then held. */
  cutOff: { last: LogLine; running: number; queued: number } | null;
  /** Its batches are more than a warm-up, so it is up even when it has no ready line, as an offline engine has none. */
  pastWarmUp: boolean;
  /** Only its pod's status shows it. */
  unlogged: boolean;
}

/** A stretch of batch lines for real requests, with no long pause in it. */
export interface WorkSpan {
  from: LogLine;
  to: LogLine;
}

export interface Peak {
  value: number;
  logLine: LogLine;
}

export interface WorkerStats {
  prefillBatches: number;
  decodeBatches: number;
  requests: number;
  failedTransfers: number;
  failedResponses: number;
  /** Inference requests answered with a 4xx other than 408 or 429. */
  rejectedRequests: number;
  /** Requests served that a log store counted, and whose lines were not fetched. They are not in `requests`. */
  skippedRequests: number;
  /** Likewise. */
  skippedPrefillBatches: number;
  restarts: number;
  newTokens: number;
  cachedTokens: number;
  busyPrefillTokens: number;
  busyPrefillSeconds: number;
  busyDecodeRateSum: number;
  busyDecodeLines: number;
  /** The sums of the gauges of these names. */
  runningSeconds: number;
  timedTokens: number;
  peakQueue: Peak | null;
  peakBacklog: Peak | null;
  peakKvUsage: Peak | null;
}

/** What tells a worker's figures within `--since` and `--until` from those of the whole log. */
export interface WindowFigures {
  /** It wrote a stamped line in the window. */
  readonly seen: boolean;
  readonly peaks: Pick<WorkerStats, 'peakQueue' | 'peakKvUsage' | 'peakBacklog'>;
  /** The part of each count that came from lines outside. */
  counts(): Record<string, number>;
}

export const SERIES = [
  'backlogSeconds',
  'queue',
  'handshakeQueue',
  'transferQueue',
  'prefillThroughput',
  'decodeThroughput',
  'kvUsage',
  'newTokens',
  'cachedTokens',
  'runningSeconds',
  'timedTokens',
  'failures',
] as const;

/** For charts only. Each row has one value for each of SERIES, NaN where no line gave one. */
export interface SeriesView {
  readonly stepMs: number;
  rows(): { time: number; values: readonly number[] }[];
  /** In no order. The rows of a whole fleet would take several times the memory of its series. */
  eachKvUsage(visit: (time: number, usage: number) => void): void;
}

/** What the batch lines of one rank imply, beyond their own fields. Unknown values are NaN. */
export interface Gauges {
  /** Requests in any queue before compute. */
  waiting: number;
  /** Their tokens that are yet to be computed, so without the cached share. */
  waitingTokens: number;
  /** Recent prefill tokens a second, counted only while work was waiting. */
  busyRate: number;
  backlogSeconds: number;
  promptTokens: number;
  /** The speed just measured, in tokens a second, when this line has no idle time and no other work in it. */
  measuredRate: number;
  /** The speed to expect, when this line allows a fair comparison. */
  usualRate: number;
  /** How long prefill has kept the running answers still, while requests kept coming. */
  starvedSeconds: number;
  /** How many times its best a decode step takes since the running set climbed, or 0. */
  decodeSlowdown: number;
  /** The output tokens that this line accounts for, or 0 where it does not show their time. */
  timedTokens: number;
  /** How long their requests ran for them, summed: stalls count, and idle time does not. */
  runningSeconds: number;
}

export interface Reading extends Gauges {
  batch: Batch;
  logLine: LogLine;
  /** The log showed the queue draining in another time than was estimated, and `backlogSeconds` is that time. */
  drained?: true;
}

/** A stretch of one run, and wholly inside or outside the window. */
export interface SpeedPeriod {
  readonly run: Run;
  readonly outside: boolean;
  readonly from: Moment;
  to: Moment;
  readonly sizes: Map<number, SizeTally>;
}

export interface SpeedsView {
  readonly periods: readonly SpeedPeriod[];
  /** It grows whenever the periods change. */
  readonly lines: number;
}

export interface Worker {
  readonly name: string;
  readonly host: string;
  readonly role: Role;
  /** The systemd unit, where the log names one. */
  readonly unit: string;
  /** Its latest pod, where the input shows one. */
  readonly pod: string;
  /** The workers of the tracker that it consists of: one for each pod or file, oldest first. */
  readonly parts: readonly Worker[];
  /** For a pod of a Deployment, the last run that came up under an earlier template. */
  readonly previousGoodRun: Run | null;
  /** It printed something that only SGLang prints. */
  readonly recognised: boolean;
  readonly ranks: ReadonlySet<string>;
  readonly runs: readonly Run[];
  readonly work: readonly WorkSpan[];
  /** Where a log store counted batch lines of its that were not fetched. A span of `work` goes on across one. */
  readonly gaps: readonly { from: Moment; to: Moment }[];
  readonly firstLine: Moment;
  readonly lastLine: Moment;
  /** The sources of its lines. */
  readonly sources: ReadonlySet<string>;
  readonly stats: Readonly<WorkerStats>;
  /** Only on its `parts`, and only when there is a window. */
  readonly tally?: WindowFigures;
  /** Only on its `parts`, and only where --prometheus found them. */
  readonly metrics?: WorkerMetrics;
  readonly series: SeriesView;
  readonly speeds: SpeedsView;
  /** One for each scheduler. */
  readonly accounts: readonly Account[];
  /** Failures that left a line. A failed transfer and the error reply that follows it count as one. */
  readonly loggedFailures: number;
  /** The last few batch lines of its latest run. */
  lastBatches(): LogLine[];
  /** The latest batch line of each rank that does its own scheduling. */
  latest(): Reading[];
}

/** What a bug report quotes. All are empty for all but the first match of a storm. */
export interface ErrorContext {
  traceback: readonly string[];
  /** The worker's last batch lines before it. */
  batches: readonly LogLine[];
  /** Its last access lines for inference before it. */
  replies: readonly LogLine[];
}

/** Lines that one matcher recognised on one worker within a few seconds. */
export interface Match extends SurroundingLines {
  readonly ruleId: string;
  readonly matcher: Recognition;
  readonly worker: Worker;
  readonly run: Run;
  readonly first: LogLine;
  readonly last: Moment;
  /** The text that matched on the first line. */
  readonly text: string;
  readonly rank: string;
  readonly exception: PythonException | null;
  readonly errorContext: ErrorContext;
  readonly duringStart: boolean;
  /** It mentions SGLang or a library of its stack, so it is not some other program's error. */
  readonly namesOurStack: boolean;
  /** It was raised in the code that handles one request, which the process normally outlives. */
  readonly inRequest: boolean;
  readonly linesByRank: Map<string, number>;
  /** The text of the last line, for a stop, whose last line says what was still in flight. Otherwise `text`. */
  lastText: string;
  lines: number;
  amount: number;
  /** Distinct requests whose best-known reason for failing this is. */
  requests: number;
  /** Distinct transfers that it was the first on its side to report. */
  transfers: number;
  /** For one that Kubernetes reports. `support` are the other lines about it. */
  readonly status?: { fact: PodFact; support: readonly LogLine[]; stillDown: boolean };
}

/** A stretch of batch lines for which a detector's condition held. */
export interface Episode {
  readonly detectorId: string;
  readonly worker: Worker;
  readonly run: Run;
  readonly rank: string;
  /** Its queue was there on the first batch line of a run whose start is missing, so how it came about is unknown. */
  readonly midway: boolean;
  /** The batch line before the first one. */
  readonly before: LogLine | null;
  /** The first of the unbroken run of lines with a queue that led into it. */
  readonly queueBegan: Reading | null;
  /** The first line, and each later one at which the level had grown by a good part. */
  readonly rises: readonly { level: number; reading: Reading }[];
  readonly peak: { level: number; reading: Reading };
  /** The line with the most requests waiting. */
  readonly deepest: Reading;
  readonly last: Moment;
  /** The line that showed it was over. */
  readonly end: LogLine | null;
  readonly lines: number;
  /** The drain showed its backlog to be this many times the estimate. */
  readonly correction?: number;
}

/** Lines that no rule knows, folded by their wording. */
export interface ErrorTemplate {
  /** The first of them, as it stands. */
  readonly template: string;
  readonly worker: Worker;
  readonly run: Run;
  readonly first: LogLine;
  readonly ranks: Set<string>;
  /** Logged at error level, rather than merely mentioning a failure. */
  readonly severe: boolean;
  /** It has no word for an error, and is kept only because it came while requests failed or nothing was served. */
  readonly wordless: boolean;
  last: Moment;
  count: number;
}

/** What is only counted, because there were too many findings to keep. */
export interface Unlisted {
  /** One for each worker and matcher, with the counts of all. */
  readonly matches: readonly Match[];
  readonly crashes: number;
  readonly downMs: number;
}

/** All that the tracker keeps. Its size is bounded whatever the log's. */
export interface LogState {
  /** More lines and another diagnosis will follow, so a costly figure may be a little old. */
  readonly interim?: boolean;
  readonly workers: readonly Worker[];
  readonly matches: readonly Match[];
  readonly unlisted: Unlisted | null;
  readonly episodes: readonly Episode[];
  readonly templates: readonly ErrorTemplate[];
  /** Errors that might be taken for SGLang's, and that were left out because another program wrote them. */
  readonly otherPrograms: readonly LogLine[];
  /** For each worker that went through several pods or files, their names, oldest first. */
  readonly succession: readonly (readonly string[])[];
  /** The pods that the input has a status or an event of. The foreign ones show no sign of SGLang. */
  readonly pods: { ours: readonly string[]; foreign: readonly string[] };
  /** For each source and host that has kernel lines. */
  readonly kernelLogs: readonly { source: string; host: string; first: Moment; last: Moment; hasGpuDriver: boolean }[];
  readonly failedTransfers: number;
  readonly unparsedBatches: number;
  /** The time of the last line. */
  readonly end: number;
  /** What `--since` and `--until` chose to be reported. All else here covers the whole log. */
  readonly window?: { from: number; to: number; failedTransfers: number };
  /** The team's target for a first token. */
  readonly waitSeconds?: number;
  readonly hostMemoryGb?: number;
  readonly numaMemoryGb?: number;
}
