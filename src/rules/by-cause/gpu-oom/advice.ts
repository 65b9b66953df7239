import { set, type Change } from '../../../deployment/change.js';
import { isPd, mayBeScaled, numberFlag, type Deployment } from '../../../deployment/deployment.js';
import type { Match } from '../../../model/observed.js';
import type { Advice } from '../../../model/rule.js';
import { capitalised, formatNumber } from '../../../text/wording.js';
import type { Situation } from '../../advice/situation.js';
import { hundredths, now, verifiedBy } from '../../advice/wording.js';
import { overAllRanks } from '../../advice/pools.js';
import { framesOf, struckAtStart } from '../../errors/exceptions.js';
import { deviceMemory, type DeviceMemory } from './figures.js';

const FRACTION = '--mem-fraction-static';
const CHUNK = '--chunked-prefill-size';
const USUAL_FRACTION = 0.85;
const STEP = { least: 0.05, most: 0.2 };
/** Smaller chunks than this, on one rank, slow prefill badly and save little. */
const SMALLEST_CHUNK = 1024;
const USUAL_CHUNK = 4096;
/** A CUDA context, NCCL and DeepEP take less than this share of a GPU, so more is another process's. */
const ANOTHER_PROCESS = 0.25;
/** Less than this share of a GPU in unusable pieces is ordinary. */
const FRAGMENTED = 0.05;

const HAD_ROOM = 'more was free than was asked for, so suspect fragmentation or memory that the driver holds back';

const cure = verifiedBy('The server starts and survives the same load, with a few GB of each GPU free.');

/** A clause that begins with a verb. Null when there is nothing left to gain from it. */
type MemoryStep = { words: string; change?: Change | null } | null;
type MemorySteps = (deployment: Deployment, match: Match, memory: DeviceMemory) => MemoryStep[];

function step(deployment: Deployment, flag: string, value: number, note = now(deployment, flag)): MemoryStep {
  const change = set(deployment, flag, value);
  return change && { words: `set ${change.text}${note}`, change };
}

function lowerFraction(deployment: Deployment, { wanted, free, total }: DeviceMemory): MemoryStep {
  const short = free > wanted ? 0 : wanted;
  const by = Math.min(Math.max(Math.ceil((100 * short) / total) / 100 || 0, STEP.least), STEP.most);
  const fraction = numberFlag(deployment, FRACTION);
  if (fraction === undefined)
    return { words: `lower ${FRACTION} by ${by} (if it is not set, try ${hundredths(USUAL_FRACTION - by)})` };
  const value = hundredths(fraction - by);
  const { weightsGb = 0, freeAtStartGb = 1 } = deployment.resolved;
  // The weights come out of the same share. Below them the server refuses to start.
  if (value < weightsGb / freeAtStartGb + 0.02) return null;
  if (mayBeScaled(deployment, FRACTION)) return step(deployment, FRACTION, value);
  return { words: `lower ${FRACTION} from ${fraction} to ${value}`, change: set(deployment, FRACTION, value) };
}

function smallerChunks(deployment: Deployment): MemoryStep {
  const chunk = numberFlag(deployment, CHUNK);
  if (chunk === undefined) return { words: `halve ${CHUNK} (if it is not set, try ${USUAL_CHUNK})` };
  if (chunk <= 0) return step(deployment, CHUNK, overAllRanks(deployment, USUAL_CHUNK).total);
  const { total: least } = overAllRanks(deployment, SMALLEST_CHUNK);
  const half = Math.floor(chunk / 2 / least) * least;
  return half > 0 ? step(deployment, CHUNK, half) : null;
}

function fewerRunning(deployment: Deployment, { worker, run }: Match): MemoryStep {
  const batches = run === worker.runs.at(-1) ? worker.latest() : [];
  const running = Math.max(0, ...batches.map(({ batch }) => batch.running || 0));
  if (running === 0) return { words: `lower --max-running-requests${now(deployment, '--max-running-requests')}` };
  const { total, note } = overAllRanks(deployment, 0.75 * running);
  // A handful of requests is not what filled the GPU.
  return running < 8 ? null : step(deployment, '--max-running-requests', total, note);
}

function smallerGraphs(deployment: Deployment, flag: string, oldFlag: string, usual: number): MemoryStep {
  const largest = numberFlag(deployment, flag) ?? numberFlag(deployment, oldFlag);
  return largest === 1
    ? null
    : step(deployment, flag, largest ? Math.floor(largest / 2) : usual, largest ? ` (now ${largest})` : '');
}

