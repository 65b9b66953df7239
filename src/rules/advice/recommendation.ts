// Puts the replay's rows into words, with this deployment's own settings.
import { set } from '../../deployment/change.js';
import { deploymentOf, type Deployment } from '../../deployment/deployment.js';
import type { PlanRow } from '../../model/analysis.js';
import type { Advice } from '../../model/rule.js';
import type { Load } from '../../replay/load.js';
import type { Scenario, Server } from '../../replay/model.js';
import { recommend, type Goal, type Option } from '../../replay/recommend.js';
import { formatNumber, listed, plural } from '../../text/wording.js';
import { ACTIVATIONS_GB, fullPool } from './pools.js';

export const INERT = ' --max-queued-requests has no effect in PD mode.';
const VERIFY = 'sgltriage plan replays the logged load under this change. On the next overload, no caller times out.';

export const inProxy = (setting: string, value: number): NonNullable<Advice['changes']>[number] => ({
  target: 'proxy',
  setting,
  value: String(value),
});

export interface Recommendation {
  rows: PlanRow[];
  /** For each row that is worth doing, the recommended one first. Empty when nothing is recommended. */
  advice: Advice[];
}

function decodeDeployment({ stretch }: Load): Deployment {
  const { worker, run } = stretch.decoders[0] ?? stretch;
  return deploymentOf(worker, run);
}

/** The settings that enlarge the pool, the safest first, each with how many times larger it can make it. */
function poolSettings(load: Load): { advice: Advice; growth: number }[] {
  const deployment = decodeDeployment(load);
  const { freeAtStartGb = NaN, weightsGb = NaN, freeWhenBuiltGb = NaN } = deployment.resolved;
  const growths: Record<string, number> = {
    '--max-total-tokens': Infinity,
    '--mem-fraction-static': 1 + (freeWhenBuiltGb - ACTIVATIONS_GB) / (freeAtStartGb - weightsGb - freeWhenBuiltGb),
    '--kv-cache-dtype': 2,
  };
  return fullPool(deployment, 'full')
    .advice.map((advice) => ({ advice, growth: growths[advice.changes?.[0]?.setting ?? ''] ?? NaN }))
    .filter(({ growth }) => growth > 1);
}

function workersIn({ workers, decodeWorkers }: Scenario, { disaggregated }: Server): string[] {
  return [
    workers === undefined ? [] : plural(workers, disaggregated ? 'prefill worker' : 'server'),
    decodeWorkers === undefined ? [] : plural(decodeWorkers, 'decode worker'),
  ].flat();
}

function labelOf(change: Scenario, server: Server): string {
  const { maxInFlight, longPromptTokens, maxQueued = Infinity, maxRunning, kvTokens } = change;
  const long = longPromptTokens ? ` of ${formatNumber(longPromptTokens)}+ tokens` : '';
  const parts = [
    maxInFlight !== undefined && `${maxInFlight} in flight${long}`,
    maxQueued < Infinity && `--max-queued-requests ${maxQueued}`,
    maxRunning !== undefined && `--max-running-requests ${maxRunning}`,
    kvTokens !== undefined && `a KV pool of ${formatNumber(kvTokens)} tokens`,
    ...workersIn(change, server),
  ];
  return parts.filter(Boolean).join(', ') || 'as logged';
}

export function rowOf({ kind, change, outcome }: Option, server: Server): PlanRow {
  const { requests, served, timedOut, refused, normalHurt, worstWaitSeconds } = outcome;
  return {
    kind,
    label: labelOf(change, server),
    recommended: false,
    advice: null,
    maxInFlight: change.maxInFlight ?? null,
    longPromptTokens: change.longPromptTokens ?? null,
    maxQueued: change.maxQueued === Infinity ? null : (change.maxQueued ?? null),
    maxRunning: change.maxRunning ?? null,
    kvTokens: change.kvTokens ?? null,
    prefillWorkers: change.workers ?? null,
    decodeWorkers: change.decodeWorkers ?? null,
    outcome: { requests, served, timedOut, refused, normalHurt, worstWaitSeconds: Math.round(worstWaitSeconds) },
  };
}

/** A sentence when a replay ran batches far larger than any whose step time the log shows, or else nothing. */
export function beyondTheLog({ outcome: { peakRunning } }: Option, { steps }: Server): string {
  const largest = Math.round(steps.at(-1)?.batch ?? Infinity);
  return peakRunning > 1.5 * largest + 1
    ? ` That assumes step times for batches of up to ${formatNumber(peakRunning)}, and the log shows them only up to ${formatNumber(largest)}.`
    : '';
}

