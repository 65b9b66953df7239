import type { Finding, Link } from '../model/finding.js';
import type { Family } from '../model/cause-id.js';
import type { Rule } from '../model/rule.js';
import { FAMILY_LINKS, OUTAGE } from '../rules/findings/families.js';

/** Load that ends a process is a fault like any other. */
function familyOf({ family }: Rule, down: boolean): Family | undefined {
  return family === 'load' && down ? 'fault' : family;
}

/** The links from one rule's findings to another's, with families resolved. */
export class LinkTable {
  private readonly known = new Map<string, Map<string, (readonly Link[])[]>>();

  constructor(private readonly rules: ReadonlyMap<string, Rule>) {}

  joins(causeId: string, effectId: string): boolean {
    return this.variants(causeId, effectId).some(({ length }) => length > 0);
  }

  between(cause: Finding, effect: Finding): readonly Link[] {
    const variant = 2 * Number(cause.harm === 'down') + Number(effect.harm === 'down');
    return this.variants(cause.ruleId, effect.ruleId)[variant] ?? [];
  }

  /** One list for each way in which the two can be down or not. */
  private variants(causeId: string, effectId: string): (readonly Link[])[] {
    let byEffect = this.known.get(causeId);
    if (!byEffect) this.known.set(causeId, (byEffect = new Map<string, (readonly Link[])[]>()));
    let variants = byEffect.get(effectId);
    if (!variants) {
      const [cause, effect] = [this.rules.get(causeId) as Rule, this.rules.get(effectId) as Rule];
      variants = [0, 1, 2, 3].map((variant) => resolve(cause, variant >= 2, effect, variant % 2 === 1));
      byEffect.set(effectId, variants);
    }
    return variants;
  }
}

function resolve(cause: Rule, causeDown: boolean, effect: Rule, effectDown: boolean): Link[] {
  const [causeFamily, effectFamily] = [familyOf(cause, causeDown), familyOf(effect, effectDown)];
  return [...(cause.explains ?? []), ...(causeFamily ? FAMILY_LINKS[causeFamily] : [])].flatMap((link) => {
    const { effects, withinSeconds } = link;
    if (effects.includes(effect.id) || (cause === effect && effects.includes('self'))) return link;
    if (link === OUTAGE && effect.followsOutage) return link;
    if (!effectFamily || !effects.includes(effectFamily)) return [];
    return { ...link, withinSeconds: effect.showsWithinSeconds ?? withinSeconds };
  });
}