const decodeGraphs = (deployment: Deployment): MemoryStep =>
  smallerGraphs(deployment, '--cuda-graph-max-bs-decode', '--cuda-graph-max-bs', 16);

function evict({ smi, visibleDevices }: Deployment, holds: string): Advice {
  return cure(`Free these GPUs or choose others with ${visibleDevices}: ${holds}. ${smi} shows which process it is.`);
}

function defragment(deployment: Deployment, { fragmented, total, free, wanted }: DeviceMemory): Advice[] {
  // Expandable segments cannot be registered for a KV transfer, nor paused by the memory saver.
  const clashes = isPd(deployment) || deployment.flags.get('--enable-memory-saver') === true;
  const name = deployment.vendor === 'ascend' ? 'PYTORCH_NPU_ALLOC_CONF' : 'PYTORCH_CUDA_ALLOC_CONF';
  const suspected = fragmented > FRAGMENTED * total || free > wanted;
  const change = suspected && !clashes ? set(deployment, name, 'expandable_segments:True') : null;
  return change ? [cure(`If it recurs, try ${change.text}: free memory is in pieces too small to use.`, change)] : [];
}

/** The match gives the reason for the steps in `with`. */
function advise(steps: MemorySteps): (situation: Situation) => Advice[] {
  return ({ deployment, match, argument: why }) => {
    const memory = deviceMemory(match);
    const hadRoom = memory.free > memory.wanted;
    const all = steps(deployment, match, memory).flatMap((each) => each ?? []);
    const taken = hadRoom ? all.slice(0, 1) : all;
    const words = taken.map((each) => each.words).join(', and ') || 'double --tp-size or use a quantised checkpoint';
    const shared = memory.elsewhere > ANOTHER_PROCESS * memory.total;
    const held = `${formatNumber(memory.elsewhere)} GB`;
    // The HTTP process prepares images on a GPU that its own scheduler has nearly filled.
    const besideScheduler =
      !match.rank &&
      !struckAtStart(match) &&
      memory.elsewhere > memory.total / 2 &&
      !framesOf(match).some((frame) => /scheduler|model_runner/.test(frame));
    const lower = shared && besideScheduler && lowerFraction(deployment, memory);
    if (lower)
      return [
        cure(
          `${capitalised(lower.words)}: the process that holds ${held} of this GPU is probably the server's own scheduler, which leaves its HTTP process no room. ${deployment.smi} shows which it is.`,
          lower.change,
        ),
        evict(deployment, 'if that process is not this server'),
      ];
    return [
      ...(shared ? [evict(deployment, `something else holds ${held} of this one`)] : []),
      cure(`${capitalised(words)}: ${hadRoom ? HAD_ROOM : why}.`, ...taken.map(({ change }) => change)),
      ...defragment(deployment, memory),
    ];
  };
}

export function freeUnbalancedGpus({ deployment }: Situation): Advice {
  return evict(deployment, 'another process holds memory on some of them');
}

export const oomInWeights = advise((deployment) => {
  const tp = numberFlag(deployment, '--tp-size');
  return [tp ? { words: `use ${2 * tp} GPUs (--tp-size ${2 * tp}) or a quantised checkpoint` } : null];
});

export const oomInDecodeGraphs = advise((deployment, _, memory) => [
  lowerFraction(deployment, memory),
  decodeGraphs(deployment),
]);

export const oomInPrefillGraphs = advise((deployment, _, memory) => [
  lowerFraction(deployment, memory),
  smallerGraphs(deployment, '--cuda-graph-max-bs-prefill', '--piecewise-cuda-graph-max-tokens', SMALLEST_CHUNK),
]);

export const oomInPools = advise((deployment, _, memory) => [lowerFraction(deployment, memory)]);

export const oomInLogprobs = advise((deployment, _, memory) => [
  lowerFraction(deployment, memory),
  { words: 'have callers set logprob_start_len' },
]);

export const oomInVision = advise((deployment, _, memory) => [
  lowerFraction(deployment, memory),
  { words: 'send fewer or smaller images and frames' },
]);

export const oomInPrefill = advise((deployment, _, memory) => [
  lowerFraction(deployment, memory),
  smallerChunks(deployment),
]);

export const oomInDecode = advise((deployment, match, memory) => [
  lowerFraction(deployment, memory),
  fewerRunning(deployment, match),
]);

export const oomInAnyPhase = advise((deployment, match, memory) => [
  lowerFraction(deployment, memory),
  match.duringStart
    ? decodeGraphs(deployment)
    : deployment.mode === 'decode'
      ? fewerRunning(deployment, match)
      : smallerChunks(deployment),
]);
