import { complain, EXIT } from '../../cli/terminal.js';
import type { LogState } from '../../model/observed.js';
import { PROXIES } from './proxy.js';
import type { Plan } from './schema.js';

export interface EmitFlags {
  emit?: keyof typeof PROXIES;
  maxInFlight?: number;
  longPrompt?: number;
  listen?: string;
  upstream?: string;
}

/** Of both the router and a server. */
const SGLANG_PORT = 30_000;

export function emit(
  _log: LogState,
  plan: Plan,
  proxy: keyof typeof PROXIES,
  { listen = '127.0.0.1:8080', upstream }: EmitFlags,
): void {
  const limits = plan.rows.filter(({ maxInFlight }) => maxInFlight !== null);
  const { maxInFlight, longPromptTokens = null } =
    limits.find(({ kind }) => kind === 'what-if') ?? limits.find(({ recommended }) => recommended) ?? {};
  if (!maxInFlight) {
    process.exitCode = EXIT.inconclusive;
    const why =
      plan.status === 'healthy'
        ? 'This load needs no limit, so it gives no size for one. Add --load 2x or more'
        : 'No limit alone gets this load through. See the table without --emit';
    return complain(plan.reason ?? `${why}, or give --max-in-flight.`);
  }
  const behind = upstream ?? `127.0.0.1:${(plan.stretch?.mode === 'unified' && plan.stretch.port) || SGLANG_PORT}`;
  if (!upstream)
    complain(`It listens on ${listen} and passes requests to ${behind}. --listen and --upstream change that.`);
  process.stdout.write(PROXIES[proxy]({ maxInFlight, longPromptTokens, listen, upstream: behind }));
}
