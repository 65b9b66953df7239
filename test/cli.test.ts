import { expect, test } from 'vitest';
import { fixturePath, scratch, spawnSgltriage } from './support/cli.js';

const CHECK = ['check', fixturePath('queue-meltdown')];

test('a run that is left waiting on nothing is no all-clear', () => {
  const folder = scratch({ 'stall.cjs': "require('node:fs/promises').stat = () => new Promise(() => {});" });
  expect(spawnSgltriage(CHECK, { env: { NODE_OPTIONS: `--require "${folder}/stall.cjs"` } })).toEqual({
    status: 2,
    stdout: '',
    stderr: 'sgltriage: Stopped before the work was done, so there is no result. Please report this as a bug.\n',
  });
});

test('a run that finishes keeps its own status', () => {
  expect(spawnSgltriage(CHECK)).toMatchObject({ status: 1, stderr: '' });
});
