// What the stack dumps of a hang show: where each rank is, and which one the others are waiting for.
import { timeOf } from '../../../model/entry.js';
import type { Frame, Stack } from '../../../model/neighbourhood.js';
import type { Match } from '../../../model/observed.js';
import type { StepDraft, Problem } from '../../../model/finding.js';
import { groupBy } from '../../../util/group-by.js';
import { formatDuration } from '../../../text/wording.js';
import { workBefore } from '../../../track/history/history.js';
import { nameRanks, silentRanks } from '../../errors/ranks.js';

export type Activity = 'build' | 'build-lock' | 'hicache-collective' | 'collective' | 'gpu' | 'other';

/** Ranks that are at the same place. */
export interface StackGroup {
  ranks: string[];
  activity: Activity;
  /** The innermost frame that is not a library's way of waiting. */
  frame: Frame;
  /** One rank's frames as `path:function`, outermost first. */
  frames: string[];
  stack: Stack;
}

export interface Stacks {
  /** The one that explains most comes first. */
  groups: StackGroup[];
  /** Whether the first group is where the others are not. */
  odd: boolean;
  /** Ranks that gave no stack while the rest wait for them. */
  silent: string[];
}

/** The parent dumps stacks too, after it has waited for the GPUs to settle. */
const LAST_DUMP = 120_000;
const NAMED_GROUPS = 3;

const BUILD_LOCK = /file_baton\.py|filelock\//;
const BUILD =
  /:(?:_?run_ninja\w*|build_ninja|build_module|build_and_load|_jit_compile|make_cubin|_\w*compile_deep_gemm\w*)$|compiler\/compiler\.py:compile$|_inductor\/(?:compile_fx|async_compile|codecache)|Compiler::build|deep_gemm\/jit\/compiler/;
const COLLECTIVE =
  /distributed_c10d|pynccl|all_reduce\w*\.py|shm_broadcast|parallel_state|communication_op|deep_ep\/|c10d::|gloo::/;
const GPU_WAIT = /[sS]ynchronize|graphs\.py:replay|libcuda|libamdhip|libhsa|libascendcl/;
const HICACHE = /hiradix|hi_mamba|cache_controller|hicache/;
const LIBRARY =
  /^(?:.*\/)?(?:torch|torch_npu|zmq|filelock)\/|(?:^|\/)(?:subprocess|threading|selectors|queue|file_baton|parallel_state|communication_op)\.py|:(?:broadcast_pyobj|point_to_point_pyobj|wrapper)$/;

const DOING: Record<Activity, string> = {
  build: 'compiling a kernel',
  'build-lock': "waiting for a kernel build's lock",
  'hicache-collective': 'in a HiCache collective',
  collective: 'waiting in a collective',
  gpu: 'waiting for the GPU',
  other: 'stuck',
};
/** A rank that is doing something holds up those that only wait. */
const SUSPICION: readonly Activity[] = ['build', 'build-lock', 'hicache-collective', 'other', 'gpu', 'collective'];

const spelt = ({ file, function: name }: Frame): string => `${file}:${name}`;

function activityOf({ frames }: Stack): Activity {
  const anywhere = (pattern: RegExp): boolean => frames.some((frame) => pattern.test(spelt(frame)));
  // Native frames lie inside the first Python one.
  const python = frames.findIndex(({ native }) => !native);
  const innermost = frames.slice(0, python < 0 ? undefined : python + 1).map(spelt);
  if (anywhere(BUILD_LOCK)) return 'build-lock';
  if (anywhere(BUILD)) return 'build';
  if (innermost.some((frame) => COLLECTIVE.test(frame))) return anywhere(HICACHE) ? 'hicache-collective' : 'collective';
  return innermost.some((frame) => GPU_WAIT.test(frame)) ? 'gpu' : 'other';
}

function placeOf({ frames }: Stack): Frame {
  return frames.find((frame) => !frame.native && !LIBRARY.test(spelt(frame))) ?? (frames[0] as Frame);
}

