// What a speed was measured on, and how two such setups differ.
import { deploymentOf } from '../deployment/deployment.js';
import { releaseName } from '../deployment/setting.js';
import { PLACEMENT } from '../deployment/peers.js';
import type { WorkerSummary } from '../model/analysis.js';
import type { Config } from '../model/event.js';
import type { Run, Worker } from '../model/observed.js';
import type { SetupChange } from '../model/speed.js';
import { changedFlags } from '../track/history/config.js';

export interface Configured {
  config: Config | null;
  setup?: WorkerSummary['setup'];
}

export function setupOf(worker: Worker, run: Run): WorkerSummary['setup'] {
  if (!run.config) return null;
  const { release, vendor, parallel, resolved } = deploymentOf(worker, run);
  const { tp, pp, dp, dpAttention } = parallel;
  return {
    release: release.from === release.to && !release.after ? releaseName(release.from) : null,
    gpus: tp * pp * (dpAttention ? 1 : dp),
    vendor,
    gpuMemoryGb: resolved.freeAtStartGb ?? null,
    modelClass: resolved.modelClass ?? null,
    weightsGb: resolved.weightsGb ?? null,
  };
}

/** The last folder of its path, or the repository's name in a Hugging Face cache. */
function modelName({ config }: Configured): string {
  const path = String(config?.model_path ?? '').replace(/\/snapshots\/.*/, '');
  return path.split(/\/|--/).findLast(Boolean) ?? '';
}

/** Free memory and the weights' size move a little from one start to the next. */
const near = (a?: number | null, b?: number | null): boolean => Math.abs((a ?? NaN) / (b ?? NaN) - 1) < 0.05;

/** A mount path can have any name, so what was loaded counts too. */
export function isOtherModel(before: Configured, after: Configured): boolean {
  const [was, is] = [before.setup, after.setup];
  if (was?.modelClass && is?.modelClass && was.modelClass !== is.modelClass) return true;
  const [a, b] = [modelName(before).toLowerCase(), modelName(after).toLowerCase()];
  return a !== '' && b !== '' && a !== b && !near(was?.weightsGb, is?.weightsGb);
}

export function setupChanges(before: Configured, after: Configured): SetupChange[] {
  const changes: SetupChange[] = [];
  const [was, is] = [before.setup, after.setup];
  if (isOtherModel(before, after)) {
    const name = (each: Configured): string =>
      modelName(before) === modelName(after) ? (each.setup?.modelClass ?? '') : modelName(each);
    changes.push({ what: 'model', before: name(before), after: name(after) });
  }
  if (was?.release && is?.release && was.release !== is.release)
    changes.push({ what: 'release', before: was.release, after: is.release });
  if (was && is) {
    const otherVendor = was.vendor !== is.vendor && ![was.vendor, is.vendor].includes('unknown');
    const otherMemory = was.gpuMemoryGb && is.gpuMemoryGb && !near(was.gpuMemoryGb, is.gpuMemoryGb);
    const gpus = ({ gpus, vendor, gpuMemoryGb }: typeof was): string =>
      `${gpus}${otherVendor ? ` ${vendor}` : ''}${otherMemory ? ` with ${Math.round(gpuMemoryGb ?? 0)} GB free` : ''}`;
    if (gpus(was) !== gpus(is)) changes.push({ what: 'GPUs', before: gpus(was), after: gpus(is) });
  }
  const flags = changedFlags(before.config ?? {}, after.config ?? {}).filter(({ flag }) => !PLACEMENT.test(flag));
  return [...changes, ...flags.map(({ flag, from, to }) => ({ what: flag, before: from, after: to }))];
}
