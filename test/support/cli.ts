import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Readable, Writable } from 'node:stream';
import { onTestFinished, vi } from 'vitest';
import { runCommand } from '../../src/commands/program.js';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const CLI = path.join(ROOT, 'dist/cli/main.js');
export const DUMMY_KEY = 'example-key-do-not-print';

const UNSET = { FORCE_COLOR: undefined, NO_COLOR: undefined, COLUMNS: undefined, SGLTRIAGE_RULES: undefined };

interface Call {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** Runs the built command, for tests of the process itself. */
export function spawnSgltriage(args: string[], { input = '', env = {}, cwd = ROOT }: Call = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    input,
    cwd,
    env: { ...process.env, ...UNSET, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return { status, stdout, stderr };
}

async function inProcess(args: string[], { input = '', env = {}, cwd = ROOT }: Call) {
  const output = { stdout: '', stderr: '' };
  const collect = (name: keyof typeof output) =>
    new Writable({
      write(chunk, _encoding, done) {
        output[name] += chunk;
        done();
      },
    });
  const streams = { stdin: Readable.from([Buffer.from(input)]), stdout: collect('stdout'), stderr: collect('stderr') };
  const spies = Object.entries(streams).map(([name, stream]) =>
    vi.spyOn(process, name as 'stdin', 'get').mockReturnValue(stream as never),
  );
  for (const [name, value] of Object.entries({ ...UNSET, ...env })) vi.stubEnv(name, value);
  process.chdir(cwd);
  try {
    await runCommand(args);
    return { status: process.exitCode ?? 0, ...output };
  } finally {
    process.exitCode = undefined;
    process.chdir(ROOT);
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  }
}

let lastCall: Promise<unknown> = Promise.resolve();

/** Runs a command line in this process, with no colour or width inherited. Calls share the process, so they queue. */
export function sgltriage(args: string[], call: Call = {}) {
  const result = lastCall.then(() => inProcess(args, call));
  lastCall = result.catch(() => {});
  return result;
}

export const fixturePath = (name: string) =>
  `fixtures/${name}/${name === 'reference-line' ? 'prefill' : 'journal'}.log`;
export const fixtureText = (name: string) => readFileSync(path.join(ROOT, fixturePath(name)), 'utf8');

/** A folder with these files in it, removed when the test ends. */
export function scratch(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

export const recording = (name: string) =>
  readdirSync(`${ROOT}/fixtures/recorded/${name}`)
    .filter((file) => file.endsWith('.log'))
    .map((file) => `fixtures/recorded/${name}/${file}`);
export const CLIENTS = JSON.parse(readFileSync(`${ROOT}/fixtures/recorded/clients.json`, 'utf8'));
