import type { Worker } from '../model/observed.js';
import { groupBy } from '../util/group-by.js';
import { printable } from '../privacy/safe-text.js';
import { clip } from '../text/wording.js';
import { isServer } from '../track/history/history.js';
import { checkChoice } from './check-choice.js';
import { checkMemory } from './check-memory.js';
import { parseCommandLine, type Typed } from './command-line.js';
import { constraintsOn, hasRadixCache, SHARED_IN_PD } from './constraints.js';
import { has, isPd } from './deployment.js';
import type { FlagCheck, FoundObjection, Memory, Unchecked } from './objection.js';
import { fullNames, loggedDeployment, overlay, type ProposedServer } from './proposal.js';
import { NEWEST, releaseName } from './setting.js';
import { settingsTable } from './table.js';
import { explainUnknown } from './unknown-flag.js';

/** These take a list, which may be empty, or work with and without a value. */
const OPTIONAL_VALUE: readonly string[] = [
  '--custom-weight-loader',
  '--experts-shared-outer-loras',
  '--lora-paths',
  '--lora-strict-loading',
  '--lora-target-modules',
  '--model-checksum',
  '--uvicorn-access-log-exclude-prefixes',
];

function checkName({ logged }: ProposedServer, { name, values }: Typed): FoundObjection[] {
  const [full, ...others] = fullNames(logged, name);
  const flag = full && others.length === 0 ? full : clip(printable(name), 80);
  const setting = settingsTable().get(flag);
  if (full && others.length > 0)
    return [
      {
        id: 'unknown-flag',
        flag,
        reason: 'it is the start of several flags',
        cure: `Write it in full, such as ${full}.`,
      },
    ];
  if (!setting && !flag.startsWith('--')) return [{ flag, reason: 'nothing is known about this variable' }];
  if (!setting && logged.flags.has(flag)) return [];
  if (!setting && logged.release.newer && !flag.includes('_'))
    return [{ flag, reason: `this build is newer than ${releaseName(NEWEST)}, which lacks it: look for it in --help` }];
  const available = setting && !setting.router ? has(logged, setting) : 'no';
  if (!setting || available === 'no') {
    const { reason, cure } = explainUnknown(logged, flag, false, clip(printable(values[0] ?? ''), 60));
    return [{ id: 'unknown-flag', flag, reason: `this server does not take it; ${reason}`, cure: `${cure}.` }];
  }
  const { bare = false, deprecated, vendors } = setting;
  if (flag.startsWith('--') && bare !== (values.length === 0) && !OPTIONAL_VALUE.includes(flag)) {
    const [reason, cure] = bare
      ? ['it takes no value', `Pass ${flag} alone.`]
      : ['it needs a value', 'Give one after it.'];
    return [{ id: 'refused-at-start', flag, reason, cure }];
  }
  if (vendors && logged.vendor !== 'unknown' && !vendors.includes(logged.vendor))
    return [{ id: 'other-vendor', flag, reason: "it is for another vendor's devices", cure: 'Leave it out.' }];
  if (deprecated && logged.release.from >= deprecated.since) {
    const cure = deprecated.use ? `Use ${deprecated.use}.` : 'Leave it out.';
    return [{ id: 'deprecated-flag', flag, reason: `it is deprecated since ${releaseName(deprecated.since)}`, cure }];
  }
  if (available === 'yes') return [];
  const bound = setting.until
    ? `went after ${releaseName(setting.until)}`
    : `came in ${releaseName(setting.since ?? 0)}`;
  return [{ flag, reason: `it ${bound}, and the log does not show the release: look for it in --help` }];
}