/** What the problem's servers printed from the start of the hang until they were ended. */
export function reportsOf({ log, findings, root, end }: Problem): Match[] {
  const runs = new Set(
    findings.flatMap(({ run, worker }) => (worker !== root.worker || run === root.run ? [run] : [])),
  );
  return log.matches.filter(
    ({ run, first, last }) => runs.has(run) && timeOf(last) >= root.begin && timeOf(first) <= end + LAST_DUMP,
  );
}

export function stacksOf(problem: Problem): Stacks {
  const reports = reportsOf(problem);
  const dumps = reports.flatMap(({ stacks, worker }) =>
    stacks.flatMap((stack) => (stack.kind === 'dump' && stack.frames.length > 0 ? { stack, worker } : [])),
  );
  // Later dumps show a rank after the others have been ended.
  const byProcess = groupBy(dumps, ({ stack, worker }) =>
    [worker.name, stack.rank || stack.pid || stack.frames[0]?.logLine.order].join(),
  );
  const firsts = [...byProcess.values()].flatMap(([first]) => first?.stack ?? []);
  const groups = [...groupBy(firsts, (stack) => activityOf(stack) + spelt(placeOf(stack))).values()].map((stacks) => {
    const one = stacks[0] as Stack;
    const ranks = stacks.map(({ rank }) => rank);
    return {
      ranks,
      activity: activityOf(one),
      frame: placeOf(one),
      frames: one.frames.map(spelt).reverse(),
      stack: one,
    };
  });
  const suspicion = ({ activity }: StackGroup): number => SUSPICION.indexOf(activity);
  // A build or HiCache explains a hang however many are in it. Otherwise the few hold up the many.
  const telling = (group: StackGroup): number => Math.min(suspicion(group), SUSPICION.indexOf('other'));
  groups.sort((a, b) => telling(a) - telling(b) || a.ranks.length - b.ranks.length || suspicion(a) - suspicion(b));
  const [first, second] = groups;
  const odd = Boolean(
    first && second && (first.ranks.length < second.ranks.length || first.activity !== second.activity),
  );
  const allWait = groups.length > 0 && groups.every(({ activity }) => /collective|gpu/.test(activity));
  const ownReports = reports.filter(({ ruleId, run }) => ruleId === problem.root.ruleId && run === problem.root.run);
  return { groups, odd, silent: allWait && !odd ? silentRanks(ownReports) : [] };
}

/** The rank whose watchdog speaks first is usually one that waits for the stuck one. */
export function stuckRank(problem: Problem): string {
  const { groups, odd, silent } = stacksOf(problem);
  if (groups.length === 0) return problem.root.rank;
  const [only = '', ...others] = odd ? (groups[0]?.ranks ?? []) : silent;
  return others.length === 0 ? only : '';
}

export function nameFrame({ function: name, file }: Frame): string {
  return `${name} (${file.slice(file.lastIndexOf('/') + 1)})`;
}

/** `TP2 is in a HiCache collective`. */
export function describeGroup({ ranks, activity }: StackGroup): string {
  return `${nameRanks(ranks)} ${ranks.length > 1 ? 'are' : 'is'} ${DOING[activity]}`;
}

export function narrate(problem: Problem): StepDraft<'scheduler-hang'>[] {
  const { root, worker } = problem;
  const { match } = root;
  const work = match && workBefore(worker, timeOf(match.first));
  const lastWork = work && timeOf(work) >= root.explainsFrom - 60_000 ? work : undefined;
  const { groups, silent } = stacksOf(problem);
  if (!lastWork && groups.length === 0) return [];

  const shown = groups.slice(0, NAMED_GROUPS);
  const silence = lastWork && match && formatDuration((timeOf(match.first) - timeOf(lastWork)) / 1000);
  const parts = [
    ...(silence ? [`the scheduler stops: no batch for ${silence} after this one`] : match ? [] : [root.summary]),
    ...shown.map((group) => `${describeGroup(group)} at ${nameFrame(group.frame)}`),
    ...(silent.length > 0 ? [`${nameRanks(silent)} gave no stack`] : []),
  ];
  const dated = lastWork ? [lastWork] : match ? [] : root.logLines;
  const logLines = [...dated, ...shown.map(({ frame }) => frame.logLine), ...(match ? [match.first] : [])];
  return [{ id: 'scheduler-hang', role: 'cause', summary: parts.join('; '), logLines }];
}
