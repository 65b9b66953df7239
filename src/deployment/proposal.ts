// Lays proposed flags over a logged deployment.
import type { ConfigValue } from '../model/event.js';
import type { Worker } from '../model/observed.js';
import { keyName } from '../track/history/config.js';
import { cameUp, latestConfiguredRun } from '../track/history/history.js';
import type { Typed } from './command-line.js';
import { deploymentOf, parallelOf, type Deployment } from './deployment.js';
import { flagsOf } from './nearest-flag.js';
import { ALIASES, settingsTable } from './table.js';

export interface ProposedServer {
  worker: Worker;
  logged: Deployment;
  /** With the proposed flags laid over the logged ones, on a server that they are for. */
  proposed: Deployment;
}

/** argparse takes any start of a flag that fits only one, such as `tp` for `tp-size`. */
export function fullNames(deployment: Deployment, name: string): string[] {
  const table = settingsTable();
  if (!name.startsWith('--') || table.has(name) || deployment.flags.has(name)) return [name];
  const fits = [...flagsOf(deployment), ...Object.keys(ALIASES)].filter((flag) => flag.startsWith(name));
  return fits.includes(name) ? [ALIASES[name] ?? name] : [...new Set(fits.map((flag) => ALIASES[flag] ?? flag))];
}

export function overlay(logged: Deployment, typed: readonly Typed[]): Deployment {
  const flags = new Map(logged.flags);
  for (const { name, values } of typed) {
    const [flag, ...others] = fullNames(logged, name);
    const [value] = values;
    const parsed: ConfigValue = value === undefined ? true : Number.isFinite(Number(value)) ? Number(value) : value;
    if (flag && others.length === 0) flags.set(flag, parsed);
  }
  const parallel = parallelOf(Object.fromEntries([...flags].map(([flag, value]) => [keyName(flag), value])));
  const [mode, model] = [flags.get('--disaggregation-mode'), flags.get('--model-path')];
  const otherModel = model !== logged.flags.get('--model-path');
  return {
    ...logged,
    flags,
    parallel,
    mode: mode === 'prefill' || mode === 'decode' ? mode : logged.mode,
    model: otherModel ? String(model) : logged.model,
    // The memory figures were those of that model on that many GPUs.
    resolved:
      otherModel || parallel.tp !== logged.parallel.tp || parallel.pp !== logged.parallel.pp ? {} : logged.resolved,
  };
}

/** The run to compare with is the last that came up: a crash loop's flags are the ones to be replaced. */
export function loggedDeployment(worker: Worker): Deployment[] {
  const run =
    worker.runs.findLast((each) => each.config && cameUp(each)) ?? latestConfiguredRun(worker) ?? worker.runs.at(-1);
  return run ? [deploymentOf(worker, run)] : [];
}
