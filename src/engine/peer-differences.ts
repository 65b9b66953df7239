// How workers differ from their peers, and which of their incidents that may explain.
import { set } from '../deployment/change.js';
import { deploymentOf } from '../deployment/deployment.js';
import { oddFlags, peerGroups, runAt, type OddFlag } from '../deployment/peers.js';
import type { Action, Incident, PeerDifference, WorkerSummary } from '../model/analysis.js';
import type { ConfigValue } from '../model/event.js';
import type { LogState, Run, Worker } from '../model/observed.js';
import type { Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { groupBy } from '../util/group-by.js';
import { clip, plural } from '../text/wording.js';
import { keyName } from '../track/history/config.js';
import { quoteSettings } from '../track/history/history.js';
import { sentence, toEvidence } from './evidence.js';
import { slowWorkers, unevenShares, type Measured } from './peer-figures.js';

export interface Described {
  problem: Problem;
  incident: Incident;
}

/** Comparing every pair of more workers than this would take longer than the diagnosis. */
const MOST_PEERS = 200;

function describeFlag(run: Run, { flag, value, peerValue, usual, alike }: OddFlag): Measured {
  const shown = (each: ConfigValue): string => clip(String(each), 60);
  const unset = (each: ConfigValue): boolean => each === null || each === false;
  const who = alike.length > 0 ? `it and ${plural(alike.length, 'other')}` : usual.length > 1 ? 'only it' : 'it';
  const [has, lacks] = alike.length > 0 ? ['have', 'lack'] : ['has', 'lacks'];
  const others = usual.length > 1 ? 'the others' : 'its peer';
  const own = unset(value) ? `${lacks} ${flag}` : `${has} ${flag}${value === true ? '' : ` ${shown(value)}`}`;
  const theirs = unset(peerValue) ? `, unlike ${others}` : peerValue === true ? '' : `, ${others} ${shown(peerValue)}`;
  return {
    kind: 'flag',
    peers: usual.length,
    setting: flag,
    value,
    peerValue,
    summary: sentence(`${who} ${own}${alike.length === 0 && usual.length > 1 && unset(peerValue) ? '' : theirs}`),
    evidence: quoteSettings(run, [keyName(flag)]).map(toEvidence),
  };
}

/** The cure changes this flag, and the peers' value lies the same way. */
function cureIsLikePeers({ actions }: Incident, { flag, value, peerValue }: OddFlag): boolean {
  const way = (to: unknown): number => Math.sign(Number(to) - Number(value));
  return actions
    .flatMap(({ changes }) => changes)
    .some(
      (change) =>
        change.setting === flag &&
        (typeof value !== 'number' || typeof peerValue !== 'number' || way(change.value) === way(peerValue)),
    );
}

/** A value that peers have served with is surer than a computed one. */
function doAsPeers({ problem: { worker, root }, incident }: Described, { flag, peerValue, usual }: OddFlag): Action[] {
  const change = typeof peerValue === 'number' ? set(deploymentOf(worker, root.run), flag, peerValue) : null;
  if (!change || change.changes.length > 1) return [];
  const peers = usual.length > 1 ? `${usual.length} of its peers, which have` : 'its peer, which has';
  const text = `Set ${change.text} on ${worker.name}, as on ${peers} no such incident.`;
  return [{ text: sentence(text), verify: incident.actions[0]?.verify ?? '', changes: change.changes }];
}

/** Flags in which a worker differed when it had an incident that the peers with the usual value did not have. */
function tiedFlags(worker: Worker, peers: readonly Worker[], told: readonly Described[]): PeerDifference[] {
  const own = told.filter(({ problem }) => problem.worker === worker && problem.root.worker === worker);
  const byRun = groupBy(own, ({ problem, incident }) => `${incident.rootCause.id} ${problem.root.run.number}`);
  return [...byRun.values()].flatMap((same) => {
    const { problem, incident } = same[0] as Described;
    const cause = incident.rootCause.id;
    const struck = new Set(told.flatMap((each) => (each.incident.rootCause.id === cause ? each.problem.worker : [])));
    const { run } = problem.root;
    const tied = oddFlags(worker, run, peers, problem.begin).filter(
      (odd) => cureIsLikePeers(incident, odd) && !odd.usual.some((peer) => struck.has(peer)),
    );
    for (const each of same) each.incident.actions.unshift(...tied.flatMap((odd) => doAsPeers(each, odd)));
    return tied.map((odd) => ({ worker: worker.name, ...describeFlag(run, odd), cause }));
  });
}

/** More is fetched from a store of a worker in trouble than of its peers, so what was only counted is added. */
function wholeLoad({ name, stats }: Worker, summaries: readonly WorkerSummary[]): WorkerSummary | [] {
  const summary = summaries.find((each) => each.name === name);
  const requests = stats.requests + stats.skippedRequests;
  return summary ? { ...summary, requests, prefillBatches: stats.prefillBatches + stats.skippedPrefillBatches } : [];
}

/** Those that may explain incidents come first. Such an incident's first action becomes the peers' value. */
export function compareWithPeers(
  log: LogState,
  told: readonly Described[],
  summaries: readonly WorkerSummary[],
  rules: ReadonlyMap<string, Rule>,
): PeerDifference[] {
  const differences = peerGroups(log.workers).flatMap((group) => {
    if (group.length > MOST_PEERS) return [];
    const slow = [slowWorkers(group, 'prefill'), slowWorkers(group, 'decode')];
    const shares = unevenShares(group.flatMap((worker) => wholeLoad(worker, summaries)));
    return group.flatMap((worker, index) => {
      const peers = group.filter((peer) => peer !== worker);
      const run = runAt(worker, Infinity);
      const tied = tiedFlags(worker, peers, told);
      // Of a pair, neither is the odd one, so the second speaks for both.
      const flags = run && (peers.length > 1 || index > 0) ? oddFlags(worker, run, peers, Infinity) : [];
      const overload = told.find(
        ({ problem, incident }) => problem.worker === worker && rules.get(incident.rootCause.id)?.family === 'load',
      );
      const figures = [...slow.flatMap((each) => each.get(worker) ?? []), shares.get(worker.name) ?? []].flat();
      return [
        ...tied,
        ...figures.map((figure) => {
          const burdens = figure.kind === 'speed' || Number(figure.value) > Number(figure.peerValue);
          return { worker: worker.name, ...figure, cause: (burdens && overload?.incident.rootCause.id) || null };
        }),
        ...flags.map((odd) => ({ worker: worker.name, ...describeFlag(run as Run, odd), cause: null })),
      ];
    });
  });
  const sorted = differences.sort((a, b) => Number(b.cause !== null) - Number(a.cause !== null));
  const distinct = groupBy(sorted, ({ worker, setting, value, peerValue, peers, kind }) =>
    kind === 'flag' && peers === 1
      ? [setting, ...[value, peerValue].map(String).sort()].join()
      : [worker, setting, value].join(),
  );
  return [...distinct.values()].flatMap(([first]) => first ?? []);
}
