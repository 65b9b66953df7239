import { InvalidArgumentError } from 'commander';
import { parseSeconds, timeAmbiguity } from '../text/quantities.js';

/** Stamps count whole seconds, so nothing shorter can be measured. */
export function wholeSeconds(text: string): number {
  const doubt = timeAmbiguity(text);
  if (doubt) throw new InvalidArgumentError(doubt);
  const seconds = parseSeconds(text);
  if (!(seconds >= 1)) throw new InvalidArgumentError('Give a time of a second or more, such as 10s, 5m or 1h.');
  return seconds;
}
