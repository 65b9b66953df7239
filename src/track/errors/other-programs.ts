import type { OpenMatch } from './matches.js';
import type { WorkerState } from '../workers/worker.js';

const KERNEL_PROCESS = /\bpid=(\d+), name=([^,]{1,40})|Kill(?:ed)? process (\d+) \(([^)]{1,40})\)/;
/** Behind a container runtime, the journal has the runtime's pid. */
const RUNTIME = /^(?:dockerd|containerd|conmon|podman|docker)/;
/** A server starts its children within moments, so their pids follow its own closely. */
const CHILD_PIDS = 5000;

/** A kernel line about a process that is known not to be one of the servers'. */
function isAboutAnother(
  { text, worker: kernel }: OpenMatch,
  servers: readonly WorkerState[],
  all: readonly OpenMatch[],
): boolean {
  const [pid, name = ''] = KERNEL_PROCESS.exec(text)?.slice(1).filter(Boolean) ?? [];
  const local = servers.filter(({ host }) => host === kernel.host);
  if (!pid || /^sgl|^<unknown/.test(name) || local.length === 0) return false;
  if (local.some(({ pids, origin }) => pids.size === 0 || RUNTIME.test(origin.name))) return false;
  const named = all.some((other) => other.worker !== kernel && other.text.includes(`pid=${pid}`));
  return (
    !named && !local.some(({ pids }) => [...pids].some((own) => Number(pid) >= own && Number(pid) < own + CHILD_PIDS))
  );
}

/** Splits the matches into those of SGLang's processes, or of the kernel about them, and those of other programs. */
export function byAuthor(
  all: readonly OpenMatch[],
  workers: readonly WorkerState[],
): { ours: OpenMatch[]; others: OpenMatch[] } {
  const servers = workers.filter(({ recognised }) => recognised);
  // With no server that ever came up, a script's error may be all that the log has to say.
  const wasUp = servers.some(({ runs }) => runs.some(({ ready, batches }) => ready || batches > 0));
  const isOthers = (match: OpenMatch): boolean => {
    const { worker, exception, text, matcher, pid } = match;
    // A user's own rule is about whatever it matches, and broken hardware strikes every process on it.
    if (matcher.additive) return false;
    if (worker.role === 'host') return match.ruleId !== 'gpu-hardware' && isAboutAnother(match, servers, all);
    if (match.byScript) return wasUp;
    if (servers.length === 0 || /sglang/i.test([worker.unit, text, ...(exception?.frames ?? [])].join())) return false;
    // A plain file says nothing of its writer, and may be another node's log or standard error. A journal names it.
    if (!worker.recognised) return worker.origin.host !== '' || worker.origin.pid !== 0;
    return pid !== 0 && (exception?.frames.length ?? 0) > 0 && worker.pids.size > 0 && !worker.pids.has(pid);
  };
  const others = new Set(all.filter(isOthers));
  return { ours: all.filter((match) => !others.has(match)), others: [...others] };
}
