import { expect, test } from 'vitest';
import { at, crash, diagnose, outline, room, serving, sigquit, times, transferFailure } from '../support/lines.js';

const NEW = '#new-seq: 2, #new-token: 512, #cached-token: 64';

test.each([
  [`[gpu_id=0] Prefill batch. ${NEW}, cache hit rate: 11.10%, #running-req: 3, #queue-req: 7`, 'unknown', null],
  [`[gpu=1] Prefill batch(mixed #running-req: 3). ${NEW}, cache hit rate: 0.00%, #queue-req: 7`, 'unknown', null],
  [at(0, `Prefill batch. ${NEW}, token usage: 0.25, #running-req: 3, #queue-req: 7, `, 'TP0'), 'unknown', 0.25],
  [
    at(
      0,
      `Prefill batch. ${NEW}, token usage: 0.25, #unbootstrapped-req: 1, #queue-req: 7, #transferring-req: 0, input throughput (token/s): 9.00 `,
    ),
    'prefill',
    0.25,
  ],
  [
    at(
      0,
      `Prefill batch [812], ${NEW}, full token usage: 0.10, mamba usage: 0.25, #queue-req: 7, #prealloc-req: 0, #inflight-req: 0, `,
      'DP1 TP1 EP1',
    ),
    'prefill',
    0.25,
  ],
  [
    `[2026-06-18 20:00:00.123 DP0 PP1 ATTN_CP2 MOE_DP0 TP3 EP3] Prefill batch, #queue-req: 7, #novel: 4, swa token usage: 0.25, full token usage: 0.01, #bootstrap-req: 0, npu graph: True, est. prefill TFLOPS/s (per GPU): 1.50`,
    'prefill',
    0.25,
  ],
  [
    at(
      0,
      'Decode batch. #running-req: 3, #token: 99, token usage: 0.25, gen throughput (token/s): 5.00, #queue-req: 7',
    ),
    'unknown',
    0.25,
  ],
  [
    at(
      0,
      'Decode batch [9], #running-req: 3, #gpu token: 1, gpu token usage: 0.25, #cpu token: 9, cpu token usage: 0.90, accept len: 2.10, #transfer-req: 0, cuda graph: True, #queue-req: 7, ',
    ),
    'decode',
    0.25,
  ],
  [`my-logger INFO (main) Decode batch, #running-req: 3, token usage: 0.25, #queue-req: 7`, 'unknown', 0.25],
  [
    `\x1b[32m${at(0, 'Decode batch, #running-req: 3, token usage: \x1b[1m0.25\x1b[0m, #queue-req: 7')}`,
    'unknown',
    0.25,
  ],
])('%s', async (line, role, usage) => {
  const { totals, workers } = await diagnose([line, line]);
  expect([
    totals.prefillBatches + totals.decodeBatches,
    totals.peakQueue,
    workers[0].role,
    workers[0].peakKvUsage?.value ?? null,
  ]).toEqual([2, 7, role, usage]);
});

test('queues are summed over DP ranks, but not over pipeline stages', async () => {
  const latest = async (ranks: string[]) =>
    (await diagnose(ranks.map((rank) => at(0, 'Decode batch, #running-req: 3, #queue-req: 5', rank)))).workers[0].latest
      ?.queue;
  expect([await latest(['DP0 TP0', 'DP1 TP1']), await latest(['PP0 TP0', 'PP1 TP0'])]).toEqual([10, 5]);
});

test('a batch line whose fields are all new is counted as unparsed', async () => {
  const { totals, verdict, notes } = await diagnose(at(0, 'Prefill batch, sequences=1 waiting=2', 'TP0'));
  expect([totals.unparsedBatches, totals.prefillBatches, verdict, notes[0].id]).toEqual([
    1,
    0,
    'inconclusive',
    'unparsed-batches',
  ]);
});

test('rooms that differ only beyond the safe integers stay apart, and ranks and sides do not multiply them', async () => {
  expect(Number(room(1))).toBe(Number(room(2)));
  const lines = times(2, (n) =>
    ['Prefill bootstrap', 'Decode handshake'].flatMap((head) =>
      times(4, (rank) => transferFailure(0, n + 1, 'Failed to send aux data', { head, rank })),
    ),
  );
  const { totals, incidents } = await diagnose(lines);
  expect([totals.failedTransfers, incidents[0].impact]).toEqual([
    2,
    expect.objectContaining({ failedRequests: 2, errorLines: 16, ranks: 4 }),
  ]);
});

test('tracebacks that interleave in one stream keep their ranks', async () => {
  const [first, second] = [
    crash(0, 'KeyError: 1', { rank: 'TP2' }),
    crash(0, 'RuntimeError: gloo Connection closed by peer', { rank: 'TP0' }),
  ];
  const { incidents } = await diagnose(first.flatMap((line, index) => [line, second[index]]));
  expect(incidents.map(({ rootCause: { id, rank } }) => [id, rank])).toEqual([['unhandled-exception', 'TP2']]);
});

