import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { CLI, ROOT } from './cli.js';

/** Waits for a condition. The limit only catches a hang. */
export const eventually = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 90_000, interval: 100 });

/** Starts a program that goes on running. It is stopped when the test ends. */
export function startProgram(program: string, args: string[], env = {}) {
  const child = spawn(program, args, {
    cwd: ROOT,
    env: { ...process.env, FORCE_COLOR: undefined, COLUMNS: undefined, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const status = once(child, 'close').then(([code]) => code as number | null);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await status;
  });
  return { child, output, status };
}

export const startSgltriage = (args: string[], env = {}) => startProgram(process.execPath, [CLI, ...args], env);

/** The complete lines so far. */
export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
