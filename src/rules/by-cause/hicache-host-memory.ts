import { deploymentOf, isDeepSeekV4, parallelOf } from '../../deployment/deployment.js';
import type { LogLine } from '../../model/entry.js';
import type { LogState, Run, Worker } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber, listed, plural } from '../../text/wording.js';
import { numberSetting } from '../../track/history/config.js';
import { latestConfiguredRun, quoteSettings } from '../../track/history/history.js';
import { matchesIn } from '../../track/history/lookup.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';
import { fitHicache } from '../advice/hicache.js';

const ID = 'hicache-host-memory';
const ALLOCATION = /Allocating .{0,80}?([\d.]+) GB host/;

function demand(run: Run, log: LogState): { gigabytes: number; because: string; logLines: LogLine[] } | null {
  const size = numberSetting(run.config, 'hicache_size') ?? 0;
  const ranks = parallelOf(run.config).localRanks;
  if (run.config?.enable_hierarchical_cache === true && size > 0) {
    return {
      gigabytes: size * ranks,
      because: `--hicache-size ${size} × ${plural(ranks, 'rank')}`,
      logLines: quoteSettings(run, ['hicache_size', 'tp_size']),
    };
  }
  const pools = matchesIn(log, run).filter(({ ruleId }) => ruleId === ID);
  const gigabytes = pools.reduce((sum, { amount }) => sum + amount, 0);
  return gigabytes > 0
    ? { gigabytes, because: 'the sum of its host pools', logLines: pools.map(({ first }) => first) }
    : null;
}

function check(worker: Worker, log: LogState): Finding[] {
  const { hostMemoryGb, numaMemoryGb } = log;
  const run = worker.runs.findLast((each) => demand(each, log));
  const wanted = run && demand(run, log);
  if (!run || !wanted) return [];
  const { gigabytes, because, logLines } = wanted;
  const current = run === latestConfiguredRun(worker) || run === worker.runs.at(-1);
  const exceeded = [
    ...(hostMemoryGb !== undefined && gigabytes > hostMemoryGb ? [`the host's ${formatNumber(hostMemoryGb)} GB`] : []),
    ...(numaMemoryGb !== undefined && gigabytes > numaMemoryGb
      ? [`a NUMA node's ${formatNumber(numaMemoryGb)} GB`]
      : []),
  ];
  // With no memory to hold it against, the one thing worth saying is that the flag is for each rank.
  const unchecked =
    hostMemoryGb === undefined &&
    numaMemoryGb === undefined &&
    current &&
    because.startsWith('--') &&
    parallelOf(run.config).localRanks > 1;
  if (exceeded.length === 0 && !unchecked) return [];
  const verdict = unchecked ? '; --host-memory checks that it fits' : `, more than ${listed(exceeded)}`;
  const summary = `HiCache ${current ? 'takes' : 'was set to take'} ${formatNumber(gigabytes)} GB of host RAM (${because})${verdict}`;
  return [makeFinding({ ruleId: ID, worker, run, summary, logLines, open: current, probable: unchecked })];
}

const cure = verifiedBy('The "Allocating … host memory" lines add up to less than the free RAM (numastat -m).');

export function fitHicacheToHost({ incident }: Situation<unknown>): Advice[] {
  const { log } = incident;
  const { worker, run } = incident.root;
  const deployment = deploymentOf(worker, run);
  const total = demand(run, log)?.gigabytes ?? 0;
  const room = Math.min(log.hostMemoryGb ?? Infinity, log.numaMemoryGb ?? Infinity);
  const own = "SGLang's own check looks at one rank, and ignores NUMA binding.";
  if (room === Infinity)
    return [cure(`Check that the server may use ${formatNumber(total)} GB of RAM (free -g, numastat -m). ${own}`)];
  if (isDeepSeekV4(deployment) && numberSetting(run.config, 'hicache_size'))
    return [
      cure(
        `Choose a --hicache-ratio at which the pools of all ranks together stay well under ${formatNumber(room)} GB. ${own}`,
      ),
    ];
  const { text, change } = fitHicache(deployment, total / deployment.parallel.localRanks, room);
  return [cure(`${text}.`, change)];
}

export const hostPoolGigabytes = (text: string): number => Number(ALLOCATION.exec(text)?.[1]) || 0;

export const hicacheHostMemoryDetector = defineDetector({
  review: () => null,
  find: (log) => log.workers.flatMap((worker) => check(worker, log)),
});
