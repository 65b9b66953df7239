import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixturePath, fixtureText, scratch, sgltriage } from '../support/cli.js';

const LOG = fixturePath('queue-meltdown');

test('a mistyped command is not taken for a log, unless it is one', async () => {
  expect(await sgltriage(['reprot', LOG, '-o', 'a.md'])).toEqual({
    status: 2,
    stdout: '',
    stderr: 'sgltriage: "reprot" is neither a command nor a file. Did you mean "report"?\n',
  });
  expect((await sgltriage(['reprot'], { cwd: scratch({ reprot: fixtureText('queue-meltdown') }) })).status).toBe(1);
  expect((await sgltriage(['prefill'])).stderr).toContain('Cannot read prefill');
});

test('a report is not written under the extension of another format, unless --format is given', async () => {
  const file = `${scratch()}/a.pdf`;
  expect(await sgltriage(['report', LOG, '-o', file])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('.md or .html'),
  });
  expect(existsSync(file)).toBe(false);
  expect((await sgltriage(['report', LOG, '-o', file, '-f', 'md'])).status).toBe(0);
});

test.each([
  ['100%', 0],
  ['101%', 2],
])('--max-kv-usage %s', async (limit, status) => {
  expect((await sgltriage(['check', LOG, '--fail-on', 'none', '--max-kv-usage', limit])).status).toBe(status);
});

test.each([[[]], [['check']], [['report']], [['metrics']], [['trace', '123456']]])(
  'a unit without entries is named: %j',
  async (command) => {
    const folder = scratch({ journalctl: '#!/bin/sh\n' });
    chmodSync(`${folder}/journalctl`, 0o755);
    const { status, stderr } = await sgltriage([...command, '-u', 'sglnag'], { env: { PATH: folder } });
    expect(status).toBe(3);
    expect(stderr).toMatch(/No journal entry matched the unit sglnag\. .*systemctl list-units/);
  },
);
