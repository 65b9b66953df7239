import { errorCode } from '../../util/errors.js';
import { printable } from '../../privacy/safe-text.js';
import { clip } from '../../text/wording.js';
import type { Chunks } from '../../sources/chunks.js';

/** kubectl itself waits for ever on a server that accepts the call and says nothing. */
const LONGEST_SILENCE = 60_000;

export const NODE_SILENT = 'its node did not answer';

const CURES: readonly [RegExp, (said: string) => string][] = [
  [
    /forbidden/i,
    (said) => `this user may not: ${said}. It needs get and list on pods, get on pods/log and list on events.`,
  ],
  [
    /Unauthorized|must be logged in|provide credentials|getting credentials/,
    (said) => `the cluster refused the login: ${said}. Log in again, and try kubectl get pods.`,
  ],
  // The API server answered, and passes on what came of its own call to the pod's kubelet.
  [/:10250\b|\/containerLogs\/|dialing backend/, (said) => `${NODE_SILENT}: ${said}. Check kubectl get nodes.`],
  [
    /connection to the server|Unable to connect|dial tcp|no configuration has been provided|context deadline/,
    (said) => `the cluster cannot be reached: ${said}. Check KUBECONFIG and kubectl config current-context.`,
  ],
];

/** Its verdict is its last line. Those before are its libraries' retries. */
function explain(complaint: string, status: number | null): string {
  const lines = complaint.split('\n').filter((line) => line.trim() !== '' && !/^(?:[IWE]\d{4} |See ')/.test(line));
  const said = clip(printable(lines.at(-1) ?? `exit status ${status}`), 400).replace(/^error: |[.?]$/g, '');
  return CURES.find(([pattern]) => pattern.test(said))?.[1](said) ?? `kubectl failed: ${said}.`;
}

/** Runs kubectl with no shell, and hands on what it prints. It rejects with words for the user. */
export async function kubectl(
  args: readonly string[],
  onChunk: (chunk: Buffer) => void,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { spawn } = await import('node:child_process');
  const child = spawn('kubectl', args, { stdio: ['ignore', 'pipe', 'pipe'], signal });
  let complaint = '';
  let silent = false;
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-4000)));
  const outcome = new Promise<Error | number | null>((resolve) => child.on('error', resolve).on('close', resolve));
  const stop = (): void => void child.kill();
  const timer = setTimeout(() => (silent = child.kill()), LONGEST_SILENCE);
  process.once('exit', stop);
  try {
    for await (const chunk of child.stdout as Chunks) {
      timer.refresh();
      onChunk(chunk);
    }
    const status = await outcome;
    // A program that is stopped along with the reading has not failed.
    if (signal?.aborted || status === 0) return;
    if (errorCode(status) === 'ENOENT')
      throw new Error('kubectl was not found. Install it, or pass the output of kubectl logs as a file.');
    if (status instanceof Error) throw status;
    throw new Error(
      silent
        ? `the cluster did not answer for ${LONGEST_SILENCE / 1000} s. Check kubectl config current-context, and the network.`
        : explain(complaint, status),
    );
  } finally {
    clearTimeout(timer);
    process.off('exit', stop);
    stop();
  }
}
