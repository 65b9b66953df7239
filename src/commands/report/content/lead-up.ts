import type { Analysis, Incident } from '../../../model/analysis.js';
import { list, optionalSection, type Section } from '../document/document.js';
import { atTime, claim } from '../document/wording.js';

const NAMES = { batch: 'Batch', request: 'Last reply', flags: 'Restart', weights: 'Weights' };

/** Only what stands out, and the last batch and reply. `--verbose` has the rest. */
export function leadUpSection({ leadUp }: Incident, analysis: Analysis): Section[] {
  const items = leadUp.flatMap((item) => {
    const { kind, note, evidence } = item;
    const isLast = item === leadUp.findLast((other) => other.kind === kind);
    if (!note && !isLast) return [];
    const name = kind === 'batch' && isLast ? 'Last batch' : NAMES[kind];
    return [claim(`${name}${atTime(evidence.time, analysis)}${note ? `: ${note}` : ''}`, evidence)];
  });
  return leadUp.some(({ note }) => note) ? optionalSection('Just before', list(items)) : [];
}