test('in a chain of exceptions the one that names a cause wins, wherever it stands', async () => {
  const chain = (inner: string, outer: string) => [
    crash(0, inner),
    '',
    'During handling of the above exception, another exception occurred:',
    '',
    'Traceback (most recent call last):',
    '  File "/x/a.py", line 1, in f',
    outer,
  ];
  for (const log of [
    chain('KeyError: 1', "ImportError: no name 'x'"),
    chain("ImportError: no name 'x'", 'KeyError: 1'),
  ]) {
    expect(outline(await diagnose(log)).incidents).toEqual(['missing-dependency']);
  }
});

test.each<[string, (line: string) => string]>([
  ["PyTorch's rank prefix", (line) => `[rank3]: ${line}`],
  ['a console that strips indentation and marks every line', (line) => `ERROR ${line.trim()}`],
  ['a prefix that nobody knows', (line) => `<job 12> ${line}`],
  ['an indented paste', (line) => `    ${line}`],
])('a traceback behind %s is read', async (_, wrap) => {
  expect(
    outline(await diagnose(crash(0, 'KeyError: 1', { frames: ['sglang/models/x.py:load_weights'] }).map(wrap)))
      .incidents,
  ).toEqual(['model-load-failure']);
});

test('an unknown cause comes with the earliest unexplained errors, folded by template', async () => {
  const { incidents } = await diagnose([
    serving(0),
    times(4, (n) => at(20, `flux sensor ${n} failed with code 0x${n}f`, `TP${n}`)),
    sigquit(21),
  ]);
  expect(incidents[0].unexplained).toEqual([
    expect.objectContaining({
      template: 'flux sensor 0 failed with code 0x0f',
      count: 4,
      ranks: ['TP0', 'TP1', 'TP2', 'TP3'],
    }),
  ]);
});

const POISON = `${crash(0, 'torch.OutOfMemoryError: CUDA out of memory.').join('\\n')} Watchdog timeout (self.watchdog_timeout=300) ${transferFailure(0, 1).replaceAll("'", '')} Prefill batch, #queue-req: 999 SECRET`;

test.each([
  at(21, `Receive: obj=GenerateReqInput(rid='a', text='${POISON}')`),
  at(21, `Finish: obj=GenerateReqInput(rid='a'), out={'text': '${POISON}'}`),
  JSON.stringify({ timestamp: '2026-06-18T20:00:21', event: 'request.received', obj: { text: POISON } }),
  `custom INFO Receive: obj=GenerateReqInput(text='${POISON}')`,
  at(21, `request body was {'messages': [{'content': '${POISON}'}]}`),
  at(21, `INFO:     10.0.0.1:1 - "GET /${encodeURIComponent(POISON)}/EADDRINUSE HTTP/1.1" 404 Not Found`),
])('text in a prompt triggers nothing and is never shown: %#', async (line) => {
  const analysis = await diagnose([serving(0), line]);
  expect([outline(analysis), analysis.totals.peakQueue]).toEqual([
    { verdict: 'healthy', incidents: [], warnings: [] },
    0,
  ]);
  expect(JSON.stringify([analysis, await diagnose(line)])).not.toContain('SECRET');
});

test.each([
  "ValueError: bad ServerArgs(api_key='SECRET', port=1)",
  'ValueError: cannot run --api-key SECRET --port 1',
  'ValueError: got Authorization: Bearer SECRET',
  "ValueError: bad ['--admin-api-key', 'SECRET']",
  'ValueError: cannot reach https://me:SECRET@example.org/x',
  'ValueError: HF_TOKEN=SECRET is not valid',
  "ValueError: 1 validation error [input_value='SECRET']",
  'AssertionError: Req(rid=1, input_ids=[SECRET])',
])('%s is masked', async (exception) => {
  const analysis = await diagnose(crash(0, exception));
  expect([analysis.verdict, JSON.stringify(analysis).includes('SECRET')]).toEqual(['incident', false]);
});

test('a prompt is cut off however it is introduced', async () => {
  const keyed = ['text', "'content'", '\\"messages\\"'].flatMap((key) =>
    ['=', ':', ': '].flatMap((sign) => ['"', "'", '[', '{', '\\"'].map((opening) => key + sign + opening)),
  );
  const worded = [
    'Prompt: ',
    'prompt: ',
    'Input text: ',
    'request body: ',
    'GenerateReqInput(',
    'ChatRequest(',
    'Req(rid',
  ];
  for (const start of [...keyed, ...worded]) {
    const analysis = await diagnose(crash(0, `ValueError: cannot take ${start}SECRET`));
    expect([start, analysis.verdict, JSON.stringify(analysis).includes('SECRET')]).toEqual([start, 'incident', false]);
  }
});

test('the rest of a prompt that journald has split is still a prompt', async () => {
  const pieces = [
    at(21, "Receive: obj=GenerateReqInput(text='").padEnd(49_152, 'x'),
    'x'.repeat(49_152),
    "RuntimeError: CUDA out of memory SECRET')",
  ];
  const journal = (lines: string[]) => lines.map((line) => `Jun 18 20:00:21 h python3[5]: ${line}`);
  expect(outline(await diagnose(journal(pieces))).incidents).toEqual([]);
  expect(
    outline(await diagnose(journal([...pieces, 'RuntimeError: CUDA error: invalid device ordinal']))).incidents,
  ).toEqual(['invalid-config']);
});
