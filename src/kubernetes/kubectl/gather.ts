// `-l`: the status, events and logs of the pods that a selector matches.
import type { Entry } from '../../model/entry.js';
import { describeError } from '../../util/errors.js';
import type { Notes } from '../../text/notes.js';
import { LineSplitter } from '../../sources/lines.js';
import type { Chunks } from '../../sources/chunks.js';
import type { Unreadable } from '../../sources/find.js';
import type { Source } from '../../sources/source.js';
import { TemporaryFile } from '../../sources/temporary-file.js';
import { kubectl, NODE_SILENT } from './kubectl.js';
import { podOf } from '../status/objects.js';
import { StatusNode } from '../status/outline.js';
import { deploymentPodIn } from '../status/pod-names.js';
import { serversAmong, type Pod } from '../status/pods.js';

/** A call spends most of its time waiting, on a login helper and then on the node. */
const CALLS_AT_ONCE = 6;
/** The log of a container that was cleared away, or of a pod that went while the others were read. */
const GONE = /not found|NotFound|is waiting to start|is terminated|is not available/;
/** The kubelet has already answered 200 when it finds the file gone, so it says so in place of the log. */
const GONE_AS_BODY = /^(?:\[\S+\] )?(?:unable to retrieve container logs|failed to try resolving symlinks)/;
const UNREAD = { unread: true };

export interface PodSelection {
  selector: string;
  namespace?: string;
  /** The start of the window. A log that ended before it is not missed. */
  since?: number;
  signal?: AbortSignal;
}

interface Call {
  name: string;
  args: string[];
  ended?: number | null;
}

/** Sources may be read twice, and nothing says when they are done with. */
const spools = new FinalizationRegistry<TemporaryFile>((file) => file.close());

/** Keeps each call's output on disk, so that the calls can run side by side and be read in the order of their times. */
class Fetcher {
  private readonly spool = new TemporaryFile();

  constructor(private readonly selection: PodSelection) {
    spools.register(this, this.spool);
  }

  async fetch({ name, args }: Call): Promise<{ source: Source; error: string | null; gone: boolean }> {
    const { namespace, signal } = this.selection;
    const blocks: number[] = [];
    let head = '';
    const keep = (chunk: Buffer): void => {
      if (head.length < 500) head += chunk.toString('utf8', 0, 500);
      blocks.push(this.spool.blocks);
      this.spool.append(chunk);
    };
    const scope = namespace === undefined ? [] : [`--namespace=${namespace}`];
    const error = await kubectl([...args, ...scope], keep, signal).then(() => null, describeError);
    const gone = error === null ? GONE_AS_BODY.test(head) : GONE.test(error);
    return { source: { name, reopens: true, open: () => this.read(blocks) }, error, gone };
  }

  // eslint-disable-next-line @typescript-eslint/require-await
  private async *read(blocks: readonly number[]): Chunks {
    for (const block of blocks) yield this.spool.read(block);
  }
}

async function podsIn(list: Source): Promise<Pod[]> {
  const pods: Pod[] = [];
  const outline = new StatusNode('json', (object) => pods.push(podOf(object)));
  const lines = new LineSplitter((text, line) => void (line > 1 && outline.add({ text, line })));
  for await (const chunk of list.open()) lines.write(chunk);
  outline.end();
  return pods.filter(({ name }) => name !== '');
}

/** Each log is named as kubectl is asked for it. It is fetched whole, since its start has the server's flags. */
function logsOf({ name: pod, containers }: Pod): Call[] {
  const servers = serversAmong(containers);
  return servers.flatMap(({ name: container, state, lastState }) => {
    const name = servers.length > 1 ? `${pod} -c ${container}` : pod;
    const args = ['logs', `pod/${pod}`, `--container=${container}`, '--prefix', '--timestamps'];
    return [
      ...(lastState ? [{ name: `${name} --previous`, args: [...args, '--previous'], ended: lastState.finished }] : []),
      // Between two starts, the current log is the previous one over again.
      ...(state && state.kind !== 'waiting' ? [{ name, args, ended: state.finished }] : []),
    ];
  });
}

/** Events carry no labels. Those of a Deployment's deleted pods are wanted too, as nothing else is left of them. */
function isAbout(pods: readonly Pod[], notes: Notes, since: number): (entry: Entry) => boolean {
  const familyOf = (name: string): string => deploymentPodIn(name)?.workload ?? `pod/${name}`;
  const families = new Set(pods.map(({ name }) => familyOf(name)));
  return ({ fact, stamp }) => {
    // If a wait for a node or an image still lasts, the status has it.
    if (!fact || !families.has(familyOf(fact.pod)) || fact.what === 'cannot-start') return false;
    if (fact.what !== 'back-off' || pods.some(({ name }) => name === fact.pod)) return true;
    // As after a rollback: the pod will never come back, and no one can fetch its log.
    const text = `Pod ${fact.pod} kept crashing. It has since been deleted, and its log with it.`;
    if (!(stamp < since)) notes.add('pod-gone', () => text, UNREAD);
    return false;
  };
}

export async function gatherPods(
  selection: PodSelection,
  notes: Notes,
): Promise<{ sources: Source[]; unreadable: Unreadable[] }> {
  const { selector, namespace, since = -Infinity, signal } = selection;
  const fetcher = new Fetcher(selection);
  const list = await fetcher.fetch({
    name: 'get pods',
    args: ['get', 'pods', `--selector=${selector}`, '--output=json'],
  });
  const pods = list.error === null ? await podsIn(list.source) : [];
  if (pods.length === 0) {
    const where =
      namespace === undefined ? "kubectl's current namespace (-n sets another)" : `the namespace ${namespace}`;
    const error =
      list.error ?? `none matches ${selector} in ${where}. For the labels, try: kubectl get pods -A --show-labels`;
    return { sources: [], unreadable: signal?.aborted ? [] : [{ name: 'the pods', error }] };
  }

  const sources = [list.source];
  const failures: Unreadable[] = [];
  const events: Call = {
    name: 'get events',
    args: ['get', 'events', '--field-selector=involvedObject.kind=Pod', '--output=json'],
  };
  const calls = [events, ...pods.flatMap(logsOf)];
  const results = new Map<Call, Awaited<ReturnType<Fetcher['fetch']>>>();
  const waiting = calls.values();
  const work = async (): Promise<void> => {
    for (const call of waiting) if (!signal?.aborted) results.set(call, await fetcher.fetch(call));
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));

  for (const call of calls) {
    const { source, error = null, gone } = results.get(call) ?? {};
    const logs = (count: number): string => `the log of ${call.name}${count > 1 ? ` and ${count - 1} more` : ''}`;
    if (source && call === events && error === null) sources.push({ ...source, admits: isAbout(pods, notes, since) });
    else if (source && call === events)
      notes.add('no-events', () => `The events were not read, so a kill by a probe may be missed: ${error}`, UNREAD);
    else if (gone) {
      if ((call.ended ?? Infinity) >= since)
        notes.add('log-gone', (count) => `Kubernetes no longer has ${logs(count)}.`, UNREAD);
    } else if (source) {
      sources.push(source);
      if (error?.startsWith(NODE_SILENT))
        notes.add('node-silent', (count) => `Could not read ${logs(count)}: ${error}`, UNREAD);
      else if (error !== null) failures.push({ name: `the log of ${call.name}`, error });
    }
  }
  // One missing permission fails every log in the same way.
  const [first] = failures;
  const more = failures.length > 1 ? ` and ${failures.length - 1} more` : '';
  return { sources, unreadable: first ? [{ ...first, name: first.name + more }] : [] };
}
