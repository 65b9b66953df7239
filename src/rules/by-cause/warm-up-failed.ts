import type { Subject } from '../../model/recognition.js';
import { defineDetector } from '../findings/define.js';

export function underWarmUpError({ event }: Subject): boolean {
  return event.kind === 'exception' && /warmup error/.test(event.header?.text ?? '');
}

export const warmUpFailedDetector = defineDetector({
  review: (finding) => ({ ...finding, quiet: finding.harm === 'none' }),
});
