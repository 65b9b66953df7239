import { InvalidArgumentError, type Command } from 'commander';
import { parseGigabytes, sizeAmbiguity } from '../text/quantities.js';
import { wholeSeconds } from './duration-option.js';
import type { StoreFlags } from './store-options.js';

/** The flags of every command that reads logs. */
export interface InputFlags extends StoreFlags {
  unit?: string[];
  selector?: string;
  namespace?: string;
  since?: string;
  until?: string;
  tz?: string;
  rules?: string[];
  wait?: number;
  hostMemory?: number;
  numaMemory?: number;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function memory(text: string): number {
  const doubt = sizeAmbiguity(text);
  if (doubt) throw new InvalidArgumentError(doubt);
  const gigabytes = parseGigabytes(text);
  if (!(gigabytes > 0)) throw new InvalidArgumentError('Give a size such as 480G.');
  return gigabytes;
}

export function withInputOptions(command: Command): Command {
  return command
    .option('-u, --unit <pattern>', 'read these systemd units and the kernel through journalctl (repeatable)', repeated)
    .option('-l, --selector <labels>', 'read the logs, status and events of these pods through kubectl')
    .option('-n, --namespace <name>', "the pods' namespace (default: kubectl's current one)")
    .option('--since <time>', 'leave out earlier lines: "2026-06-18 20:05", -2h, yesterday')
    .option('--until <time>', 'leave out later lines')
    .option('--tz <zone>', 'the zone of stamps that have none: Europe/Berlin, +08:00')
    .option('--rules <file>', 'add your own rules from a YAML file (repeatable; also SGLTRIAGE_RULES)', repeated)
    .option('--wait <time>', 'your target for a first token, which sizes limits and warnings: 20s', wholeSeconds)
    .option('--host-memory <size>', "the host's RAM, to check HiCache's size against", memory)
    .option('--numa-memory <size>', 'the RAM of the NUMA node that a server is bound to', memory);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
