import { errorCode } from '../util/errors.js';
import type { Chunks } from './chunks.js';
import type { Source } from './source.js';

/** JSON names the unit and keeps the zone. Without `--all` it would drop the long `server_args` line. */
const OUTPUT = ['--no-pager', '--all', '--output=json'];
const PERMISSION_HINT = /not seeing messages|insufficient permissions/;
/** With `--follow`, journalctl gives that hint and then waits for ever on a journal that it cannot see. */
const WAIT_AFTER_HINT = 3000;

/** With `followUntil`, it goes on printing new lines until that signal fires. `signal` only ends it. */
async function* run(args: readonly string[], followUntil?: AbortSignal, signal = followUntil): Chunks {
  const { spawn } = await import('node:child_process');
  const child = spawn('journalctl', [...OUTPUT, ...(followUntil ? ['--follow', '--no-tail'] : []), ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  });
  let complaint = '';
  let empty = true;
  child.stderr.on('data', (chunk: Buffer) => {
    complaint = (complaint + chunk.toString()).slice(0, 2000);
    if (followUntil && PERMISSION_HINT.test(complaint)) setTimeout(() => empty && stop(), WAIT_AFTER_HINT).unref();
  });
  const outcome = new Promise<Error | number | null>((resolve) => child.on('error', resolve).on('close', resolve));
  const stop = (): void => void child.kill();
  process.once('exit', stop);
  try {
    for await (const chunk of child.stdout as Chunks) {
      empty = false;
      yield chunk;
    }
    const status = await outcome;
    if (errorCode(status) === 'ENOENT')
      throw new Error('journalctl was not found. Install systemd, or pass the log as a text file.');
    if (status instanceof Error) throw status;
    if (empty && PERMISSION_HINT.test(complaint)) {
      throw new Error('this user may not read the journal. Use sudo, or join the systemd-journal group.');
    }
    // A pattern that fits no unit is an empty log, not a failure.
    if (status && !complaint.includes('No data available')) {
      throw new Error(`journalctl failed: ${complaint.trim().split('\n')[0] || `exit status ${status}`}`);
    }
  } finally {
    process.off('exit', stop);
    stop();
  }
}

export function journalFileSource(file: string): Source {
  // --file takes a glob.
  return { name: file, reopens: false, open: () => run([`--file=${file.replace(/[*?[\\]/g, '\\$&')}`]) };
}

/** Two runs, because journalctl cannot combine `--unit` with the kernel's lines. A `--since=@SECONDS` adds each unit's last start. */
export function unitSources(
  units: readonly string[],
  extraArgs: readonly string[],
  followUntil?: AbortSignal,
): Source[] {
  const since = Number(extraArgs.find((flag) => flag.startsWith('--since=@'))?.slice('--since=@'.length));
  async function* unitLines(): Chunks {
    if (since > 0) {
      const { unitStarts } = await import('./unit-starts.js');
      yield* unitStarts(units, extraArgs, since, (args, signal) => run(args, undefined, signal));
    }
    yield* run([...units.flatMap((unit) => ['-u', unit]), ...extraArgs], followUntil);
  }
  return [
    { name: 'journalctl', reopens: false, open: unitLines },
    {
      name: 'journalctl -k',
      reopens: false,
      kernelOnly: true,
      open: () => run([...extraArgs, '_TRANSPORT=kernel'], followUntil),
    },
  ];
}
