import { z } from 'zod';

// A key that a later release added has a default, so that an analysis saved before it still opens.
const time = z.iso.datetime().nullable().describe('UTC; null when the log has no clock');
const count = z.int().nonnegative();
const measure = z.number().nullable();
const explanation = z.string().default('').describe('One sentence for a reader who does not know SGLang');
const configValue = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const evidenceSchema = z.object({
  source: z.string().describe('The path as given, or -'),
  line: count.describe('What sed -n Np shows'),
  text: z.string(),
  time,
  documentId: z.string().optional().describe('The _id of a line from a store, whose `line` only counts those fetched'),
  query: z.string().optional().describe('For a claim that rests on metrics, the PromQL that shows it at `time`'),
});

export const stepSchema = z.object({
  id: z.string(),
  role: z.enum(['trigger', 'contributing', 'cause', 'effect', 'symptom']),
  basis: z.enum(['observed', 'inferred']),
  time,
  worker: z.string(),
  otherWorkers: z.array(z.string()).default([]).describe('Where the same was seen, and is counted in the summary'),
  summary: z.string(),
  evidence: z.array(evidenceSchema),
  lines: count.default(0).describe('The lines behind it, of which evidence quotes a few'),
  details: z
    .object({
      statement: z.string().describe('The summary without its count of requests or ranks'),
      ranks: count.describe('The ranks that the summary counts, or 0'),
      firstRank: z.string().nullable().describe('The first of them to report it'),
      burst: z.boolean().describe('The load came all at once'),
    })
    .optional()
    .describe('What the summary says, as data. Printed only with --verbose'),
});

export const actionSchema = z.object({
  text: z.string(),
  verify: z.string().describe('How to tell that it worked'),
  changes: z
    .array(
      z.object({
        target: z.string().describe('Where it goes: prefill, decode, server, router, proxy, container or host'),
        setting: z.string().describe('A flag, an environment variable or a directive'),
        value: z
          .string()
          .nullable()
          .describe('The value to pass. Empty for a bare flag, and null to remove the setting'),
      }),
    )
    .default([]),
});

const team = z
  .object({ advice: z.string().nullable(), runbook: z.string().nullable() })
  .nullable()
  .default(null)
  .describe('What your rule file attaches to this cause. It is also among the actions');

const unexplainedSchema = z.object({
  template: z.string(),
  worker: z.string(),
  count,
  ranks: z.array(z.string()),
  evidence: evidenceSchema,
});

const bucket = z
  .object({ above: z.number(), upTo: measure })
  .describe("In seconds: the histogram's bucket that it lies in");
const quantiles = z.object({ count, median: bucket, p95: bucket }).nullable();
export const latencySchema = z.object({ firstToken: quantiles, perToken: quantiles });

export const measuredSchema = z.object({
  from: time.describe('The scrapes that the figures lie between'),
  to: time,
  failedRequests: count.nullable().describe('Null when the release cannot count them, or another incident shares them'),
  exact: z.boolean().describe('Otherwise the count is a lower bound'),
  loggedRequests: count.describe('The failed requests that have a line in the log'),
  requests: count.nullable().describe('Those that were open or came meanwhile'),
  wastedDecodeShare: measure.describe('Of the tokens decoded, those of answers that were not completed'),
  latency: z.object({
    before: latencySchema.nullable(),
    during: latencySchema.nullable(),
    after: latencySchema.nullable(),
  }),
  evidence: z.array(evidenceSchema),
});

const impactSchema = z.object({
  failedRequests: count,
  atLeast: z.boolean().default(false).describe('More may have failed without leaving a line'),
  estimatedFailedRequests: count
    .nullable()
    .default(null)
    .describe('The likely number, when the count is a lower bound'),
  measured: measuredSchema.optional().describe('What the metrics show, with --prometheus'),
  errorLines: count,
  ranks: count.describe('Distinct rank tags on the error lines'),
  restarts: count.describe('Restarts of the struck worker during the incident'),
  workers: z.array(
    z.object({
      name: z.string(),
      failedRequests: count.describe('A request that failed on both sides of a PD pair counts on each'),
      countedRequests: count
        .default(0)
        .describe("Its share of the incident's failedRequests. What the shares lack of that left no line"),
      down: z.boolean().describe('It died, never came up or stopped making progress'),
      ended: z.boolean().default(false).describe('Its process is seen to end'),
      downSeconds: measure.describe('Null when it was not down, or the log has no clock'),
      linesByRank: z.record(z.string(), count),
    }),
  ),
});

export const outcomeSchema = z.object({
  requests: count,
  served: count,
  timedOut: count,
  refused: count,
  normalHurt: count.describe('Requests of the normal traffic that timed out or were refused'),
  worstWaitSeconds: z.number().describe('For a first token, or until the caller left'),
});

