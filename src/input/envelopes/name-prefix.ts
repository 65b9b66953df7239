import type { Origin } from '../../model/entry.js';
import { childOrigin, TextCache, type Envelope } from '../record/record.js';

function namePrefix(
  name: string,
  firstCharacter: RegExp,
  pattern: RegExp,
  label = (found: string): string => found,
): Envelope {
  const origins = new TextCache<Origin>();
  return {
    name,
    firstCharacter,
    unwrap(record) {
      const [wrapping, writer] = pattern.exec(record.text) ?? [];
      if (!wrapping || !writer) return 'no';
      record.origin = childOrigin(origins, record.origin, label(writer));
      record.text = record.text.slice(wrapping.length);
      return 'peeled';
    },
  };
}

/** `docker compose logs`, and its word that a container exited. A log level before a bar is some logger's format, not a container. */
export const compose = (): Envelope =>
  namePrefix(
    'compose',
    /[a-z]/i,
    /^(?!(?:INFO|WARN|WARNING|ERROR|DEBUG) )([a-zA-Z][\w.-]{0,127})(?: {1,64}\|(?: |$)| (?=exited with code \d))/,
  );

/** `kubectl logs --prefix`. */
export const kubectl = (): Envelope => namePrefix('kubectl', /\[/, /^\[pod\/([\w.-]{1,253})\/[\w.-]{1,253}\](?: |$)/);

/** `srun -l`. */
export const slurm = (): Envelope => namePrefix('slurm', /[ \d]/, /^ {0,4}(\d{1,5}):(?: |$)/, (task) => `task ${task}`);
