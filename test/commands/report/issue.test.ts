import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DUMMY_KEY, fixturePath, recording, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { at, crash, iso, launch, ready, serving, sigquit, text, times, type Lines } from '../../support/lines.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const issueOf = (lines: Lines, ...flags: string[]) =>
  sgltriage(['report', '-f', 'issue', ...flags], { input: text(lines) });
const titleIn = (issue: string) => /^# `+ ?(.*?) ?`+\n/.exec(issue)![1];
const blocksIn = (issue: string) => [...issue.matchAll(/^(`{3,})\w+\n([^]*?)\n\1$/gm)].map((found) => found[2]);

test('a crash has its title, whole traceback, last batches, flags and environment', async () => {
  const settings =
    "tp_size=8, dp_size=1, attention_backend='fa3', enable_metrics=True, enable_mixed_chunk=True, disable_radix_cache=False, hicache_ratio=2.0, speculative_algorithm='EAGLE', speculative_num_steps=3, stream_interval=1";
  const frames = ['sglang/srt/models/llama.py:forward', 'torch/nn/functional.py:linear'];
  const first = crash(30, OOM, { rank: 'TP3', frames });
  const work = serving(10);
  const { stdout, stderr, status } = await issueOf([
    launch(0, settings),
    at(1, 'Load weight begin. avail mem=78.10 GB', 'TP0'),
    ready(5),
    work,
    first,
    crash(30, OOM, { rank: 'TP0' }),
    sigquit(31),
  ]);
  expect([status, stderr, titleIn(stdout)]).toEqual([
    0,
    '',
    '[Bug] OutOfMemoryError: CUDA out of memory in forward (tiny, NVIDIA, TP8)',
  ]);
  expect(blocksIn(stdout).map((block) => block.replace(/ \\\n +/g, ' '))).toEqual([
    first.join('\n').replace(/^\[.*?\] /, ''),
    work
      .filter((line) => line.includes(' batch, '))
      .slice(-5)
      .join('\n'),
    'python3 -m sglang.launch_server --model-path tiny --tp-size 8 --attention-backend fa3 --speculative-algorithm EAGLE --enable-mixed-chunk --speculative-num-steps 3',
  ]);
  for (const words of ['Traceback of TP3:', 'Hardware: NVIDIA, 78 GB free', '## Ruled out\n\n- ', 'sglang.check_env'])
    expect(stdout).toContain(words);
  expect(stdout).toMatch(/^- SGLang: v0\.\d+\.\d+ or later/m);
});

test('a hang has one stack for each place, with its ranks', async () => {
  const dump = (rank: number, frame: string) => [
    at(400, `Pyspy dump for PID ${100 + rank}:`, `TP${rank}`),
    `Thread ${100 + rank} (idle): "MainThread"`,
    `    ${frame}`,
    '    run_batch (scheduler.py:20)',
    '    run_scheduler_process (scheduler.py:30)',
    at(400, 'Scheduler watchdog timeout (self.watchdog_timeout=300, self.soft=False)', `TP${rank}`),
  ];
  const waiting = 'all_reduce (torch/distributed/distributed_c10d.py:10)';
  const { stdout } = await issueOf([
    launch(0, 'tp_size=4'),
    serving(10),
    [3, 0, 2].map((rank) => dump(rank, waiting)),
    dump(1, 'match_prefix (radix_cache.py:7)'),
  ]);
  expect(titleIn(stdout)).toBe('[Bug] Scheduler hang in match_prefix (tiny, TP4)');
  expect(stdout.match(/^Stack of .*\n\n.*\n.*/gm)).toEqual([
    'Stack of TP1, innermost first:\n\n```text\nmatch_prefix (radix_cache.py:7)',
    `Stack of TP0, TP2 and TP3, innermost first:\n\n\`\`\`text\n${waiting}`,
  ]);
});

test.each([
  [55, 'without the source lines of outer frames', 56],
  [190, 'lines left out', 60],
])('a traceback of %i frames is cut to fit, and says so', async (count, admission, fewestFrames) => {
  const frames = times(count, (n) => `sglang/srt/layers/a.py:step${n}`);
  const { stdout } = await issueOf([launch(0), serving(1), crash(30, 'KeyError: 5', { frames }), sigquit(31)]);
  expect(stdout.trimEnd().split('\n').length).toBe(149);
  expect(stdout).toContain(admission);
  expect(stdout.match(/^ {2}File /gm)!.length).toBeGreaterThanOrEqual(fewestFrames);
  expect(blocksIn(stdout)[0]).toMatch(new RegExp(`run_scheduler_process[^]*in step${count - 1}\n[^]*KeyError: 5$`));
});