export const planRowSchema = z.object({
  kind: z.enum(['as-logged', 'setting', 'limit', 'long-prompt-limit', 'capacity', 'what-if']),
  label: z.string(),
  recommended: z.boolean(),
  advice: z.string().nullable().default(null).describe('What to change and where. For the recommended row, also why'),
  maxInFlight: measure,
  longPromptTokens: measure.describe('Only prompts this long count against maxInFlight'),
  maxQueued: measure,
  maxRunning: measure.default(null),
  kvTokens: measure.default(null).describe("One scheduler's pool"),
  prefillWorkers: measure.describe('Outside PD mode, whole servers'),
  decodeWorkers: measure.default(null),
  outcome: outcomeSchema,
});

const detailsSchema = z.object({
  release: z
    .object({ from: z.string(), to: z.string().nullable(), between: z.literal(true).optional() })
    .describe('The releases that fit the log; to is null when any later one does'),
  vendor: z.enum(['nvidia', 'amd', 'ascend', 'other', 'unknown']),
  mode: z.enum(['prefill', 'decode', 'unified', 'unknown']),
  gpuMemoryGb: measure.describe('Free on one GPU before the weights were loaded'),
  modelClass: z.string().nullable(),
  flags: z.record(z.string(), configValue).describe('Of the run that failed, with the values to pass'),
  errors: z
    .array(z.object({ rank: z.string().nullable(), lines: z.array(z.string()) }))
    .describe("The first rank's traceback, or the error with the lines around it"),
  stacks: z.array(z.object({ ranks: z.array(z.string()), frames: z.array(z.string()).describe('Innermost first') })),
  lastBatches: z.array(evidenceSchema),
});

export const incidentSchema = z.object({
  number: count.default(0).describe('Its place in time, from 1, as every output shows it and --incident takes it'),
  rootCause: z.object({
    id: z.string(),
    title: z.string(),
    explanation,
    worker: z.string(),
    rank: z.string().nullable().describe('The rank at fault, or else the first to report it'),
    atStart: z.boolean().default(false).describe('The server had not come up yet'),
    confidence: z.enum(['firm', 'probable', 'none']),
  }),
  state: z.enum(['ongoing', 'recovered', 'unknown']),
  start: time,
  end: time.describe('The last sign of trouble'),
  firstFailure: time.describe('The first harm: a failed request, a death or a stall'),
  recovery: z.object({ time, restarted: z.boolean(), evidence: evidenceSchema }).nullable(),
  impact: impactSchema,
  restart: z
    .object({ answer: z.enum(['helps', 'does-not-help', 'unknown']), reason: z.string() })
    .default({ answer: 'unknown', reason: '' })
    .describe('Whether restarting the server as it is would help now'),
  chain: z.array(stepSchema),
  leadUp: z
    .array(
      z.object({
        kind: z.enum(['batch', 'request', 'flags', 'weights']),
        note: z.string().nullable().describe('What is unusual about it, or what changed'),
        evidence: evidenceSchema,
      }),
    )
    .default([])
    .describe("The worker's last batches, replies and changes before the cause, oldest first"),
  ruledOut: z.array(
    z.object({ id: z.string(), title: z.string(), reason: z.string(), evidence: z.array(evidenceSchema).optional() }),
  ),
  unchecked: z.array(z.object({ id: z.string(), title: z.string(), needs: z.string() })),
  actions: z.array(actionSchema),
  team,
  plan: z
    .array(planRowSchema)
    .default([])
    .describe('For an overload: its load replayed under each cure, as sgltriage plan gives it'),
  backlog: z.object({ peakSeconds: z.number(), seconds: z.array(measure) }).nullable(),
  unexplained: z.array(unexplainedSchema).describe('The earliest errors that no rule knows, when the cause is unknown'),
  details: detailsSchema.optional().describe('For a bug report. Printed only with --verbose'),
});

export const warningSchema = z.object({
  id: z.string(),
  title: z.string(),
  explanation,
  worker: z.string(),
  summary: z.string(),
  start: time,
  end: time,
  open: z.boolean().describe('Still in force at the end of the log'),
  occurrences: count,
  plan: z.array(planRowSchema).default([]).describe('For an overload, as in an incident'),
  evidence: z.array(evidenceSchema),
  actions: z.array(actionSchema),
  team,
});

const peak = z.object({ value: z.number(), evidence: evidenceSchema }).nullable();
const health = z.enum(['starting', 'serving', 'saturated', 'down', 'stopped', 'unknown']);
const column = z.array(measure);

