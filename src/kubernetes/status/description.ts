// `kubectl describe pod`.
import { UNNAMED_POD } from '../../model/pod.js';
import { statusOfEvent } from './events.js';
import { at, childrenAt, StatusNode, valueAt, wordsBelow, type Node } from './outline.js';
import { statusOfPod, type Container, type ContainerState } from './pods.js';
import { timeIn, type Cited, type StatusLine } from './statement.js';
import { AGE, ageOf } from './tables.js';

const EVENT_ROW = new RegExp(String.raw`^(?:Normal|Warning) +(\w{1,80}) +(${AGE}) +\S{1,200}(?:, \S{1,253})? +(.*)`);
/** Newer releases name the container before the message. */
const PART = /^(spec\.\w{1,30}\{[\w-]{1,63}\}): /;

function stateOf(state: Node | undefined): ContainerState | null {
  if (!state) return null;
  return {
    kind: state.value.toLowerCase(),
    cited: at(state, 'Reason') ?? state,
    reason: valueAt(state, 'Reason'),
    message: valueAt(state, 'Message'),
    exitCode: parseInt(valueAt(state, 'Exit Code')),
    started: timeIn(valueAt(state, 'Started')),
    finished: timeIn(valueAt(state, 'Finished')),
  };
}

function containerOf(node: Node): Container {
  return {
    name: node.key,
    image: valueAt(node, 'Image'),
    command: `${wordsBelow(at(node, 'Command'))} ${wordsBelow(at(node, 'Args'))}`,
    resources: wordsBelow(at(node, 'Limits')),
    memoryLimit: valueAt(node, 'Limits', 'memory'),
    state: stateOf(at(node, 'State')),
    lastState: stateOf(at(node, 'Last State')),
    ready: at(node, 'Ready') ? valueAt(node, 'Ready') === 'True' : null,
    restarts: at(node, 'Restart Count'),
  };
}

/** The description of a node, a Deployment or anything else gives nothing. */
export function statusOfDescription(root: Node): StatusLine[] {
  if (!['Containers', 'Node', 'Reason'].some((key) => at(root, key))) return [];
  const name = valueAt(root, 'Name');
  const verdicts = [at(root, 'Reason'), at(root, 'Status')].flatMap((cited) =>
    cited ? { cited, reason: cited.value, message: valueAt(root, 'Message'), time: null } : [],
  );
  const events = childrenAt(root, 'Events').flatMap((row) => {
    const [, reason = '', age = '', said = ''] = EVENT_ROW.exec(row.text) ?? [];
    const [message, part] = [said.replace(PART, ''), PART.exec(said)?.[1] ?? ''];
    return statusOfEvent(row, { pod: name, reason, message, part, time: null, age: ageOf(age) });
  });
  const own = statusOfPod({
    name,
    started: timeIn(valueAt(root, 'Start Time')),
    readySince: null,
    verdicts,
    containers: childrenAt(root, 'Containers').map(containerOf),
    initContainers: childrenAt(root, 'Init Containers').map(containerOf),
  });
  return [...own, ...events];
}

const OF_CONTAINER = /^(?:(?:Last )?State|Ready|Restart Count|Limits|Requests):/;
const BELOW_THOSE = /^(?:Reason|Exit Code|Started|Finished|memory):/;

/** What `| grep -A5 State` or a paste leaves of a description. Its indentation is not to be trusted, so keys set the depth. */
export class DescriptionPiece {
  private readonly outline: StatusNode;

  constructor(sink: (status: StatusLine) => void) {
    const pod = { name: UNNAMED_POD, started: null, readySince: null, verdicts: [], initContainers: [] };
    this.outline = new StatusNode('description', (root) =>
      statusOfPod({ ...pod, containers: [containerOf(root)] }).forEach(sink),
    );
  }

  add({ text, line }: Cited): void {
    const bare = text.trim();
    if (OF_CONTAINER.test(bare)) this.outline.add({ text: bare, line });
    else if (BELOW_THOSE.test(bare)) this.outline.add({ text: ` ${bare}`, line });
  }

  end(): void {
    this.outline.end();
  }
}
