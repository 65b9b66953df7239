import type { Finding, Link } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { refusedInStream } from '../rules/errors/statuses.js';
import { countWhile } from '../util/bisect.js';
import { groupBy } from '../util/group-by.js';
import { memoise } from '../util/memoise.js';
import { compareScores } from '../util/scores.js';
import { compareNames } from '../text/wording.js';
import { arePeers, workedDuring } from '../track/history/history.js';
import { LinkTable } from './link-table.js';
import { CLOCK_SLACK, HEAD_START, KERNEL_GRACE, PEER_GRACE } from './windows.js';

const LINES_PER_REQUEST = 3;

/** A root finding and all that it explains. */
export interface CausalGroup {
  root: Finding;
  findings: Finding[];
  /** Findings that were to be expected, and so did no harm of their own. */
  excused: Set<Finding>;
}

function order(finding: Finding): number {
  return finding.logLines[0]?.order ?? 0;
}

function compare(a: Finding, b: Finding): number {
  return (
    a.causedBy - HEAD_START[a.strength] - (b.causedBy - HEAD_START[b.strength]) ||
    order(a) - order(b) ||
    // Of two findings on one line, a user's own rule knows the site better.
    Number(b.match?.matcher.additive ?? false) - Number(a.match?.matcher.additive ?? false) ||
    compareNames(a.ruleId, b.ruleId) ||
    // One line can begin two findings of one cause, and one of them must lead.
    b.level - a.level
  );
}

function inScope({ scope }: Link, cause: Finding, effect: Finding): boolean {
  if (scope === 'peers' || cause.worker.role === 'host') return arePeers(cause.worker, effect.worker);
  return scope === 'run' ? cause.run === effect.run : cause.worker === effect.worker;
}

/** A worker that worked on after something happened elsewhere was not brought down by it. */
function outlived(cause: Finding, effect: Finding, link: Link): boolean {
  if (effect.harm !== 'down' || cause.worker === effect.worker || cause.episode) return false;
  const grace = cause.worker.role === 'host' ? KERNEL_GRACE : PEER_GRACE;
  // A user's own rule says how long its trouble takes to strike.
  const given = cause.match?.matcher.additive ? 1000 * link.withinSeconds : 0;
  return workedDuring(effect.worker, cause.end + Math.max(grace, given), effect.begin);
}

/** Decides which findings explain which, from time, scope and the rules' links. */
class Linker {
  private readonly parents = new Map<Finding, Finding>();
  private readonly excused = new Set<Finding>();
  private readonly deadEnds = new Set<Finding>();
  private readonly accountedFor = new Map<Finding, number>();

  constructor(private readonly links: LinkTable) {}

  trees(findings: readonly Finding[]): CausalGroup[] {
    const sorted = [...findings].sort(compare);
    const byStart = [...sorted].sort((a, b) => a.explainsFrom - b.explainsFrom);
    const byRule = groupBy(byStart, ({ ruleId }) => ruleId);
    for (const effect of sorted) this.explain(effect, byRule);

    const trees = new Map<Finding, CausalGroup>();
    for (const finding of sorted.sort((a, b) => a.begin - b.begin || order(a) - order(b))) {
      const root = this.rootOf(finding);
      const tree = trees.get(root) ?? { root, findings: [], excused: this.excused };
      trees.set(root, tree);
      tree.findings.push(finding);
    }
    return [...trees.values()];
  }

  private explain(effect: Finding, byRule: ReadonlyMap<string, readonly Finding[]>): void {
    let best: { cause: Finding; link: Link; merit: number[] } | null = null;
    for (const [ruleId, findings] of byRule) {
      if (!this.links.joins(ruleId, effect.ruleId)) continue;
      for (const cause of nearby(findings, effect)) {
        const link = this.linkBetween(cause, effect);
        if (!link || !this.precedes(cause, effect, link) || this.rootOf(cause) === effect) continue;
        const root = this.rootOf(cause);
        // The very request's refusal is best, then a cause still in force, then a real error, then the most recent.
        const merit = [
          Number(link.perRequest === true && this.leftWaiting(cause, effect, findings)),
          Number(effect.begin <= cause.holdsUntil),
          Number(root.strength !== 'secondary'),
          root.begin,
        ];
        if (!best || compareScores(merit, best.merit) > 0) best = { cause, link, merit };
      }
    }
    if (!best) return;
    const { cause, link } = best;
    this.parents.set(effect, cause);
    if (link.excuses) this.excused.add(effect);
    if (!link.perRequest) return;
    this.deadEnds.add(effect);
    this.accountedFor.set(cause, (this.accountedFor.get(cause) ?? 0) + (effect.match?.requests ?? 0));
  }