const curvePoints = z.array(
  z.object({
    size: z.number().describe('Running requests of one scheduler, or the tokens of a prefill pass'),
    ms: z.number().describe('The median time of one uninterrupted decode step, or of one prefill pass'),
    scatter: z.number().describe('The share by which the quartiles lie above and below their geometric mean'),
    lines: count,
    inGraph: z.boolean().nullable().describe('A CUDA graph ran it'),
    acceptLength: z.number().optional().describe('Tokens that a step of speculative decoding yields'),
    context: z.number().optional().describe('Tokens in the KV pool for each running request'),
  }),
);
const curveSchema = z.object({ decode: curvePoints, prefill: curvePoints, schedulers: count });

export const workerSchema = z.object({
  name: z.string(),
  host: z.string().nullable(),
  role: z.enum(['prefill', 'decode', 'unified', 'router', 'unknown']),
  ranks: z.array(z.string()),
  schedulers: count.default(1).describe("Data-parallel ranks, each with a queue of its own. A peak is one rank's"),
  health: health.describe('At the end of the log'),
  healthChanges: z.array(z.object({ time, health, evidence: evidenceSchema })),
  lastLine: time,
  lastWords: evidenceSchema
    .nullable()
    .default(null)
    .describe('The last line of its latest start, when that never became ready'),
  config: z.record(z.string(), configValue).nullable().describe('The latest start-up arguments, without secrets'),
  configChanges: z.array(
    z.object({
      time,
      evidence: evidenceSchema,
      flags: z.array(z.object({ flag: z.string(), from: configValue, to: configValue })),
    }),
  ),
  restarts: count,
  prefillBatches: count,
  decodeBatches: count,
  requests: count.describe("Inference requests with an access line, without the server's own warm-up"),
  failedRequests: count,
  promptTokens: measure.default(null).describe('Computed or found cached for callers, so without warm-up and probes'),
  peakQueue: peak,
  peakBacklogSeconds: peak,
  peakKvUsage: peak,
  busyPrefillThroughput: measure.describe('Tokens a second for one scheduler, while work was waiting'),
  busyDecodeThroughput: measure.describe('Tokens a second for one scheduler, while it decoded without a pause'),
  cacheHitShare: measure,
  speed: curveSchema.nullable().default(null).describe('Step time by batch size'),
  speedChange: z
    .object({ time, before: curveSchema, after: curveSchema })
    .nullable()
    .default(null)
    .describe('The latest slowdown by a fifth or more, or else the latest such gain'),
  setup: z
    .object({
      release: z.string().nullable().describe('Null unless its arguments fit just one'),
      gpus: z.number(),
      vendor: z.string(),
      gpuMemoryGb: measure.describe('Free on one GPU before the weights were loaded'),
      modelClass: z.string().nullable(),
      weightsGb: measure.describe('On one GPU'),
    })
    .nullable()
    .default(null)
    .describe('What its latest start ran on'),
  latest: z
    .object({
      time,
      backlogSeconds: measure,
      pendingTokens: measure,
      queue: measure,
      handshakeQueue: measure,
      transferQueue: measure,
      running: measure,
      kvUsage: measure,
    })
    .nullable()
    .describe('The last batch line, summed over DP ranks; backlog and KV usage are the worst rank'),
  metrics: z
    .object({
      selectors: z.array(z.string()).describe('The label matchers of the series that were tied to it'),
      giveLoad: z.boolean().describe('Its log has no batch lines, so its batches are worked out from the metrics'),
      failedRequests: count.nullable().describe('A lower bound, unless it was idle at both ends'),
      latency: latencySchema.nullable(),
      hicache: z
        .object({
          promptTokens: count,
          deviceShare: z.number().describe('Of the prompt tokens, those that this tier had cached'),
          hostShare: z.number(),
          storageShare: z.number(),
          hostPoolTokens: measure,
          peakHostPoolUsage: measure,
          evidence: evidenceSchema,
        })
        .nullable(),
    })
    .optional()
    .describe('With --prometheus'),
  series: z
    .object({
      stepSeconds: z.number(),
      time: z.array(z.number()).describe('Unix seconds; steps without a line are left out'),
      backlogSeconds: column,
      queue: column,
      handshakeQueue: column,
      transferQueue: column,
      prefillThroughput: column,
      decodeThroughput: column,
      msPerToken: column.optional().describe('Time per output token, with stalls and without idle time'),
      kvUsage: column,
      cacheHitShare: column,
      failures: column,
    })
    .optional()
    .describe(
      'For charts: the peak of each step, or the sum for failures. Queues and throughput are summed over DP ranks. Printed only with --verbose',
    ),
});

