import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkFlags } from '../../src/deployment/check-flags.js';
import { ROOT } from '../support/cli.js';
import { at, launch, ready, router, serving, type Lines } from '../support/lines.js';
import { observe, wholeLine } from './support.js';

const meltdown = (await observe(readFileSync(`${ROOT}/fixtures/queue-meltdown/journal.log`, 'utf8'))).workers;
const server = (settings: string, release = 516) => [
  launch(0, wholeLine(release, `disaggregation_mode='null', tp_size=4, mem_fraction_static=0.8, ${settings}`)),
  at(1, 'Load weight begin. avail mem=80.00 GB'),
  at(2, 'Load weight end. type=M, avail mem=56.00 GB, mem usage=24.00 GB.'),
  ready(3),
];
const check = async (log: Lines, flags: string, memory = {}) => checkFlags((await observe(log)).workers, flags, memory);
const ids = ({ objections }: ReturnType<typeof checkFlags>) => objections.map(({ id, flag }) => `${id} ${flag}`);

describe('on the meltdown', () => {
  test("the responders' fix draws all three objections", () => {
    const fix = '--max-queued-requests 32 --enable-hierarchical-cache --hicache-size 150';
    const result = checkFlags(meltdown, fix, { hostMemoryGb: 480 });
    expect(ids(result)).toEqual([
      'inert-in-mode --max-queued-requests',
      'refused-by-model --hicache-size',
      'exceeds-host-memory --hicache-size',
    ]);
    expect(result.objections[2]).toMatchObject({
      reason: 'each rank takes a pool, so HiCache needs 600 GB of host RAM for its 4 ranks, and the host has 480 GB',
      cure: 'Keep all ranks together under 384 GB.',
      workers: ['sglang-dsv4-prefill'],
    });
    expect(result.unchecked.map(({ reason }) => reason)).toEqual([expect.stringContaining('prefill only')]);
  });

  test.each([
    ['--chunked-prefill-size 4096', []],
    ['--page-size 64', ['must-match-other-side --page-size']],
    ['--kv-cache-dtype fp8_e5m2', ['refused-by-model --kv-cache-dtype', 'must-match-other-side --kv-cache-dtype']],
    ['SGLANG_REQ_WAITING_TIMEOUT=20 sglang serve', ['inert-in-mode SGLANG_REQ_WAITING_TIMEOUT']],
    ['--disaggregation-mode decode --enable-hierarchical-cache', ['refused-at-start --enable-hierarchical-cache']],
  ])('%s', (flags, expected) => {
    expect(ids(checkFlags(meltdown, flags))).toEqual(expected);
  });

  test('a flag of a release that the log cannot date is unchecked', () => {
    expect(checkFlags(meltdown, '--enable-prefill-cp')).toEqual({
      objections: [],
      unchecked: [{ flag: '--enable-prefill-cp', reason: expect.stringContaining('came in v0.5.14') }],
    });
  });
});

