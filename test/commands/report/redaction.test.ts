import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../../support/cli.js';
import { crash, serving, sigquit, text } from '../../support/lines.js';

const crashWith = (words: string) => text([serving(0), crash(30, `RuntimeError: ${words}`), sigquit(31)]);

/** The exception's words in a redacted report, and in a captured case. */
async function redacted(words: string) {
  const call = { cwd: scratch(), input: crashWith(words) };
  const report = (await sgltriage(['report', '--redact'], call)).stdout;
  await sgltriage(['capture', '-o', 'case'], call);
  const log = readFileSync(`${call.cwd}/case/server.log`, 'utf8');
  return [report.slice(report.lastIndexOf('RuntimeError: ')), log].map((output) =>
    /RuntimeError: (.*)/.exec(output)![1].replace(/host-\d+/g, 'HOST'),
  );
}

test.each([
  [
    'peer fd00::5 and [FD00::5]:80 and fd00::5:50000: gone',
    'peer 2001:db8::1 and [2001:db8::1]:80 and 2001:db8::1:50000: gone',
  ],
  ['using eth0:2a01:4f8:0:1::2<0> and fe80::1%eth0', 'using eth0:2001:db8::1<0> and 2001:db8::2%eth0'],
  ['gid 0a00:0000:0000:0000:0000:ffff:0a01:0203', 'gid 2001:db8::1'],
  [
    'alpha7:41:52 [0] lost its peer beta.corp.example<4000>, alpha7 says',
    'HOST:41:52 [0] lost its peer HOST<4000>, HOST says',
  ],
  ['3f2a9c01b7de:41:52 [3] lost', 'HOST:41:52 [3] lost'],
  ['socket to [alpha-1.corp]:29500, remote=[beta]:80, alpha-1', 'socket to [HOST]:29500, remote=[HOST]:80, HOST'],
  ['trying to connect to (alpha, 29500).', 'trying to connect to (HOST, 29500).'],
  ['validate to host alpha:29500 with MASTER_ADDR=beta', 'validate to host HOST:29500 with MASTER_ADDR=HOST'],
])('%s is redacted', async (words, wanted) => {
  expect(await redacted(words)).toEqual([wanted, wanted]);
});

test('what only looks like an address or a host stays', async () => {
  const words =
    'c10d::add at 20:00:30 on 0000:3b:00.0 via [::1]:80, [localhost]:80 and gid 0:0:0:0:0:0:0:0 in [net.cc:12] vector<3>';
  expect(await redacted(words)).toEqual([words, words]);
});

test.each(['md', 'html'])('absolute input paths are gone from %s, and frames are not', async (format) => {
  const folder = scratch({ 'acme/a/server.log': '', 'acme/b/server.log': crashWith('x'), 'my notes/n.txt': 'hello' });
  const inner = scratch({ 'server.log': crashWith('in /venv/lib/x.py') });
  const args = [
    'report',
    `${folder}/acme/`,
    `${inner}/server.log`,
    '--notes',
    `${folder}/my notes/n.txt`,
    '-f',
    format,
  ];
  expect((await sgltriage(args)).stdout).toContain('sgltriage-test-');
  const { stdout } = await sgltriage([...args, '--redact']);
  expect(stdout).not.toMatch(/sgltriage-test-|acme|my notes/);
  expect(stdout).toMatch(/folder-\d\/server\.log/);
  expect(stdout).toContain('/venv/lib/x.py');
});
