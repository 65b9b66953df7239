// Which workers should be alike, and the flags in which one of them is not.
import { timeOf } from '../model/entry.js';
import type { ConfigValue } from '../model/event.js';
import type { Run, Worker } from '../model/observed.js';
import { groupBy } from '../util/group-by.js';
import { isServer, latestConfig } from '../track/history/history.js';
import { isFurtherNode } from '../track/history/nodes.js';
import { asChosen, isDefault } from './defaults.js';
import { deploymentOf, type Deployment } from './deployment.js';

/** These say where a worker runs or what it is called, and are meant to differ. */
export const PLACEMENT =
  /-(?:ports?|host|addr|rank|seed|gpu-id|ib-device|dir|path|url|endpoint|name|labels|key|config|file)$/;

export interface OddFlag {
  flag: string;
  value: ConfigValue;
  peerValue: ConfigValue;
  /** The peers that have `peerValue`, and those that have this worker's value. */
  usual: Worker[];
  alike: Worker[];
}

/** Servers of one role and model. Without an arguments line the model is unknown, and those are compared apart. */
export function peerGroups(workers: readonly Worker[]): Worker[][] {
  const kind = (worker: Worker): string => {
    const config = latestConfig(worker);
    const role = worker.role === 'unknown' ? 'unified' : worker.role;
    // The further nodes of one server print no batches and take no requests.
    return [role, config?.model_path, isFurtherNode({ config })].join();
  };
  return [...groupBy(workers.filter(isServer), kind).values()].filter((group) => group.length > 1);
}

/** The run whose flags were in force at a time. */
export function runAt({ runs }: Worker, time: number): Run | undefined {
  return runs.findLast(({ configLine }) => configLine && !(timeOf(configLine) > time));
}

/** The flags of a run that differ from what most of the peers had at a time. */
export function oddFlags(worker: Worker, run: Run, peers: readonly Worker[], time: number): OddFlag[] {
  const others = peers.flatMap((peer) => {
    const then = runAt(peer, time);
    return then ? { peer, ...flagsOf(peer, then) } : [];
  });
  const own = flagsOf(worker, run);
  return [...own.flags].flatMap(([flag, value]) => {
    // A flag that a peer lacks is another release, not another choice.
    const known = others.filter(({ flags }) => flags.has(flag));
    if (known.every(({ flags }) => flags.get(flag) === value) || PLACEMENT.test(flag)) return [];
    const [usual = []] = [...groupBy(known, ({ flags }) => JSON.stringify(flags.get(flag))).values()].sort(
      (a, b) => b.length - a.length,
    );
    const alike = known.filter(({ flags }) => flags.get(flag) === value);
    if (usual.length <= known.length / 2 || usual.length <= alike.length) return [];
    const peerValue = usual[0]?.flags.get(flag) ?? null;
    // Defaults differ between releases and devices.
    if (isDefault(flag, value, own.release) && usual.every(({ release }) => isDefault(flag, peerValue, release)))
      return [];
    return { flag, value, peerValue, usual: usual.map(({ peer }) => peer), alike: alike.map(({ peer }) => peer) };
  });
}

type Flags = Pick<Deployment, 'flags' | 'release'>;
const flagsByConfig = new WeakMap<object, Flags>();

/** Each worker is compared with every other, so its flags are worked out once. */
function flagsOf(worker: Worker, run: Run): Flags {
  const key = run.config ?? run;
  const known = flagsByConfig.get(key);
  if (known) return known;
  const { flags, release } = deploymentOf(worker, run);
  const chosen = { release, flags: new Map([...flags].map(([flag, value]) => [flag, asChosen(flag, value)])) };
  flagsByConfig.set(key, chosen);
  return chosen;
}
