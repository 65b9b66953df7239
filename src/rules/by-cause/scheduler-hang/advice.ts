import { remove, set } from '../../../deployment/change.js';
import { deploymentOf, numberFlag, type Deployment } from '../../../deployment/deployment.js';
import { timeOf } from '../../../model/entry.js';
import type { Problem } from '../../../model/finding.js';
import type { Advice, Restart } from '../../../model/rule.js';
import { formatDuration } from '../../../text/wording.js';
import { backAt } from '../../../track/history/history.js';
import type { Situation } from '../../advice/situation.js';
import { verifiedBy } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';
import { bypassInUse, bypassOnStack } from '../../advice/features.js';
import { buildBefore, PRECOMPILE_DEEPGEMM } from '../../advice/kernel-builds.js';
import { nameRanks } from '../../errors/ranks.js';
import { describeGroup, nameFrame, reportsOf, stacksOf, type StackGroup, type Stacks } from './stacks.js';

/** The longest builds, DeepGEMM's, take 10 to 20 minutes by SGLang's own notice. */
const TIME_TO_BUILD = 1800;

const toRun = verifiedBy('The same load runs with no pause in the batch lines.');
const toLearn = verifiedBy('With the stacks in its input, sgltriage names the rank that stuck.');

function waitForBuild(
  problem: Problem,
  deployment: Deployment,
  what: string,
  why = 'a kernel was being compiled',
): Advice {
  const [printed] = reportsOf(problem).flatMap((each) => figures(each, /watchdog_timeout=([\d.]+)/));
  const timeout = Number(printed ?? numberFlag(deployment, '--watchdog-timeout') ?? 0);
  const longer = set(deployment, '--watchdog-timeout', Math.max(TIME_TO_BUILD, 2 * timeout));
  const then = /deep_?gemm/i.test(what) ? PRECOMPILE_DEEPGEMM : 'keep the kernel cache between starts';
  return toRun(
    `Set ${longer?.text ?? 'a longer --watchdog-timeout'}: ${why}, which is no deadlock. So that it is built only once, ${then}.`,
    longer,
  );
}

/** A wait on the GPU or on all the other ranks does not show what is behind it, so these are things to try in turn. */
function suspects(deployment: Deployment, frames: readonly string[], why: string): Advice[] {
  const { parallel, flags, vendor, smi } = deployment;
  const bypass = bypassOnStack(deployment, frames) ?? bypassInUse(deployment);
  const hasGpu = flags.get('--device') !== 'cpu';
  // SGLang uses its own all-reduce only within one node.
  const usesOwn = (parallel.tp > 1 || flags.size === 0) && parallel.nodes === 1 && vendor !== 'ascend';
  const allReduce = usesOwn && hasGpu ? set(deployment, '--disable-custom-all-reduce') : null;
  const graphs = hasGpu ? set(deployment, '--disable-cuda-graph') : null;
  const [first, ...rest] = [
    ...(bypass ? [{ words: bypass.words, change: bypass.change }] : []),
    ...[allReduce, graphs].flatMap((change) => (change ? { words: `Add ${change.text}`, change } : [])),
  ].filter(({ words }, index, all) => all.findIndex((other) => other.words === words) === index);
  const check = hasGpu ? `Check ${smi} and journalctl -k for a GPU fault` : 'Check journalctl -k for a hardware fault';
  if (!first) return [toRun(frames.length > 0 ? `${check}: ${why}.` : `${check}.`)];
  return [
    toRun(`${first.words} and run the same load: ${why}. ${check} too.`, first.change),
    ...rest.map(({ words, change }) => toRun(`If it hangs again: ${words}.`, change)),
  ];
}

function otherNodes({ parallel }: Deployment): Advice[] {
  return parallel.nodes > 1
    ? [
        toLearn(
          `Give sgltriage the logs of all ${parallel.nodes} nodes together: every rank here is only waiting, so the one that stuck may be on another node.`,
        ),
      ]
    : [];
}

function forHiCache(deployment: Deployment, group: StackGroup): Advice[] {
  const bypass = bypassOnStack(deployment, group.frames);
  const off = bypass?.feature.startsWith('HiCache') ? bypass.change : remove(deployment, '--enable-hierarchical-cache');
  return off
    ? [
        toRun(
          `Remove ${off.text}, or upgrade SGLang: ${describeGroup(group)} that never completes, at ${nameFrame(group.frame)}. Ranks disagree about the cache, which is a bug.`,
          off,
        ),
      ]
    : [];
}

function forOneRank(deployment: Deployment, group: StackGroup): Advice[] {
  const bypass = bypassOnStack(deployment, group.frames) ?? bypassInUse(deployment);
  const where = `${describeGroup(group)} at ${nameFrame(group.frame)}`;
  const search = `search SGLang's issues for "${group.frame.function} hang"`;
  return [
    bypass
      ? toRun(`${bypass.words} and run the same load: ${where}. If it hangs again, ${search}.`, bypass.change)
      : toRun(`Upgrade SGLang: ${where}, and no setting avoids that code. If it hangs again, ${search}.`),
  ];
}

