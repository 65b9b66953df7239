import { readdirSync, readFileSync } from 'node:fs';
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
  ['ask jane.doe+ml@acme.example.', 'ask user-1@HOST.'],
  ['lost db.corp, cache.prod.svc.cluster.local and s3.eu.acme.io', 'lost HOST, HOST and HOST'],
  [
    'no /data2/jdoe/x, /tmp/cache_jdoe or /scratch/jdoe/y',
    'no /data2/user-1/x, /tmp/cache_user-1 or /scratch/user-1/y',
  ],
  ['no /tmp/torchinductor_jdoe/a or ~kim/b', 'no /tmp/torchinductor_user-1/a or ~user-2/b'],
  ['no /home/sglang/sglang/srt/a.py', 'no /home/user-1/sglang/srt/a.py'],
  ['srun: error: gpu07: task 0', 'srun: error: HOST: task 0'],
])('%s is redacted', async (words, wanted) => {
  expect(await redacted(words)).toEqual([wanted, wanted]);
});

test('what only looks like an address or a host stays', async () => {
  const words =
    'c10d::add at 20:00:30 on 0000:3b:00.0 via [::1]:80, [localhost]:80 and gid 0:0:0:0:0:0:0:0 in [net.cc:12] vector<3>';
  expect(await redacted(words)).toEqual([words, words]);
});

test('code, units and public sites stay', async () => {
  const words =
    'threading.local in scipy.io and a.b.local() of sglang@0.service wants nvidia.com/gpu, see https://docs.sglang.ai/x';
  expect(await redacted(words)).toEqual([words, words]);
});

test.each(['zq-node-17.log', 'prefill_zq17-2026-06-18.log.1', 'zq.acme.com.log', 'zq17/server.log'])(
  'nothing meant for the public names the host of %s, or a person',
  async (name) => {
    const cwd = scratch({ [name]: crashWith('broke for zq@acme.com on zq.corp in /scratch/zqlee/x') });
    await sgltriage(['capture', name, '-o', 'case'], { cwd });
    const captured = readdirSync(`${cwd}/case`).map((file) => file + readFileSync(`${cwd}/case/${file}`, 'utf8'));
    const outputs = [captured.join('')];
    for (const flags of [['--redact'], ['--redact', '-f', 'html'], ['-f', 'issue']])
      outputs.push(
        (await sgltriage(['report', name, ...flags], { cwd })).stdout.replace(/<script.*<\/script>|sha256-\S+/gs, ''),
      );
    for (const output of outputs) {
      expect(output).toContain('broke for');
      expect(output.match(/.{0,30}(?:zq|acme).{0,30}/g)).toBeNull();
    }
  },
);

test("a log that is named after a model leaves the model's code alone", async () => {
  const cwd = scratch({ 'qwen3.log': crashWith('in models/qwen3_moe.py') });
  expect((await sgltriage(['report', '--redact', 'qwen3.log'], { cwd })).stdout).toContain('models/qwen3_moe.py');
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
