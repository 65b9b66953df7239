import type { Sighting } from '../model/observed.js';

export function describeMixedWeights({ text }: Sighting): string {
  return `the server goes on with mixed weights: ${text.replace(/\. The full weights.*/, '')}`;
}
