import { constraintsOn } from './constraints.js';
import { has, type Deployment } from './deployment.js';
import { LATER_FLAGS } from './later-flags.js';
import { flagsOf, nearestFlag } from './nearest-flag.js';
import { NEWEST, releaseName } from './setting.js';
import { settingsTable } from './table.js';

export interface UnknownFlag {
  reason: string;
  cure: string;
  /** What takes its place, with a value if that is fixed. */
  use?: string;
}

/** Why a server, or a router, does not take a flag, and what to pass instead. */
export function explainUnknown(deployment: Deployment, flag: string, router = false, value = ''): UnknownFlag {
  const setting = settingsTable().get(flag);
  const remove = `Remove ${flag}`;
  if (setting && Boolean(setting.router) !== router) {
    const owner = router ? 'server' : 'router';
    return { reason: `it is the ${owner}'s flag`, cure: `Move ${flag} to the ${owner}'s command line` };
  }
  if (setting?.until !== undefined && deployment.release.to > setting.until) {
    const { use } = setting.deprecated ?? {};
    const reason = `the last release to take it was ${releaseName(setting.until)}`;
    return use ? { reason, cure: `Replace ${flag} with ${use}`, use } : { reason, cure: remove };
  }
  if (setting?.deprecated && deployment.release.to > NEWEST) {
    const { since, use } = setting.deprecated;
    const reason = `it is deprecated since ${releaseName(since)}, and newer releases drop such flags`;
    return use ? { reason, cure: `Replace ${flag} with ${use}`, use } : { reason, cure: remove };
  }
  const earlier = setting ? undefined : LATER_FLAGS.get(flag)?.replace('N', () => value || 'N');
  if (earlier !== undefined) {
    const reason = `it came after ${releaseName(NEWEST)}`;
    const cure = earlier ? `Replace ${flag} with ${earlier}` : remove;
    return { reason, cure: `${cure}, or upgrade SGLang`, ...(earlier && value && { use: earlier }) };
  }
  if (setting?.since !== undefined) {
    const release = releaseName(setting.since);
    const older = [...settingsTable().values()].find(
      (each) => each.deprecated?.use === flag && has(deployment, each) !== 'no',
    );
    const reason = `it came in ${release}`;
    return older
      ? { reason, cure: `Replace ${flag} with ${older.name}`, use: older.name }
      : { reason, cure: `${remove}, or upgrade SGLang to ${release} or later` };
  }
  const use = nearestFlag(flag, flagsOf(deployment, router));
  if (use === '') return { reason: 'SGLang does this by default', cure: remove };
  if (deployment.release.newer && use !== flag.replaceAll('_', '-'))
    return { reason: `this build is newer than ${releaseName(NEWEST)}`, cure: `${remove}, or find its name in --help` };
  if (use === undefined) return { reason: 'no flag has a name like it', cure: remove };
  const [constraint] = constraintsOn(deployment, use, '1');
  if (constraint) return { reason: `the nearest flag is ${use}, but ${constraint.reason}`, cure: remove };
  const reason = flag.includes('_') ? 'flags are spelt with hyphens' : 'that is the nearest real flag';
  return { reason, cure: `Replace ${flag} with ${use}`, use };
}