test('it is redacted without being asked, and loses the names of units and private folders', async () => {
  const lines = [
    launch(0).replace('/models/tiny', '/data/acme/Qwen3-8B'),
    ...serving(1),
    ...crash(30, 'RuntimeError: gpu-acme-7 at 10.9.8.7 cannot open /data/acme/Qwen3-8B/a.json of /home/acme'),
    sigquit(31),
  ].map((line) => `${iso(30)} gpu-acme-7 acme-chat[5]: ${line.replace('/venv/', '/srv/acme/lib/python3.12/')}`);
  const { stdout } = await issueOf(lines);
  expect(stdout).not.toMatch(/acme|10\.9\.8\.7|hunter2/);
  expect(stdout).toContain('RuntimeError: host-1 at 198.18.0.1 cannot open Qwen3-8B/a.json of /home/user-1');
  expect(stdout).toContain('File "…/python3.12/site-packages/sglang/srt/managers/scheduler.py"');
});

test('log text stays text', async () => {
  const markup = '<img src=x> @someone #12 [a](http://b.example) ``` **c**';
  for (const words of [markup, markup.replace('```', '')]) {
    const { stdout } = await issueOf([
      launch(0, "attention_backend='$(reboot)'"),
      serving(1),
      crash(30, `RuntimeError: ${words}`),
      '```',
      '# heading',
      sigquit(31),
    ]);
    const prose = stdout.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '').replace(/(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    expect(prose).not.toMatch(/(?<!\\)(?:<img|\[a\]|\*\*)|@someone|#12|heading|```/);
    expect(stdout).toContain("--attention-backend '$(reboot)'");
  }
});

test('an overload is written up with a hint that it is seldom a bug', async () => {
  const { stdout, stderr } = await sgltriage(['report', '-f', 'issue', ...recording('pd-burst')]);
  expect(titleIn(stdout)).toBe('[Bug] Unbounded prefill queue (tiny-llama, CPU, TP2, PD prefill)');
  expect([stdout.includes('Error:\n'), stderr]).toEqual([false, expect.stringContaining('seldom a bug in SGLang')]);
});

test('a healthy log gives the setup, and no failure is made up', async () => {
  const { stdout, stderr, status } = await issueOf([launch(0, 'tp_size=2'), ready(1), serving(2)]);
  expect([status, titleIn(stdout), blocksIn(stdout)]).toEqual([
    0,
    '[Bug] WHAT WENT WRONG (tiny, TP2)',
    ['python3 -m sglang.launch_server --model-path tiny --tp-size 2'],
  ]);
  expect(stderr).toContain('The log shows no incident');
});

test.each([
  ['Memory access fault by GPU node-2 (Agent handle: 0x5) on address 0x7. Reason: Unknown.', 'AMD'],
  [
    'serve: error: unrecognized arguments: --x\n/a/gguf.py:69: UserWarning: Only CUDA, MUSA and NPU support GGUF',
    'vendor not shown by the log',
  ],
])('the hardware behind %j is %s', async (line, hardware) => {
  expect((await issueOf([launch(0), line])).stdout).toContain(`- Hardware: ${hardware}\n`);
});

test('--incident, --output and wrong calls', async () => {
  const log = fixturePath('meltdown-then-bad-fix');
  const file = `${scratch()}/bug.md`;
  const call = (...flags: string[]) => sgltriage(['report', log, '-f', 'issue', ...flags]);
  expect((await call()).stderr).toContain('This is incident 2 of 2');
  await call('--incident', '1', '-o', file);
  expect(titleIn(readFileSync(file, 'utf8'))).toContain('Unbounded prefill queue');
  expect(await call('--incident', '3')).toMatchObject({ status: 2, stderr: expect.stringContaining('no incident 3') });
  expect(await call('--notes', file)).toMatchObject({ status: 2, stderr: expect.stringContaining('takes no notes') });
});

test('every simulated journal gives under 150 lines, with no key', async () => {
  const names = readdirSync(`${ROOT}/fixtures`).filter((name) => /oom|hang|meltdown|crash|healthy/.test(name));
  expect(names.length).toBeGreaterThan(3);
  for (const name of names) {
    const { stdout } = await sgltriage(['report', fixturePath(name), '-f', 'issue']);
    expect([name, stdout.split('\n').length <= 150, stdout.includes(DUMMY_KEY)]).toEqual([name, true, false]);
    expect(stdout).toContain('--model-path');
  }
});
