import type { Analysis } from '../model/analysis.js';
import { printable, withoutSecrets } from '../privacy/safe-text.js';
import type { TerminalOptions } from '../text/screen.js';

export const EXIT = { ok: 0, failed: 1, usage: 2, inconclusive: 3 } as const;

const DEFAULT_WIDTH = 80;
const WIDEST = 120;

export function complain(message: string): void {
  process.stderr.write(`sgltriage: ${withoutSecrets(message).split('\n').map(printable).join('\n')}\n`);
}

export function terminalOptions(): TerminalOptions {
  const { stdout, env } = process;
  const forced = env.FORCE_COLOR !== undefined && env.FORCE_COLOR !== '0';
  return {
    width: Math.min((stdout.isTTY && stdout.columns) || Number(env.COLUMNS) || DEFAULT_WIDTH, WIDEST),
    colour: !env.NO_COLOR && (forced || (stdout.isTTY === true && env.TERM !== 'dumb')),
  };
}

/** Names the inputs that could not be read. True when there were any, which makes the exit status 2. */
export function complainOfUnreadable({ sources }: Pick<Analysis, 'sources'>): boolean {
  const unreadable = sources.filter(({ error }) => error !== null);
  for (const { name, error } of unreadable) complain(`Cannot read ${name}: ${error}`);
  return unreadable.length > 0;
}

export function exitStatusOf({ verdict }: Analysis): number {
  return verdict === 'incident' ? EXIT.failed : verdict === 'inconclusive' ? EXIT.inconclusive : EXIT.ok;
}
