import { deploymentPodIn, withoutNodePath } from '../status/pod-names.js';
import { LIMITS } from '../../model/limits.js';
import { momentOf, timeOf, type Entry, type Moment } from '../../model/entry.js';
import type { LogState, Run, Match, Worker } from '../../model/observed.js';
import { UNNAMED_POD, type PodFact } from '../../model/pod.js';
import { groupBy } from '../../util/group-by.js';
import { copyLine } from '../../privacy/copy.js';
import type { Notes } from '../../text/notes.js';
import { formatNumber } from '../../text/wording.js';
import { assignNames } from '../../track/workers/fleet.js';
import type { MatcherSet } from '../../track/errors/matcher-set.js';
import { WorkerState, type RankSetup } from '../../track/workers/worker.js';
import { applyStatus, type PodReport, type Statement } from './pod-history.js';
import { findOwners } from './pod-owners.js';
import { Service } from './service.js';
import { deployedAs, joinRelaunches, joinRollouts } from './succession.js';

/** A pod's status has a handful of statements. More are repeats of its events, and the oldest go. */
const STATEMENTS_PER_POD = 200;
const MAX_PODS = 2 * LIMITS.workers;

type FoundInLogs = Pick<LogState, 'matches' | 'episodes' | 'templates'>;
type Gathered = FoundInLogs & Pick<LogState, 'workers' | 'succession' | 'pods'>;

/** The pods or files that it went through, each once. */
function namesOf({ parts }: Service): string[] {
  return [...new Set(parts.map((part) => deployedAs(part)?.pod ?? withoutNodePath(part.origin.name)))];
}

/** A name must be true of all that it stands for, so it is never that of the latest pod alone. */
function nameOf(service: Service, byWorkload: ReadonlyMap<string | undefined, Service[]>): string {
  const names = namesOf(service);
  const [first = '', last = ''] = [names[0], names.at(-1)];
  if (names.length === 1) return service.parts.length === 1 ? service.origin.name : first;
  const [from, to] = [deploymentPodIn(first), deploymentPodIn(last)];
  if (!from || !to) return service.pod || `${first}→${last}`;
  const hasPeers = byWorkload.get(to.workload)?.some((other) => other !== service);
  return hasPeers ? `${to.workload}-${from.suffix}→${to.suffix}` : to.workload;
}

/** Turns the tracker's workers into services: joined across pods and files, and with their pods' status. */
export class Services {
  private readonly statements = new Map<string, Statement[]>();
  /** Pods without a log. They are kept, because `watch` knows a worker by its identity. */
  private readonly standIns = new Map<string, WorkerState>();

  constructor(
    private readonly setup: RankSetup,
    private readonly matchers: MatcherSet,
    private readonly notes: Notes,
  ) {}