function promise(option: Option, { wait }: Goal, server: Server): string {
  const { timedOut, refused, requests, worstWaitSeconds } = option.outcome;
  const waits =
    wait === undefined || timedOut > 0
      ? `${timedOut === 0 ? 'none' : formatNumber(timedOut)} time out`
      : `the worst wait is ${formatNumber(worstWaitSeconds)} s`;
  const refusals = refused > 0 ? ` and ${formatNumber(refused)} of ${formatNumber(requests)} are refused at once` : '';
  return `In a replay, ${waits}${refusals}.${beyondTheLog(option, server)}`;
}

function changeOf({ change }: Option, load: Load): Omit<Advice, 'verify'> {
  const { maxInFlight, longPromptTokens, maxQueued, maxRunning, kvTokens, workers, decodeWorkers } = change;
  const { server, stretch } = load;
  const on = (all: readonly { worker: { name: string } }[]): string => {
    const names = [...new Set(all.map(({ worker }) => worker.name))];
    return names.length > 3 ? `each of the ${names.length} workers` : listed(names);
  };
  if (maxRunning !== undefined) {
    const text = `Set --max-running-requests ${maxRunning} (now ${server.slots * server.slotSharers}) on ${on(stretch.decoders)}.`;
    return { text, changes: set(decodeDeployment(load), '--max-running-requests', maxRunning)?.changes };
  }
  if (kvTokens !== undefined) {
    const settings = poolSettings(load);
    const { advice } = settings.find(({ growth }) => growth * server.kvTokens >= kvTokens) ?? settings.at(-1) ?? {};
    const text = `Enlarge the KV pool of ${on(stretch.decoders)} from ${formatNumber(server.kvTokens)} to ${formatNumber(kvTokens)} tokens or more.`;
    return { text: `${text} ${advice?.text ?? ''}`, changes: advice?.changes };
  }
  if (maxInFlight !== undefined) {
    const what = longPromptTokens ? `prompts of ${formatNumber(longPromptTokens)} tokens or more` : 'requests';
    return {
      text: `Cap ${what} at ${maxInFlight} in flight, in a proxy before ${server.disaggregated ? 'the router' : stretch.worker.name} (sgltriage plan --emit nginx writes it).`,
      changes: [
        inProxy('max-in-flight', maxInFlight),
        ...(longPromptTokens ? [inProxy('long-prompt-tokens', longPromptTokens)] : []),
      ],
    };
  }
  if (maxQueued !== undefined) {
    const setting = set(deploymentOf(stretch.worker, stretch.run), '--max-queued-requests', maxQueued);
    const each = server.schedulersPerWorker > 1 ? ', which holds for each DP rank' : '';
    return {
      text: `${setting ? 'Set' : 'Keep'} --max-queued-requests ${maxQueued} on ${stretch.worker.name}${each}.`,
      changes: setting?.changes,
    };
  }
  const now = [workers && server.workers, decodeWorkers && server.decodeWorkers].filter(Boolean);
  const counts = { [server.disaggregated ? 'prefill' : 'server']: workers, decode: decodeWorkers };
  return {
    text: `To serve all of this load, run ${listed(workersIn(change, server))} in place of ${now.join(' and ')}.`,
    changes: Object.entries(counts).flatMap(([target, count]) =>
      count ? { target, setting: 'workers', value: String(count) } : [],
    ),
  };
}

export function recommendationFor(load: Load, aim: Omit<Goal, 'poolGrowth'>): Recommendation {
  const { server } = load;
  const goal = { ...aim, poolGrowth: Math.max(1, ...poolSettings(load).map(({ growth }) => growth)) };
  const { rows, recommended, why, advised } = recommend(load, goal);
  const advice = new Map(
    advised.map((option) => {
      const { text, changes } = changeOf(option, load);
      const inert = server.disaggregated && option.change.maxInFlight !== undefined ? INERT : '';
      const whole = `${text} ${promise(option, goal, server)}${option === recommended ? ` ${why}` : ''}${inert}`;
      return [option, { text: whole, changes, verify: VERIFY }];
    }),
  );
  return {
    rows: rows.map((option) => ({
      ...rowOf(option, server),
      recommended: option === recommended,
      advice: advice.get(option)?.text ?? null,
    })),
    advice: [...advice.values()],
  };
}