export const differenceSchema = z.object({
  worker: z.string(),
  kind: z.enum(['flag', 'speed', 'load']),
  peers: count.describe('The workers of the same role and model that it is compared with'),
  setting: z.string().describe('The flag, or what was measured'),
  value: configValue,
  peerValue: configValue,
  summary: z.string(),
  evidence: z.array(evidenceSchema),
  cause: z.string().nullable().describe('The root cause of incidents on this worker that it may explain'),
});

export const fleetSchema = z.object({
  broken: z
    .array(
      z.object({
        worker: z.string(),
        incident: count,
        since: time,
        down: z.boolean().describe('Its process is seen to end'),
      }),
    )
    .describe('Workers whose incident is ongoing, or that are not seen to come back, each with its latest incident'),
  causes: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        incidents: count,
        workers: count,
        numbers: z.array(count).describe('Of its incidents'),
        struck: z.array(z.object({ worker: z.string(), incidents: count })),
        downSeconds: measure.describe('Summed over the workers that went down'),
        downAtLeast: z.boolean().describe('An outage has no end in the log'),
        failedRequests: count,
        atLeast: z.boolean(),
        estimatedFailedRequests: count.nullable(),
        first: time,
        last: time.describe('When the latest began'),
        shared: z.array(z.string()).describe('What its workers had at their latest start, and no other of their role'),
        mostUrgent: count.describe('The number of the incident that the action is from'),
        action: z.string().nullable(),
      }),
    )
    .default([])
    .describe('The most frequent first, then the more costly'),
  groups: z
    .array(
      z.object({
        cause: z.string(),
        title: z.string(),
        worker: z.string(),
        incidents: z.array(count).describe('Their numbers'),
        last: time.describe('When the latest began'),
        state: incidentSchema.shape.state.describe('Of the most urgent'),
        failedRequests: count,
        atLeast: z.boolean(),
        estimatedFailedRequests: count.nullable(),
      }),
    )
    .describe('The incidents by cause and worker, what is still broken first'),
  differences: z.array(differenceSchema).describe('How workers differ from their peers'),
});

const noteSchema = z.object({
  id: z.string(),
  text: z.string(),
  count: count.optional().describe('The lines, files or records that it is about'),
  unread: z.boolean().optional().describe('Part of the input was not read or not understood'),
});

const doubtSchema = z.object({
  id: z.string(),
  reason: z.string(),
  next: z.string().describe('What would settle it. Empty when the reason says so'),
  worker: z.string().nullable(),
  evidence: z.array(evidenceSchema),
});

export const analysisSchema = z.object({
  schemaVersion: z.literal(1),
  verdict: z.enum(['incident', 'degraded', 'healthy', 'inconclusive']),
  doubts: z
    .array(doubtSchema)
    .default([])
    .describe('Why the log cannot be called healthy. With any, and no incident, the verdict is inconclusive'),
  incidents: z.array(incidentSchema).describe('Ongoing first, then those not seen to come back, then the worse'),
  fleet: fleetSchema.default({ broken: [], causes: [], groups: [], differences: [] }),
  warnings: z.array(warningSchema).describe('Worst first'),
  totals: z.object({
    lines: count,
    prefillBatches: count,
    decodeBatches: count,
    peakQueue: count.describe('The highest #queue-req on one line'),
    failedTransfers: count.describe('Distinct bootstrap rooms with a failure line'),
    requests: count,
    failedRequests: count,
    failedAtLeast: z.boolean().default(false).describe('More may have failed without leaving a line'),
    rejectedRequests: count.default(0).describe('Of the requests, those answered with a 4xx other than 408 or 429'),
    unparsedBatches: count.describe('Batch lines whose fields could not be read'),
  }),
  unlisted: z
    .object({ crashes: count, downSeconds: z.number(), failedRequests: count })
    .nullable()
    .default(null)
    .describe('Past the limit of findings, what no incident or warning lists. totals.failedRequests includes these'),
  workers: z.array(workerSchema),
  unexplained: z.array(unexplainedSchema),
  hasKernelLog: z.boolean().default(false).describe("The input has a kernel's lines"),
  clock: z.object({
    start: time,
    end: time,
    zone: z.string().describe('For display: UTC, an IANA name or an offset'),
    yearKnown: z.boolean(),
    assumptions: z.array(z.string()),
  }),
  sources: z.array(
    z.object({
      name: z.string(),
      lines: count,
      skippedLines: count.optional().describe('Lines of a store that were searched but not fetched'),
      formats: z.array(z.string()),
      error: z.string().nullable().describe('Why it could not be read'),
    }),
  ),
  notes: z.array(noteSchema).describe('Lost evidence and limits reached'),
  sample: z.string().nullable().describe('A line of the input, when none of it was SGLang output'),
});