function checkValue(
  { logged, proposed }: ProposedServer,
  { name, values: [value = ''] }: Typed,
  all: readonly ProposedServer[],
): FoundObjection[] {
  const [flag = name] = fullNames(logged, name);
  const found: FoundObjection[] = constraintsOn(proposed, flag, value).map(({ id, reason, cure }) => ({
    id,
    flag,
    reason,
    cure,
  }));
  if (found.length === 0) found.push(...checkChoice(logged, flag, value));
  if (!SHARED_IN_PD.includes(flag) || !isPd(proposed)) return found;
  const side = proposed.mode === 'prefill' ? 'decode' : 'prefill';
  // The two sides agree today, so this side's own value stands in for a side that is not in the log.
  const theirs = (all.find((other) => other.logged.mode === side)?.logged ?? logged).flags.get(flag);
  if (String(theirs) === value) return found;
  const reason = 'prefill and decode must have the same value, or decode dies at their first contact';
  return [...found, { id: 'must-match-other-side', flag, reason, cure: 'Change it on both sides in one restart.' }];
}

/** Flags that name a PD side are for that side. Otherwise they are for every server, but HiCache is not for decode. */
function chooseTargets(
  servers: readonly ProposedServer[],
  typed: readonly Typed[],
): { targets: ProposedServer[]; notes: Unchecked[] } {
  const side = typed.find(({ name }) => name === '--disaggregation-mode')?.values[0];
  const named = servers.filter(({ logged }) => logged.mode === side);
  if (named.length > 0) return { targets: named, notes: [] };
  const flag = '--enable-hierarchical-cache';
  const able = servers.filter(({ proposed }) => proposed.mode !== 'decode' || hasRadixCache(proposed));
  if (able.length === 0 || able.length === servers.length || !typed.some(({ name }) => name === flag))
    return { targets: [...servers], notes: [] };
  return {
    targets: able,
    notes: [{ flag, reason: 'decode refuses it, so these flags were checked for prefill only' }],
  };
}

/** Checks server flags, as typed in a shell, against the deployment in a log. They are laid over its present flags. */
export function checkFlags(workers: readonly Worker[], commandLine: string, memory: Memory = {}): FlagCheck {
  const typed = parseCommandLine(commandLine);
  if (!typed?.length) {
    const reason = typed ? 'there is no flag in it' : 'a quote is not closed';
    const cure = 'Give the flags as you would after sglang serve, such as --tp-size 4.';
    return { objections: [{ id: 'unreadable', flag: '', reason, cure, workers: [] }], unchecked: [] };
  }
  const servers = workers
    .filter(isServer)
    .flatMap((worker) =>
      loggedDeployment(worker).map((logged) => ({ worker, logged, proposed: overlay(logged, typed) })),
    );
  if (servers.length === 0)
    return {
      objections: [],
      unchecked: typed.map(({ name }) => ({
        flag: clip(printable(name), 80),
        reason: "the log has no server's lines",
      })),
    };

  const { targets, notes } = chooseTargets(servers, typed);
  const all = servers.map((server) => (targets.includes(server) ? server : { ...server, proposed: server.logged }));
  const touchesHicache = typed.some(({ name }) =>
    /^-{2}(?:enable-hier|hicache-|tp|dp|pp|tensor|data|mem-frac)/.test(name),
  );
  const found = targets.flatMap((server) =>
    [
      ...typed.flatMap((each) => {
        const byName = checkName(server, each);
        return byName.some((one) => 'id' in one && one.id !== 'deprecated-flag')
          ? byName
          : [...byName, ...checkValue(server, each, all)];
      }),
      ...(touchesHicache ? checkMemory(server, all, memory) : []),
      ...(server.logged.flags.size > 0
        ? []
        : [
            {
              flag: '',
              reason: `the model and present flags of ${server.worker.name}: the log lacks its server_args line`,
            },
          ]),
    ].map((each) => ({ each, worker: server.worker.name })),
  );
  const check: FlagCheck = { objections: [], unchecked: notes };
  for (const same of groupBy(found, ({ each }) => `${each.flag}\n${each.reason}`).values()) {
    const { each } = same[0] as (typeof found)[number];
    if ('id' in each) check.objections.push({ ...each, workers: [...new Set(same.map(({ worker }) => worker))] });
    else check.unchecked.push(each);
  }
  return check;
}
