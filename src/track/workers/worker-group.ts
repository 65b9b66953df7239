import { mayBeRepeatedHour } from '../../time/summer-time.js';
import type { Entry } from '../../model/entry.js';
import type { Event, Launch } from '../../model/event.js';
import type { Role } from '../../model/observed.js';
import { cameUp } from '../history/history.js';
import type { WorkerState } from './worker.js';

const MAX_PIDS = 4096;
/** The ranks of one server write a little out of order. */
const OUT_OF_ORDER = 5000;
/** Stamps that go back more often than this are lines in no order, and not one server's log after another's. */
const MAX_SERVERS_IN_TURN = 64;

interface Member {
  worker: WorkerState;
  lowestPid: number;
  highestPid: number;
  /** Which process prints the batch lines of each rank. A second one means a second server. */
  printers: Map<string, number>;
  /** Positions of the first and latest lines that were certainly its own. */
  firstSure: number;
  lastSure: number;
}

function isServer({ worker: { role } }: Member): boolean {
  return role !== 'router' && role !== 'host';
}

function accepts(member: Member, role: Role): boolean {
  const own = member.worker.role;
  return role === 'unknown' || own === role || (own === 'unknown' && role !== 'router' && role !== 'host');
}

/** A server cannot start while it is still working, nor work before its own death and after it. */
function isAnotherServer({ worker: { run } }: Member, entry: Entry, { kind }: Event): boolean {
  if (kind !== 'launch' && !(run.death && (kind === 'batch' || kind === 'milestone'))) return false;
  // A start after a stop, or in a crash loop, is the same server's. Its clock may have been set back meanwhile.
  if (run.stop ? !run.death : run.number > 0 && !cameUp(run)) return false;
  const last = run.death ?? run.lastProgress;
  if (!last || last.clock.kind !== entry.clock.kind || entry.clock.kind === 'none') return false;
  return entry.stamp < last.stamp - OUT_OF_ORDER && !mayBeRepeatedHour(last.stamp, entry.stamp);
}

function best<Item>(items: readonly Item[], cost: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (chosen, item) => (chosen === undefined || cost(item) < cost(chosen) ? item : chosen),
    undefined,
  );
}

/**
 * The workers behind one name. Usually there is one, but every service may be called `python3`, and `-o cat` has no
 * names at all. Then content gives the role, and pids or the order of events place the lines that show none.
 */
export class WorkerGroup {
  private readonly members: Member[] = [];
  /** Servers whose log has ended, in a file that goes on with another's. */
  private readonly finished: Member[] = [];
  private readonly byPid = new Map<number, Member>();
  /** Who answers requests from a pid that has shown no role. It holds until another pid is bound. */
  private readonly guesses = new Map<number, Member>();
  /** False once one pid has spoken for two roles, as when a script pipes them all to one logger. */
  private pidsTell = true;

  constructor(private readonly create: (entry: Entry) => WorkerState) {}

  get workers(): WorkerState[] {
    return [...this.finished, ...this.members].map(({ worker }) => worker);
  }

  place(entry: Entry, event: Event, role: Role): WorkerState {
    let member = this.find(entry, event, role);
    if (entry.origin.pid === 0 && isAnotherServer(member, entry, event) && this.finished.length < MAX_SERVERS_IN_TURN) {
      this.finished.push(...this.members.splice(this.members.indexOf(member), 1));
      member = this.add(entry);
    }
    if (role !== 'unknown') {
      member.worker.role = role;
      member.lastSure = entry.order;
    }
    return member.worker;
  }

  private find(entry: Entry, event: Event, role: Role): Member {
    const known = this.byPid.get(entry.origin.pid);
    if (known && event.kind !== 'launch') {
      if (accepts(known, role))
        return event.kind === 'batch' && known.printers.size === 0 ? this.bind(known, entry, event) : known;
      this.pidsTell = false;
      this.byPid.clear();
    }
    const only = this.members[0];
    const pid = this.pidsTell ? entry.origin.pid : 0;
    // A batch or a start-up line from a new pid may be a second server's.
    const bindsPid = pid !== 0 && (role !== 'unknown' || event.kind === 'batch' || event.kind === 'milestone');
    const fitsOnly =
      only !== undefined &&
      this.members.length === 1 &&
      (isServer(only) ? accepts(only, role) : only.worker.role === role);
    if (fitsOnly && !bindsPid && event.kind !== 'launch') return only;
    if (pid === 0 || role !== 'unknown' || event.kind !== 'response') return this.search(entry, event, role, pid);

    const guess = this.guesses.get(pid) ?? this.search(entry, event, role, pid);
    if (this.guesses.size >= MAX_PIDS) this.guesses.clear();
    this.guesses.set(pid, guess);
    return guess;
  }