  /** A request that only one side of a PD pair refused has to be aborted on the other, once. */
  private leftWaiting(cause: Finding, effect: Finding, alike: readonly Finding[]): boolean {
    const aborted = effect.match?.transfers ?? 0;
    return (
      aborted > 0 &&
      (this.accountedFor.get(cause) ?? 0) + aborted <= refusedInStream(cause) &&
      !byWorker(alike).has(effect.worker)
    );
  }

  /** One request can leave a line on prefill, on decode and at the router. */
  private canAccountFor(cause: Finding, effect: Finding): boolean {
    const own = cause.match?.requests || (cause.match?.lines ?? 1);
    return (this.accountedFor.get(cause) ?? 0) + (effect.match?.requests ?? 0) <= LINES_PER_REQUEST * own;
  }

  private linkBetween(cause: Finding, effect: Finding): Link | undefined {
    if (cause === effect || this.deadEnds.has(cause)) return undefined;
    if (cause.worker === effect.worker && effect.run.number < cause.run.number) return undefined;
    return this.links
      .between(cause, effect)
      .find(
        (link) =>
          effect.begin <= cause.holdsUntil + link.withinSeconds * 1000 &&
          (link.only !== 'down' || cause.harm === 'down' || cause.worker.role === 'host') &&
          (link.only !== 'root' || this.rootOf(cause).ruleId === cause.ruleId) &&
          (link.only !== 'episode' || cause.episode !== undefined) &&
          (!link.perRequest || this.canAccountFor(cause, effect)) &&
          inScope(link, cause, effect) &&
          !outlived(cause, effect, link),
      );
  }

  private precedes(cause: Finding, effect: Finding, link: Link): boolean {
    const back = this.linkBetween(effect, cause);
    if (cause.ruleId !== effect.ruleId) {
      // Excusing harm is a strong claim, so it gets no head start.
      const slack = (finding: Finding): number => (finding.strength === 'secondary' ? 2000 : 0);
      const excuses = (a: Finding, b: Finding): boolean => (a.begin - b.begin - slack(b) || order(a) - order(b)) < 0;
      if (link.excuses) return excuses(cause, effect);
      if (back?.excuses) return !excuses(effect, cause);
    }
    if (back && effect.explainsFrom <= cause.causedBy + slackFor(cause)) return compare(cause, effect) < 0;
    // A failed start answers for the outage since its launch, but not for an earlier error in a peer's own start.
    const startsToo = cause.worker !== effect.worker && effect.match?.duringStart && effect.strength === 'explicit';
    const from = startsToo && cause.match?.duringStart ? cause.begin : cause.explainsFrom;
    return from <= effect.causedBy + slackFor(effect);
  }

  private rootOf(finding: Finding): Finding {
    let root = finding;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    // Only the root matters from here on, and long chains of repeats would make this slow.
    if (root !== finding) this.parents.set(finding, root);
    return root;
  }
}

/** A process can be seen to die before its error is printed. A request cannot fail before its cause. */
function slackFor({ strength, harm }: Finding): number {
  return harm === 'failed' ? CLOCK_SLACK : Math.max(CLOCK_SLACK, -HEAD_START[strength]);
}

/** Of one rule's findings, so many of the latest are tried as causes. Any older one has a successor that serves, unless it still holds. */
const NEAREST = 64;

const byWorker = memoise((findings: readonly Finding[]) => groupBy(findings, ({ worker }) => worker));

/** For each of these findings, the one up to it that holds longest. */
const longestHolding = memoise((findings: readonly Finding[]) => {
  let longest: Finding | undefined;
  return findings.map((each) => (longest = longest && longest.holdsUntil > each.holdsUntil ? longest : each));
});

function nearby(findings: readonly Finding[], effect: Finding): readonly Finding[] {
  const latest = effect.causedBy + slackFor(effect);
  const last = (some: readonly Finding[], most: number): Finding[] => {
    const end = countWhile(some, ({ explainsFrom }) => explainsFrom <= latest);
    return some.slice(Math.max(end - most, 0), end);
  };
  const near = last(findings, NEAREST);
  if (near.length < NEAREST) return near;
  // In a large fleet the latest may all be other workers', so a few of its own are added.
  const among = near.filter(({ worker }) => worker === effect.worker).length;
  const own = last(byWorker(findings).get(effect.worker) ?? [], among + 4);
  // A pool whose usage flickers has hundreds of findings while its one queue stands.
  const lasting = longestHolding(findings)[countWhile(findings, ({ explainsFrom }) => explainsFrom <= latest) - 1];
  return [...new Set([lasting as Finding, ...own.slice(0, own.length - among), ...near])];
}

export function linkFindings(findings: readonly Finding[], rules: ReadonlyMap<string, Rule>): CausalGroup[] {
  return new Linker(new LinkTable(rules)).trees(findings);
}