  add(entry: Entry, fact: PodFact): void {
    const known = this.statements.get(fact.pod) ?? [];
    if (known.length === 0 && this.statements.size >= MAX_PODS) {
      const text = `The status of more than the limit of ${formatNumber(MAX_PODS)} pods: the rest is left out.`;
      return this.notes.add('pod-limit', () => text, { unread: true });
    }
    if (known.push({ fact, logLine: copyLine(entry) }) > STATEMENTS_PER_POD) known.shift();
    this.statements.set(fact.pod, known);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const [pod, statements] of this.statements) {
      const recent = statements.filter(({ logLine }) => logLine.clock.kind === 'none' || isRecent(logLine));
      if (recent.length > 0) this.statements.set(pod, recent);
      else this.statements.delete(pod);
    }
  }

  gather(workers: readonly WorkerState[], found: FoundInLogs): Gathered {
    const logged = joinRelaunches(workers.flatMap((worker) => (worker.role === 'host' ? [] : new Service(worker))));
    const { claims, foreign } = findOwners(this.statements, logged);
    const unlogged: Service[] = [];
    const described = new Set<Service>();
    const reports = claims.flatMap(({ pod, service, statements }) => {
      const owner = service ?? this.standIn(pod, statements);
      if (!service) unlogged.push(owner);
      if (pod !== UNNAMED_POD) owner.pod = pod;
      described.add(owner);
      return applyStatus(owner, statements).map((report) => ({ report, part: owner.newest }));
    });
    // A pod with no log and no trouble is no worker. It only shows that one before it was replaced.
    const telling = new Set([...workers, ...reports.map(({ part }) => part)]);
    const services = joinRollouts([...logged, ...unlogged]).filter(({ parts }) =>
      parts.some((part) => telling.has(part)),
    );

    const byWorkload = groupBy(services, ({ newest }) => deployedAs(newest)?.workload);
    const owners = new Map<Worker, Service>();
    for (const service of services) {
      if (service.parts.length === 1 && !described.has(service) && !service.previousGoodRun) continue;
      service.origin = { ...service.origin, name: nameOf(service, byWorkload) };
      service.pod ||= deployedAs(service.newest)?.pod ?? '';
      for (const part of service.parts) owners.set(part, service);
    }
    const shown = [...new Set([...telling].map((worker) => owners.get(worker) ?? worker))];
    assignNames(shown);
    for (const [part, { name }] of owners) (part as WorkerState).name = name;

    const move = <Item extends { worker: Worker; run: Run }>(item: Item): Item => {
      const worker = owners.get(item.worker);
      return worker ? { ...item, worker, run: worker.copies.get(item.run) ?? item.run } : item;
    };
    return {
      workers: shown,
      matches: [
        ...found.matches.map(move),
        ...reports.flatMap(({ report, part }) => this.matchOf(report, owners.get(part) as Service)),
      ],
      episodes: found.episodes.map(move),
      templates: found.templates.map(move),
      succession: services.map(namesOf).filter(({ length }) => length > 1),
      pods: { ours: [...groupBy(claims, ({ pod }) => pod).keys()], foreign },
    };
  }

  private standIn(pod: string, statements: readonly Statement[]): Service {
    const dated = statements.filter(({ logLine }) => logLine.clock.kind !== 'none');
    const logLines = (dated.length > 0 ? dated : statements)
      .map(({ logLine }) => logLine)
      .sort((a, b) => timeOf(a) - timeOf(b));
    const [first, last] = [logLines[0], logLines.at(-1)] as [Moment, Moment];
    const origin = { key: `pod/${pod}`, host: '', name: pod === UNNAMED_POD ? 'the pod' : pod, pid: 0 };
    const worker = this.standIns.get(pod) ?? new WorkerState(origin, momentOf(first), this.setup, false);
    this.standIns.set(pod, worker);
    const service = Object.assign(new Service(worker), { firstLine: first, lastLine: last });
    service.runs.length = 0;
    return service;
  }

  private matchOf({ fact, logLine, run, support, stillDown }: PodReport, worker: Service): Match[] {
    const text = fact.detail;
    const flags = { duringStart: run.launch !== null && !run.ready && run.batches === 0 };
    const subject = { text, event: fact, ...flags, wasServing: false, isAnswering: false, hasDied: false };
    const candidate = this.matchers.best(this.matchers.candidates(text, 'pod') ?? [], subject);
    if (!candidate) return [];
    return [
      {
        ...{
          ruleId: candidate.ruleId,
          matcher: candidate.matcher,
          worker,
          run,
          first: logLine,
          last: logLine,
          text,
          lastText: text,
        },
        ...{ above: [], below: [], following: [], stacks: [], rank: '', exception: null, linesByRank: new Map() },
        ...{ ...flags, namesOurStack: true, inRequest: false, lines: 1, amount: 0, requests: 0, transfers: 0 },
        errorContext: { traceback: [], replies: [], batches: run === worker.run ? worker.lastBatches() : [] },
        status: { fact, support, stillDown: stillDown && run === worker.run },
      },
    ];
  }
}