  /** Apart from `find`, because a function that has closures pays for them on every call. */
  private search(entry: Entry, event: Event, role: Role, pid: number): Member {
    if (event.kind === 'launch') return this.bind(this.relaunched(event, role, pid) ?? this.add(entry), entry, event);
    if (role === 'unknown' && event.kind !== 'batch') {
      const member = this.guess(entry, event, pid) ?? this.add(entry);
      return event.kind === 'milestone' ? this.bind(member, entry, event) : member;
    }
    const fitting = this.members.filter((member) => {
      const printer =
        event.kind === 'batch' && pid !== 0 && !member.worker.life.ended ? member.printers.get(entry.rank) : undefined;
      return accepts(member, role) && (role !== 'unknown' || isServer(member)) && (printer ?? pid) === pid;
    });
    const cost = (member: Member): number => (member.worker.role === role ? 0 : 1e9) + this.distance(member, pid);
    return this.bind(best(fitting, cost) ?? this.add(entry), entry, event);
  }

  /** The same role on another port is another server, unless the first is gone or nothing can tell their lines apart. */
  private relaunched({ config }: Launch, role: Role, pid: number): Member | undefined {
    const sameRole = this.members.filter((member) => isServer(member) && accepts(member, role));
    const lastPort = ({ worker }: Member): unknown => worker.runs.findLast((run) => run.config)?.config?.port;
    const member =
      sameRole.find((candidate) => lastPort(candidate) === config.port) ??
      sameRole.find((candidate) => pid === 0 || candidate.worker.life.ended || lastPort(candidate) === undefined);
    if (!member) return undefined;
    for (const [oldPid, owner] of this.byPid) if (owner === member) this.byPid.delete(oldPid);
    member.printers.clear();
    member.lowestPid = member.highestPid = 0;
    return member;
  }

  private guess(entry: Entry, event: Event, pid: number): Member | undefined {
    const servers = this.members.filter(isServer);
    if (servers.length === 0)
      return entry.prefix === 'server' || event.kind === 'milestone' ? undefined : this.members[0];
    if (servers.length === 1) return servers[0];

    const starting = servers.filter(({ worker }) => worker.life.starting && !worker.life.exited);
    if (pid !== 0) {
      const awaited = starting.find(({ worker }) => worker.run.config === null && worker.run.lastProgress === null);
      if (awaited && event.kind !== 'response') return awaited;
      return best(event.kind === 'milestone' && starting.length > 0 ? starting : servers, (member) =>
        this.distance(member, pid),
      );
    }
    // Logs that were concatenated do not interleave: only the latest server is still writing.
    const newest = Math.max(...servers.map(({ firstSure }) => firstSure));
    const present = servers.filter(({ lastSure }) => lastSure >= newest);
    if (event.kind === 'response') return best(present, ({ worker }) => worker.stats.requests);
    // Trouble belongs to whoever is starting or stopping, and else to whoever has been silent longest.
    const eventful = present.filter(({ worker }) => worker.life.starting || worker.life.ended);
    const latestTurn = ({ worker: { run } }: Member): number => -((run.death ?? run.stop ?? run.launch)?.order ?? 0);
    return best(eventful, latestTurn) ?? best(present, ({ lastSure }) => lastSure);
  }

  /** The processes of one server are started together, so their pids lie close. */
  private distance({ lowestPid, highestPid, lastSure }: Member, pid: number): number {
    if (pid === 0) return -lastSure / 1e6;
    return lowestPid === 0 ? 1e8 : Math.max(lowestPid - pid, pid - highestPid, 0);
  }

  private bind(member: Member, { origin: { pid }, rank }: Entry, event: Event): Member {
    if (pid === 0 || !this.pidsTell) return member;
    if (this.byPid.size >= MAX_PIDS) this.byPid.clear();
    this.byPid.set(pid, member);
    this.guesses.clear();
    member.lowestPid = Math.min(member.lowestPid || pid, pid);
    member.highestPid = Math.max(member.highestPid, pid);
    if (event.kind === 'batch') member.printers.set(rank, pid);
    return member;
  }

  private add(entry: Entry): Member {
    const member = {
      worker: this.create(entry),
      lowestPid: 0,
      highestPid: 0,
      printers: new Map(),
      firstSure: entry.order,
      lastSure: entry.order,
    };
    this.members.push(member);
    return member;
  }
}
