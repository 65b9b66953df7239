import { complain, EXIT } from '../../cli/terminal.js';
import type { LogState, Worker } from '../../model/observed.js';
import { PROXIES, type ProxyLimit } from './proxy.js';
import type { Plan } from './schema.js';

export interface EmitFlags {
  emit?: keyof typeof PROXIES;
  maxInFlight?: number;
  longPrompt?: number;
  listen?: string;
  upstream?: string;
}

type Limit = Pick<ProxyLimit, 'maxInFlight' | 'longPromptTokens'>;

const FIRST_LISTEN_PORT = 8080;
/** Neither proxy starts with this, so an address that is not known cannot send traffic to the wrong place. */
const PLACEHOLDER = 'UPSTREAM_HOST:PORT';

const portOf = (address: string | undefined): number => Number(address?.split(':').at(-1));

/** Where a proxy on its machine reaches it. A host that is not plainly one is never copied from a log. */
function addressOf({ runs }: Worker): string | undefined {
  const { host, port } =
    runs
      .map(({ config, resolved }) => resolved.listening ?? config)
      .filter(Boolean)
      .at(-1) ?? {};
  if (typeof port !== 'number') return undefined;
  const name = String(host ?? '0.0.0.0').replace(/^\[(.*)\]$/, '$1');
  if (name === '0.0.0.0') return `127.0.0.1:${port}`;
  if (/^[\w.-]{1,253}$/.test(name)) return `${name}:${port}`;
  return /^[\da-f:]{2,45}$/i.test(name) ? `[${name === '::' ? '::1' : name}]:${port}` : undefined;
}

/** What callers talk to: the router, or else the one server. A PD server rejects requests that come past the router. */
function upstreamIn({ workers }: LogState, listen: string | undefined): { address?: string; about: string } {
  const routers = workers.filter(({ role }) => role === 'router');
  if (routers.length === 0 && workers.some(({ role }) => role === 'prefill' || role === 'decode'))
    return { about: 'In PD mode the proxy goes before the router, whose lines are not in the log' };
  const kind = routers.length > 0 ? 'router' : 'server';
  const [only, another] = routers.length > 0 ? routers : workers.filter(({ role }) => role !== 'host');
  if (another) return { about: `The log has several ${kind}s` };
  const address = only && addressOf(only);
  if (!address) return { about: `The log does not show the ${kind}'s port` };
  if (portOf(address) === portOf(listen)) return { about: `--listen takes the port that the ${kind} has in the log` };
  return { address, about: `the ${kind}` };
}

function freePort({ workers }: LogState, upstream: string | undefined): number {
  const taken = new Set([upstream, ...workers.map(addressOf)].map(portOf));
  let port = FIRST_LISTEN_PORT;
  while (taken.has(port)) port++;
  return port;
}

function limitFor(plan: Plan, { maxInFlight, longPrompt }: EmitFlags): Limit | null {
  if (maxInFlight) {
    if (plan.reason) complain(`Your limit is written as given, and could not be tried on this load. ${plan.reason}`);
    return { maxInFlight, longPromptTokens: longPrompt ?? null };
  }
  const row = plan.rows.find(({ recommended }) => recommended);
  if (row?.maxInFlight) return { maxInFlight: row.maxInFlight, longPromptTokens: row.longPromptTokens };
  const why =
    plan.status === 'healthy'
      ? 'This load needs no limit, so it gives no size for one. Add --load 2x or more'
      : 'A limit in a proxy is not the advice for this load. See the table without --emit';
  complain(
    plan.reason ? `${plan.reason} --max-in-flight writes a limit of your own.` : `${why}, or give --max-in-flight.`,
  );
  return null;
}

export function emit(log: LogState, plan: Plan, proxy: keyof typeof PROXIES, flags: EmitFlags): void {
  const limit = limitFor(plan, flags);
  if (!limit) {
    process.exitCode = EXIT.inconclusive;
    return;
  }
  const { listen = `127.0.0.1:${freePort(log, flags.upstream)}` } = flags;
  const { address, about } = upstreamIn(log, listen);
  if (!flags.upstream)
    complain(
      address
        ? `It listens on ${listen} and passes requests to ${about} at ${address}, so run it on that machine. --listen and --upstream change that.`
        : `${about}. Give --upstream HOST:PORT, or replace ${PLACEHOLDER} in the configuration: it does not start until then.`,
    );
  process.stdout.write(PROXIES[proxy]({ ...limit, listen, upstream: flags.upstream ?? address ?? PLACEHOLDER }));
}