test.each([
  ['--max-queued-requests 32 --tp 4 --tensor-parallel-size=4 --lora-paths', []],
  [`python -m sglang.launch_server \\\n --chat-template 'a --b' --served-model-name "x \\" --y"`, []],
  ['–max-queued-requests 32', []],
  ['--max-queue-size 32', ['unknown-flag --max-queue-size']],
  ['--max 3', ['unknown-flag --max']],
  ['--queue-size 3', ['unknown-flag --queue-size']],
  ['--enable-ep-moe', ['unknown-flag --enable-ep-moe']],
  ['--c128-page-size 4', ['unknown-flag --c128-page-size']],
  ['--cuda-graph-max-bs 8', ['deprecated-flag --cuda-graph-max-bs']],
  ['--enable-metrics true --page-size', ['refused-at-start --enable-metrics', 'refused-at-start --page-size']],
  ['--hicache-ratio 3', ['inert-in-mode --hicache-ratio']],
  ['--disaggregation-bootstrap-port 9000', ['inert-in-mode --disaggregation-bootstrap-port']],
  [
    '--enable-hierarchical-cache --disable-radix-cache',
    ['refused-at-start --enable-hierarchical-cache', 'refused-at-start --disable-radix-cache'],
  ],
  ['--mem-fraction-static 85', ['refused-at-start --mem-fraction-static']],
  ['--mem-fraction-static 0.25', ['refused-at-start --mem-fraction-static']],
  ['--mem-fraction-static 0.25 --tp 8', []],
  ['--dp 3 --enable-dp-attention', ['refused-at-start --dp-size', 'refused-at-start --enable-dp-attention']],
  ['--page-size 64 --chunked-prefill-size 1000', ['refused-at-start --chunked-prefill-size']],
  [
    'SGLANG_USE_AITER=1 --attention-backend aiter',
    ['other-vendor SGLANG_USE_AITER', 'other-vendor --attention-backend'],
  ],
  ['--model /m/DeepSeek-V4 --enable-hierarchical-cache --hicache-size 9', ['refused-by-model --hicache-size']],
  ["--chat-template 'open", ['unreadable ']],
  ['32', ['unreadable ']],
])('on a v0.5.16 server, %s', async (flags, expected) => {
  expect(ids(await check(server("attention_backend='fa3'"), flags))).toEqual(expected);
});

test('a flag that is too new is given its older name, and no value is repeated', async () => {
  const result = await check(server('', 509), '--cuda-graph-max-bs-decode 8 --api-kye hunter3');
  expect(result.objections.map(({ cure }) => cure)).toEqual([
    'Replace --cuda-graph-max-bs-decode with --cuda-graph-max-bs.',
    'Replace --api-kye with --api-key.',
  ]);
  expect(JSON.stringify(result)).not.toContain('hunter3');
});

describe('host memory', () => {
  const ratio = '--enable-hierarchical-cache --hicache-ratio 2';

  test("of a ratio is estimated from the GPU's pool", async () => {
    const { objections } = await check(server(''), ratio, { hostMemoryGb: 480, numaMemoryGb: 240 });
    expect(objections).toMatchObject([
      {
        id: 'exceeds-numa-memory',
        reason: expect.stringContaining('about 320 GB'),
        cure: expect.stringContaining('--hicache-ratio 1.2'),
      },
    ]);
    expect(await check(server(''), ratio, { hostMemoryGb: 960, numaMemoryGb: 480 })).toEqual({
      objections: [],
      unchecked: [],
    });
  });

  test('is unchecked when it is not given', async () => {
    expect((await check(server(''), ratio)).unchecked).toEqual([
      { flag: '--hicache-ratio', reason: expect.stringContaining('give --host-memory and --numa-memory') },
    ]);
  });

  test('is shared by the servers of one host', async () => {
    const log = ['a', 'b'].map((name, pid) => `Jun 18 20:00:00 gpu01 ${name}[${pid + 7}]: ${launch(0, 'tp_size=2')}`);
    const flags = '--enable-hierarchical-cache --hicache-size 150';
    expect(ids(await check(log, flags, { hostMemoryGb: 480 }))).toEqual(['exceeds-host-memory --hicache-size']);
    expect(ids(await check(log[0], flags, { hostMemoryGb: 480 }))).toEqual([]);
  });
});

test("a crash loop's flags are not the ones that are built on", async () => {
  const log = [server(''), launch(60, 'tp_size=4, enable_hierarchical_cache=True')];
  expect(ids(await check(log, '--disable-radix-cache'))).toEqual([]);
});

test('a log without the arguments, or without a server, is said to be too thin', async () => {
  expect((await check(serving(0), '--tp-size 2')).unchecked).toEqual([
    { flag: '', reason: expect.stringContaining('server_args') },
  ]);
  expect((await check(router(0, 'x'), '--page-size 64')).unchecked).toEqual([
    { flag: '--page-size', reason: "the log has no server's lines" },
  ]);
});
