import { set, type Change } from '../../deployment/change.js';
import { deploymentOf, numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { hundredths, now, verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { framesOf, struckAtStart } from '../errors/exceptions.js';
import { bypassInUse, bypassOnStack } from '../advice/features.js';
import { matchesOf } from '../findings/findings.js';
import { againIfAtStart, ownCure } from '../advice/last-resort.js';
import { nanCrashCures } from '../advice/nan.js';
import { lineNear } from '../errors/neighbours.js';

const toAvoid = verifiedBy('The same requests run clean.');

/** SGLang's tuning guide wants 5 GB or more free after start-up, and its FAQ says that too little can show as this fault. */
const TOO_LITTLE_FREE_GB = 2;
const FRACTION_STEP = 0.05;

function lowerFraction(deployment: Deployment): { words: string; change: Change | null } {
  const fraction = numberFlag(deployment, '--mem-fraction-static');
  const change = fraction ? set(deployment, '--mem-fraction-static', hundredths(fraction - FRACTION_STEP)) : null;
  const words = change
    ? `Set ${change.text}${now(deployment, '--mem-fraction-static')}`
    : `Lower --mem-fraction-static by ${FRACTION_STEP}`;
  return { words, change };
}

function replay(deployment: Deployment): Advice {
  const blocking =
    set(deployment, 'CUDA_LAUNCH_BLOCKING', 1) ??
    set(deployment, 'AMD_SERIALIZE_KERNEL', 3) ??
    set(deployment, 'ASCEND_LAUNCH_BLOCKING', 1);
  const graphs = set(deployment, '--disable-cuda-graph');
  const settings = [graphs, blocking].flatMap((change) => change?.text ?? []).join(' and ');
  return verifiedBy('The replay runs clean, or fails in one named kernel.')(
    `Replay the load on a spare server${settings && ` with ${settings}`}. Faults are reported late, and this slow run stops in the kernel at fault.`,
    graphs,
    blocking,
  );
}

/** What to try when the fault itself names no cure, likeliest first. */
export function findTheKernel({ incident: problem }: Situation): Advice[] {
  const matches = matchesOf(problem.findings).filter(({ ruleId }) => ruleId === problem.root.ruleId);
  // A kernel line has no flags and no frames. The server's own report of the same fault has.
  const own = matches.find(({ exception }) => exception) ?? matches.find(({ worker }) => worker === problem.worker);
  const run = own?.run ?? problem.findings.find(({ worker }) => worker === problem.worker)?.run ?? problem.root.run;
  const deployment = deploymentOf(problem.worker, run, own ?? problem.root.match);
  // A library that checks its own launch names its source file, which is surer than any frame.
  const named = bypassOnStack(deployment, [problem.root.match?.text ?? '']);
  const onStack =
    own &&
    bypassOnStack(
      deployment,
      framesOf(own).filter((frame) => !frame.includes('overlap_')),
    );
  const bypass = named ?? onStack ?? bypassInUse(deployment);
  const why = named
    ? 'the fault is in'
    : onStack
      ? 'the fault was noticed in'
      : 'the log names no kernel, so first rule out';
  const free = deployment.resolved.freeWhenBuiltGb;
  const lower = lowerFraction(deployment);
  const tight = free !== undefined && free < TOO_LITTLE_FREE_GB;
  const scarce = tight ? `only ${free} GB was free after start-up, and ` : '';
  const shortOfMemory = toAvoid(`${lower.words}: ${scarce}a lack of memory can show as this fault.`, lower.change);
  return [
    ...(tight && !named ? [shortOfMemory] : []),
    ...(bypass
      ? [
          toAvoid(
            `${bypass.words} and run the same ${own && struckAtStart(own) ? 'start' : 'load'}: ${why} ${bypass.feature}. A newer SGLang may have the fix.`,
            bypass.change,
          ),
        ]
      : []),
    replay(deployment),
    toAvoid(`If the fault keeps to one GPU, test that GPU: ${deployment.smi} and journalctl -k show its errors.`),
    ...(free === undefined ? [shortOfMemory] : []),
  ];
}

export function avoidPeerAccess({ deployment }: Situation): Advice {
  const change = set(deployment, '--enable-p2p-check') ?? set(deployment, '--disable-custom-all-reduce');
  const cure = change ? `Add ${change.text}` : `Choose GPUs that ${deployment.smi} shows as linked`;
  return toAvoid(`${cure}: these GPUs cannot reach each other's memory.`, change);
}

export function bypassUncapturable({ deployment, match }: Situation): Advice | Advice[] {
  const bypass = bypassOnStack(deployment, framesOf(match));
  if (!bypass) return [];
  const { words, feature, change } = bypass;
  return toAvoid(`${words}: a call in ${feature} cannot be captured. This is no lack of memory.`, change);
}

export function freeBusyGpu(situation: Situation): Advice | Advice[] {
  const { deployment, match } = situation;
  // A context that an earlier fault has broken gives this error too.
  if (match.run.batches > 0 || lineNear(match, /launch failure|illegal/)) return findTheKernel(situation);
  return toAvoid(
    `Look for another process on the GPU with ${deployment.smi}, and for the compute mode Exclusive_Process, which admits only one: nvidia-smi -c DEFAULT lifts it.`,
  );
}

export const nanAssertionCures = ({ deployment }: Situation): Advice[] => nanCrashCures(deployment);

export const cureThatFaultNames = ({ deployment, match }: Situation): Advice[] => ownCure(match, deployment);

export function describeDeviceAssertion({ text }: Match): string {
  return `a GPU kernel asserts: ${text.slice(text.indexOf('Assertion `') + 'Assertion '.length)}`;
}

export const cudaFaultDetector = defineDetector({ restart: againIfAtStart });
