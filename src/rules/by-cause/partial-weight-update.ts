import type { Match } from '../../model/observed.js';

export function describeMixedWeights({ text }: Match): string {
  return `the server goes on with mixed weights: ${text.replace(/\. The full weights.*/, '')}`;
}
