// What a pod's status says, whichever form it came in.
import type { PodFact } from '../../model/pod.js';
import type { Node } from './outline.js';
import { statusLine, type Cited, type Said, type StatusLine } from './statement.js';

export interface ContainerState {
  kind: string;
  cited: Cited;
  reason: string;
  message: string;
  exitCode: number | null;
  started: number | null;
  finished: number | null;
}

export interface ContainerSpec {
  name: string;
  image: string;
  command: string;
  resources: string;
}

export interface Container extends ContainerSpec {
  memoryLimit: string;
  state: ContainerState | null;
  lastState: ContainerState | null;
  ready: boolean | null;
  restarts: Node | undefined;
}

export interface Pod {
  name: string;
  started: number | null;
  readySince: number | null;
  /** What has become of the pod as a whole. */
  verdicts: { cited: Cited; reason: string; message: string; time: number | null }[];
  containers: Container[];
  initContainers: Container[];
}

const MEANINGS: readonly [RegExp, PodFact['what']][] = [
  [/^OOMKilled$/, 'oom-killed'],
  [/^Evicted$/, 'evicted'],
  [/^CrashLoopBackOff$/, 'back-off'],
  [/^(?:Preempt|Terminated$|(?:Node)?Shutdown$|NodeLost$|DeletionBy)/, 'disrupted'],
  [/^(?:Terminating|EvictionByEvictionAPI)/, 'deleted'],
  [
    /^(?:ErrImage|ImagePullBackOff|InvalidImageName|(?:Create|Run)Container\w{0,9}Error|StartError|ContainerCannotRun|Unschedulable|UnexpectedAdmissionError|OutOf|Init:(?!\d))/,
    'cannot-start',
  ],
];

/** What a reason means, as a status or the STATUS column gives it. */
export function meaningOf(reason: string): PodFact['what'] | undefined {
  return MEANINGS.find(([pattern]) => pattern.test(reason))?.[1];
}

function signOf({ name, image, command, resources }: ContainerSpec): PodFact['sign'] {
  if (/sgl/i.test(`${name} ${image}`) || /sglang(?:_router)?\.launch|sglang +serve/.test(command)) return 'sglang';
  return /gpu|ascend|npu/i.test(resources) ? 'gpu' : image ? 'other' : 'unseen';
}

/** A sidecar's end is not the server's. With nothing to go by, the first container is the main one. */
export function serversAmong<Each extends ContainerSpec>(containers: readonly Each[]): Each[] {
  const likely = containers.filter((each) => /sglang|gpu/.test(signOf(each)) && !/exporter|sidecar/.test(each.name));
  return likely.length > 0 ? likely : containers.slice(0, 1);
}

function ofContainer(pod: Pod, container: Container): StatusLine[] {
  const { name, state, lastState, ready, memoryLimit } = container;
  const say = (cited: Cited, said: Omit<Said, 'pod'>): StatusLine =>
    statusLine(cited, { pod: pod.name, container: name, sign: signOf(container), ...said });

  function ofState(each: ContainerState | null, current: boolean): StatusLine[] {
    // The kubelet says this of the containers of a pod that it has evicted, with an exit code that it makes up.
    if (!each || each.reason === 'ContainerStatusUnknown') return [];
    const { kind, cited, reason, exitCode, started, finished } = each;
    if (kind === 'running')
      return [say(cited, { what: 'running', current, time: started, ready, since: pod.readySince })];
    const what = meaningOf(reason) ?? (kind === 'terminated' ? 'exited' : undefined);
    // The message of a container that has run may be the end of its log, with whatever that holds.
    const detail = what === 'cannot-start' ? [reason, each.message].filter(Boolean).join(': ') : '';
    const time = kind === 'terminated' ? finished : (lastState?.finished ?? (lastState ? null : pod.started));
    return what ? [say(cited, { what, current, time, since: started, exitCode, memoryLimit, detail })] : [];
  }

  const { restarts } = container;
  const counted = { restarts: Number(restarts?.value), current: true, time: state?.started ?? lastState?.finished };
  return [
    ...ofState(lastState, false),
    ...ofState(state, true),
    ...(restarts ? [say(restarts, { what: 'restarted', ...counted })] : []),
  ];
}

export function statusOfPod(pod: Pod): StatusLine[] {
  const servers = serversAmong(pod.containers);
  const whole = { pod: pod.name, current: true, sign: servers[0] && signOf(servers[0]) };
  const verdicts = pod.verdicts.flatMap(({ cited, reason, message, time }) => {
    const what = meaningOf(reason);
    const detail = what === 'cannot-start' ? [reason, message].filter(Boolean).join(': ') : message;
    return what ? statusLine(cited, { ...whole, what, detail, time: time ?? servers[0]?.state?.finished }) : [];
  });
  const hasRun = servers.some(({ state, lastState }) => lastState ?? state?.started);
  const blocked = (hasRun ? [] : pod.initContainers).flatMap(({ name, state }) => {
    const fails = state && (state.kind === 'terminated' ? state.exitCode !== 0 : meaningOf(state.reason));
    const detail = `its init container ${name} fails: ${state?.reason}`;
    return fails ? statusLine(state.cited, { ...whole, what: 'cannot-start', detail, time: pod.started }) : [];
  });
  return [...verdicts, ...blocked, ...servers.flatMap((container) => ofContainer(pod, container))];
}
