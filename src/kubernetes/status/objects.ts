// Pods and events as the API has them: `-o json` and `-o yaml`.
import { statusOfEvent } from './events.js';
import { at, childrenAt, valueAt, wordsBelow, type Node } from './outline.js';
import { statusOfPod, type Container, type ContainerState, type Pod } from './pods.js';
import { timeIn, type StatusLine } from './statement.js';

function stateOf(parent: Node | undefined): ContainerState | null {
  const [state] = parent?.children ?? [];
  if (!state) return null;
  return {
    kind: state.key,
    cited: at(state, 'reason') ?? at(state, 'exitCode') ?? state,
    reason: valueAt(state, 'reason'),
    message: valueAt(state, 'message'),
    exitCode: parseInt(valueAt(state, 'exitCode')),
    started: timeIn(valueAt(state, 'startedAt')),
    finished: timeIn(valueAt(state, 'finishedAt')),
  };
}

function containersOf(object: Node, specs: string, statuses: string): Container[] {
  const [inSpec, inStatus] = [childrenAt(object, 'spec', specs), childrenAt(object, 'status', statuses)];
  const names = new Set([...inSpec, ...inStatus].map((each) => valueAt(each, 'name')));
  return [...names].map((name) => {
    const [spec, status] = [inSpec, inStatus].map((list) => list.find((each) => valueAt(each, 'name') === name));
    return {
      name,
      image: valueAt(spec, 'image') || valueAt(status, 'image'),
      command: `${wordsBelow(at(spec, 'command'))} ${wordsBelow(at(spec, 'args'))}`,
      resources: wordsBelow(at(spec, 'resources')),
      memoryLimit: valueAt(spec, 'resources', 'limits', 'memory'),
      state: stateOf(at(status, 'state')),
      lastState: stateOf(at(status, 'lastState')),
      ready: at(status, 'ready') ? valueAt(status, 'ready') === 'true' : null,
      restarts: at(status, 'restartCount'),
    };
  });
}

export function podOf(object: Node): Pod {
  const condition = (type: string, status: string): Node | undefined =>
    childrenAt(object, 'status', 'conditions').find(
      (each) => valueAt(each, 'type') === type && valueAt(each, 'status') === status,
    );
  const changed = (node: Node | undefined): number | null => timeIn(valueAt(node, 'lastTransitionTime'));
  const disruption = condition('DisruptionTarget', 'True');
  const verdicts = [at(object, 'status'), disruption, condition('PodScheduled', 'False')].flatMap((node) => {
    const cited = at(node, 'reason');
    const time = changed(node) ?? changed(disruption);
    return cited ? { cited, reason: cited.value, message: valueAt(node, 'message'), time } : [];
  });
  // Its time is that at which the grace period ends.
  const deletion = at(object, 'metadata', 'deletionTimestamp');
  return {
    name: valueAt(object, 'metadata', 'name'),
    started: timeIn(valueAt(object, 'status', 'startTime') || valueAt(object, 'metadata', 'creationTimestamp')),
    readySince: changed(condition('Ready', 'True')),
    verdicts: deletion ? [...verdicts, { cited: deletion, reason: 'Terminating', message: '', time: null }] : verdicts,
    containers: containersOf(object, 'containers', 'containerStatuses'),
    initContainers: containersOf(object, 'initContainers', 'initContainerStatuses'),
  };
}

/** The items of the API's own lists have no `kind`, so an object is known by its fields. Other kinds give nothing. */
export function statusOfObject(object: Node): StatusLine[] {
  const subject = at(object, 'involvedObject') ?? at(object, 'regarding');
  if (!subject)
    return /^(?:Pod)?$/.test(valueAt(object, 'kind')) && valueAt(object, 'metadata', 'name')
      ? statusOfPod(podOf(object))
      : [];
  const message = at(object, 'message') ?? at(object, 'note');
  if (!message || valueAt(subject, 'kind') !== 'Pod') return [];
  const times = [['series', 'lastObservedTime'], ['lastTimestamp'], ['deprecatedLastTimestamp'], ['eventTime']];
  return statusOfEvent(message, {
    pod: valueAt(subject, 'name'),
    reason: valueAt(object, 'reason'),
    message: message.value,
    part: valueAt(subject, 'fieldPath'),
    time: times.map((path) => timeIn(valueAt(object, ...path))).find(Boolean) ?? null,
    age: 0,
  });
}