function fromStacks(problem: Problem, deployment: Deployment, { groups, odd, silent }: Stacks): Advice[] {
  const [group] = groups as [StackGroup];
  const who = nameRanks(group.ranks);
  if (group.activity === 'build') return [waitForBuild(problem, deployment, group.frames.join())];
  if (group.activity === 'build-lock') {
    return [
      toRun(
        `With the server stopped, delete the lock files in the kernel cache (~/.cache/flashinfer, ~/.cache/torch_extensions, aiter/jit/build): ${describeGroup(group)}, and no rank is seen to build.`,
      ),
      waitForBuild(problem, deployment, group.frames.join()),
    ];
  }
  if (silent.length > 0) {
    return [
      toLearn(
        `Find out what stopped ${nameRanks(silent)}, which the others wait for and which printed nothing. Before the restart, ps -eo pid,stat,cmd shows T if it was suspended and D if a driver holds it; journalctl -k shows GPU faults.`,
      ),
    ];
  }
  const hiCache = group.activity === 'hicache-collective' ? forHiCache(deployment, group) : [];
  if (hiCache.length > 0) return hiCache;
  if (group.activity === 'gpu') {
    const why = odd ? `a GPU kernel of ${who} never ends` : 'every rank waits for a GPU kernel that never ends';
    return [...(odd ? [] : otherNodes(deployment)), ...suspects(deployment, group.frames, why)];
  }
  if (odd || group.activity === 'other') return forOneRank(deployment, group);
  return [...otherNodes(deployment), ...suspects(deployment, group.frames, 'a collective never completes')];
}

function withoutStacks(problem: Problem, deployment: Deployment): Advice[] {
  const { root } = problem;
  const said = (pattern: RegExp): boolean =>
    reportsOf(problem).some(
      ({ text, following }) => text.startsWith('Pyspy') && pattern.test([text, ...following].join()),
    );
  const how = said(/Permission|not permitted/)
    ? 'Give the container SYS_PTRACE (docker run --cap-add SYS_PTRACE)'
    : 'Run pip install py-spy where the server runs';
  const bypass = bypassInUse(deployment);
  const meanwhile = bypass ? ` ${bypass.words} meanwhile: it is the first thing to suspect.` : '';
  const stacks = root.open
    ? toLearn(
        'Take stacks now, before the restart: for p in $(pgrep -f sglang::scheduler); do py-spy dump --pid $p; done > stacks.txt. Then run sgltriage stacks.txt.',
      )
    : toLearn(
        `${how}, so that the watchdog can log where each rank is: this log has no stacks.${meanwhile}`,
        bypass?.change,
      );
  // The first requests are those that compile kernels.
  if (root.match?.duringStart)
    return [waitForBuild(problem, deployment, '', 'warm-up may have been compiling kernels'), stacks];
  return [stacks, ...suspects(deployment, [], 'this may avoid the hang')];
}

export function cureSchedulerHang({ incident: problem }: Situation<unknown>): Advice[] {
  const { root } = problem;
  const deployment = deploymentOf(root.worker, root.run, root.match);
  const stacks = stacksOf(problem);
  if (stacks.groups.length > 0) return fromStacks(problem, deployment, stacks);
  const build = reportsOf(problem).map(buildBefore).find(Boolean);
  return build ? [waitForBuild(problem, deployment, build.text)] : withoutStacks(problem, deployment);
}

export function restart(problem: Problem): Restart | null {
  const { root, worker } = problem;
  if (root.harm !== 'down' || backAt(worker, root.run, root.end) < Infinity) return null;
  const { groups, odd, silent } = stacksOf(problem);
  const [group] = groups;
  if (group ? group.activity === 'build' : reportsOf(problem).some(buildBefore)) {
    const reason = root.run.death
      ? 'the watchdog may end the kernel build again; raise its timeout first'
      : 'a kernel is being compiled, and a restart would begin that again';
    return { answer: 'does-not-help', reason };
  }
  if (root.match?.duringStart) return null;
  const ranks = silent.length > 0 ? silent : odd && group ? group.ranks : [];
  const until = root.run.death ? timeOf(root.run.death) : root.end;
  // A log without a clock has no durations.
  const long = root.begin > 0 && until > root.begin ? ` for ${formatDuration((until - root.begin) / 1000)}` : '';
  const has = ranks.length > 1 ? 'have' : 'has';
  return {
    answer: 'helps',
    reason: root.run.death
      ? `${nameRanks(ranks)} hung${long}, and the server is down`
      : `${nameRanks(ranks)} ${has} been stuck${long}`,
  };
}
