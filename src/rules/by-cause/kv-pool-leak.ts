import { remove, set } from '../../deployment/change.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber, listed } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';

/** Each pool is reported on a line of its own, as a total and the parts that should add up to it. */
function imbalance(line: string): string[] {
  const values = [...line.matchAll(/([\w.()]{1,80})=(\d+)/g)].map(([, key = '', value]) => ({
    key,
    value: Number(value),
  }));
  const total = values.find(({ key }) => /total|\.size$/.test(key));
  const parts = values.filter(({ key }) => /available|evictable|protected|session_held|uncached/.test(key));
  const missing = (total?.value ?? NaN) - parts.reduce((sum, { value }) => sum + value, 0);
  if (!missing || parts.length === 0) return [];
  const pool =
    /\[(\w{1,20})\]|\b(full|swa|mamba)_available|(req_to_token)_pool memory/.exec(line)?.slice(1).find(Boolean) ??
    'token';
  const slots = `${formatNumber(Math.abs(missing))} of ${formatNumber(total?.value ?? 0)}`;
  return [missing > 0 ? `the ${pool} pool has lost ${slots} slots` : `the ${pool} pool counts ${slots} slots twice`];
}

export function poolLeakSummary({ text, following }: Match): string {
  const pools = [text, ...following].flatMap(imbalance);
  return pools.length > 0 ? `the idle check fails: ${listed(pools)}` : text;
}

/** Features with paths of their own for freeing slots, which is where such bugs have been. */
const SUSPECTS = [
  '--speculative-algorithm',
  '--enable-hierarchical-cache',
  '--enable-mixed-chunk',
  '--enable-priority-scheduling',
];

const cure = verifiedBy('The server goes idle after the same load and stays up.');

export function avoidPoolLeak({ deployment }: Situation): Advice[] {
  const why = "this is a bug in SGLang's bookkeeping.";
  const report = cure('For a lasting fix, upgrade SGLang or report these figures.');
  if (deployment.flags.size === 0)
    return [cure(`Turn off speculative decoding, HiCache or mixed chunks, one at a time: ${why}`), report];
  const [suspect] = SUSPECTS.filter((flag) => deployment.flags.get(flag));
  if (suspect) return [cure(`Try without ${suspect}: ${why}`, remove(deployment, suspect)), report];
  const change = set(deployment, '--disable-radix-cache');
  return change ? [cure(`Try ${change.text}, which gives up prefix reuse: ${why}`, change), report] : [report];
}

export function softenIdleCheck({ deployment, match }: Situation): Advice[] {
  // Without an exception the check is already only a warning. A slot that is counted twice could go to two requests.
  const canGoOn = match.exception && !poolLeakSummary(match).includes('twice');
  const change = canGoOn ? set(deployment, 'SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_IDLE', 0) : null;
  const stopgap = `Set ${change?.text} to stay up: this is a bug in SGLang's bookkeeping, not a lack of memory. The lost slots stay lost until a restart.`;
  return change ? [cure(stopgap, change)] : [];
}
