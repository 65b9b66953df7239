import type { Config, ConfigValue } from '../model/event.js';
import type { Run, Match, Worker } from '../model/observed.js';
import type { Resolved } from '../model/resolved.js';
import { flagName, numberSetting, passedValue } from '../track/history/config.js';
import { latestConfig } from '../track/history/history.js';
import { memoise } from '../util/memoise.js';
import { availability, releaseRange, type ReleaseRange } from './release.js';
import type { Setting } from './setting.js';
import { hardwareOf, type Hardware } from './vendor.js';

export interface Parallel {
  tp: number;
  dp: number;
  pp: number;
  nodes: number;
  dpAttention: boolean;
  /** The scheduler processes on one host. Each takes a GPU, and a HiCache pool of its own. */
  localRanks: number;
}

/** One life of one server, as far as the log shows it. */
export interface Deployment extends Hardware {
  release: ReleaseRange;
  mode: 'prefill' | 'decode' | 'unified' | 'unknown';
  /** Its path and its class, or what is known of them. */
  model: string;
  /** A size that the log does not show is 1. */
  parallel: Parallel;
  resolved: Readonly<Resolved>;
  /** By flag, each with the value that has to be passed to get it. Empty when the log lacks the arguments line. */
  flags: ReadonlyMap<string, ConfigValue>;
}

/** Before this release, DP attention halved the chunk size whatever the number of ranks. */
const CHUNK_DIVIDED_SINCE = 405;
const DP_CONSERVATIVENESS = 0.3;

export function parallelOf(config: Config | null): Parallel {
  const size = (key: string): number => Math.max(numberSetting(config, key) ?? 1, 1);
  const [tp, pp, nodes] = [size('tp_size'), size('pp_size'), size('nnodes')];
  // Newer builds print DP attention's ranks apart, with dp_size 1.
  const dp = Math.max(size('dp_size'), size('attn_dp_size'));
  const dpAttention = config?.enable_dp_attention === true || size('attn_dp_size') > 1;
  const localRanks = Math.max(Math.round((tp * pp * (dpAttention ? 1 : dp)) / nodes), 1);
  return { tp, dp, pp, nodes, dpAttention, localRanks };
}

const printedFlags = memoise((config: Config) =>
  Object.entries(config).map(([key, value]) => [flagName(key), passedValue(key, value)] as const),
);

/** DP attention scales two values before the arguments are printed. */
function asPassed(config: Config | null, { dp, dpAttention }: Parallel, release: ReleaseRange): Deployment['flags'] {
  const flags = new Map(config && printedFlags(config));
  // A /server_info reply has it among the arguments.
  flags.delete(flagName('version'));
  const chunk = numberSetting(config, 'chunked_prefill_size');
  const conservativeness = numberSetting(config, 'schedule_conservativeness');
  if (dpAttention && chunk && chunk > 0)
    flags.set('--chunked-prefill-size', chunk * (release.to < CHUNK_DIVIDED_SINCE ? 2 : dp));
  if (dpAttention && conservativeness)
    flags.set('--schedule-conservativeness', Number((conservativeness / DP_CONSERVATIVENESS).toFixed(2)));
  return flags;
}

/** What an arguments line shows by itself. */
export function releaseAndFlags(config: Config | null): Pick<Deployment, 'release' | 'vendor' | 'flags'> {
  const release = releaseRange(config, [], '');
  return { release, vendor: hardwareOf(config, '').vendor, flags: asPassed(config, parallelOf(config), release) };
}

/** A match adds what its words and frames show of the vendor, the release and the model. */
export function deploymentOf(worker: Worker, run: Run, match?: Match): Deployment {
  const frames = match?.exception?.frames.join(' ') ?? '';
  // Flags can differ from one start to the next, but the machine and the model seldom do.
  const anyConfig = run.config ?? latestConfig(worker);
  const release = releaseRange(run.config, run === worker.runs.at(-1) ? worker.latest() : [], frames);
  const parallel = parallelOf(run.config);
  const { role } = worker;
  const modelFile = /srt\/models\/(\w+)\.py/.exec(frames)?.[1];
  // On import, SGLang warns of the vendors that this machine is not.
  const following = (match?.following ?? []).filter((line) => !line.includes('UserWarning: '));
  return {
    ...hardwareOf(anyConfig, [match?.text, frames, ...following].join(' ')),
    release,
    mode: role === 'router' || role === 'host' ? 'unknown' : role,
    model: [anyConfig?.model_path, run.resolved.modelClass ?? modelFile].filter(Boolean).join(' '),
    parallel,
    resolved: run.resolved,
    flags: asPassed(run.config, parallel, release),
  };
}

/** A build from between two tags has only some flags of the later one, so for those the arguments line decides. */
export function has({ release, flags }: Deployment, setting: Setting): 'yes' | 'no' | 'maybe' {
  const { name, since } = setting;
  if (flags.has(name)) return 'yes';
  if (since !== release.from || !name.startsWith('--')) return availability(setting, release);
  return release.to === since ? 'no' : 'maybe';
}

/** With the aiter backend and a long context, SGLang multiplies the fraction by this before it prints it. */
export const AITER_SCALE = 0.85;
const AITER_SCALED_SINCE = 504;
const AITER_LONG_CONTEXT = 8192;

/** The printed value may not be the one that was passed. The model's own context length is not in the log. */
export function mayBeScaled(deployment: Pick<Deployment, 'flags' | 'release'>, flag: string): boolean {
  return (
    flag === '--mem-fraction-static' &&
    deployment.flags.get('--attention-backend') === 'aiter' &&
    deployment.release.to >= AITER_SCALED_SINCE &&
    (numberFlag(deployment, '--context-length') ?? Infinity) > AITER_LONG_CONTEXT
  );
}

export function numberFlag({ flags }: Pick<Deployment, 'flags'>, flag: string): number | undefined {
  const value = flags.get(flag);
  return typeof value === 'number' ? value : undefined;
}

export function isPd({ mode }: Deployment): boolean {
  return mode === 'prefill' || mode === 'decode';
}

export function isDeepSeekV4({ model, flags }: Deployment): boolean {
  return /deepseek.?v4/i.test(model) || flags.get('--attention-backend') === 'dsv4';
}
