import { expect, test } from 'vitest';
import { fixturePath, fixtureText, scratch, sgltriage } from '../../support/cli.js';
import { at, decode, prefill, room, text, times, transferFailure } from '../../support/lines.js';

const MELTDOWN = fixturePath('queue-meltdown');
const ROOM = '8084377108698988719';
const [PREFILL_RID, DECODE_RID] = ['95ff529dcdf9112a25709ddd6587ee57', '9dadc83991ea5bd3e29c4e190ed6fb1e'];
const traceOf = async (args: string[], options = {}) =>
  JSON.parse((await sgltriage(['trace', '-f', 'json', ...args], options)).stdout);

test.each([ROOM, ROOM.slice(0, 5), PREFILL_RID, DECODE_RID.slice(0, 6), `req.rid='${PREFILL_RID}'`])(
  '%s leads to both sides, with ranks folded and the backlog',
  async (id) => {
    const ranks = ['TP0', 'TP1', 'TP2', 'TP3'];
    const backlog = { worker: 'sglang-dsv4-prefill', queue: 22, backlogSeconds: 143, line: 731 };
    expect(await traceOf([id], { input: fixtureText('queue-meltdown') })).toMatchObject({
      rooms: [ROOM],
      rids: [{ rid: PREFILL_RID }, { rid: DECODE_RID }],
      incident: { rootCause: { id: 'unbounded-queue' } },
      steps: [
        { worker: 'sglang-dsv4-prefill', ranks, line: 734, backlog: [backlog] },
        { worker: 'sglang-dsv4-decode', ranks, line: 738, backlog: [backlog, { transferQueue: 23 }] },
      ],
    });
  },
);

test('the text explains why prefill is silent, within 80 columns', async () => {
  const { stdout, status } = await sgltriage(['trace', '5742956955120971761', MELTDOWN]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^20:09:09 +sglang-dsv4-decode \(4 ranks.* line 894\n +decode transfer failed: Aborted by AbortReq/m,
  );
  expect(stdout).toContain('Prefill has no line for this request');
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test('time stats give the measured waits, in both spellings', async () => {
  const cwd = scratch({
    'prefill.log': text([
      prefill(1, { queue: 9 }),
      at(
        50,
        `ReqTimeStats(rid=aaa1, bootstrap_room=${room(1)}, input_len=16000, cached_input_len=0, output_len=1, type=prefill): bootstrap_queue_duration=12.34ms, queue_duration=41200.00ms, forward_duration=4900.00ms, entry_time=1781812803.9`,
        'TP0',
      ),
    ]),
    'decode.log': text([
      decode(1),
      at(
        55,
        `Req Time Stats(rid=bbb1, bootstrap_room=${room(1)}, input len=16000, output len=90, type=decode): prealloc_queue_duration(3.00ms) = alloc_wait(1.00ms) + bootstrap(2.00ms); transfer_duration=46100.00ms; queue_duration=9000000000.00ms`,
        'TP0',
      ),
    ]),
  });
  expect((await traceOf(['bbb', '.'], { cwd })).steps.map(({ waits }: { waits: object }) => waits)).toEqual([
    { bootstrap_queue: 0.01234, queue: 41.2, forward: 4.9 },
    { prealloc_queue: 0.003, transfer: 46.1 },
  ]);
  expect((await sgltriage(['trace', 'aaa1', '.'], { cwd })).stdout).toContain(
    'measured: bootstrap queue 12 ms, queue 41.2 s, forward 4.9 s',
  );
});

const PROMPT = `my diary, rid='forged', bootstrap_room=${room(2)}, 'e2e_latency': 1`;
const META = { finish_reason: { type: 'length' }, prompt_tokens: 1200, completion_tokens: 8, e2e_latency: 2.5 };
const OBJECT = `GenerateReqInput(text="${PROMPT}", rid='abc123', bootstrap_room=${room(1)})`;
const jsonLog = (event: string, rest = '') =>
  `{"timestamp": "2026-06-18T20:00:01.5", "event": "request.${event}", "rid": "abc123", "obj": {"text": "${PROMPT}", "bootstrap_room": ${room(1)}}${rest}}`;

test.each([
  [
    'text',
    [
      at(1, `Receive: obj=${OBJECT}`),
      at(
        4,
        `Finish: obj=${OBJECT}, out={'text': 'my diary', 'meta_info': ${JSON.stringify(META).replaceAll('"', "'")}}`,
      ),
    ],
  ],
  ['JSON', [jsonLog('received'), jsonLog('finished', `, "out": ${JSON.stringify({ meta_info: META })}`)]],
])('request logs as %s give the total time, and their prompts are neither printed nor believed', async (_, lines) => {
  const input = text([prefill(0), lines]);
  const trace = await traceOf(['abc'], { input });
  expect(trace).toMatchObject({
    rooms: [room(1)],
    steps: [{ kind: 'received' }, { summary: 'finished (length): 1,200 tokens in, 8 out', waits: { total: 2.5 } }],
  });
  expect(JSON.stringify(trace)).not.toContain('diary');
  expect((await sgltriage(['trace', 'forged'], { input })).status).toBe(3);
});

test('a line with only a rid is joined by one that comes thousands of requests later in a pipe', async () => {
  const rid = '1'.padStart(32, 'b');
  const input = text([
    decode(0),
    at(1, `Abort queued request. req.rid='${rid}'`, 'TP0'),
    times(5000, (number) => transferFailure(2, 16 * (number + 1))),
    transferFailure(3, 1),
  ]);
  expect((await traceOf([room(1)], { input })).steps).toMatchObject([
    { kind: 'mentioned', rid, line: 2 },
    { kind: 'failed', line: 5003 },
  ]);
});

test('an ambiguous prefix lists the candidates, and a whole id is never ambiguous', async () => {
  const { status, stdout, stderr } = await sgltriage(['trace', '8', MELTDOWN]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(new RegExp(`fits 4 requests.*\n  room ${ROOM} `));
  const input = text(
    ['job-10', 'job-1'].map((rid) => at(0, `Receive: obj=GenerateReqInput(rid='${rid}', bootstrap_room=0)`)),
  );
  expect(await traceOf(['job-1'], { input })).toMatchObject({ rooms: [], steps: [{ rid: 'job-1' }] });
});

test.each([
  [['nope', MELTDOWN], 3, 'no request has a room or rid that starts with "nope"'],
  [['', MELTDOWN], 2, 'The id is empty'],
  [[ROOM, 'missing.log'], 2, 'Cannot read missing.log'],
])('trace %j says what is wrong', async (args, status, message) => {
  expect(await sgltriage(['trace', ...args])).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
});
