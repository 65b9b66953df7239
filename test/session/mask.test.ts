import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyse, renderReport } from '../../src/index.js';
import { scratch, sgltriage } from '../support/cli.js';
import {
  access,
  at,
  crash,
  diagnose,
  diagnoseFiles,
  launch,
  outline,
  ready,
  room,
  router,
  routerReply,
  serving,
  sigquit,
  text,
  times,
  transferFailure,
} from '../support/lines.js';
import { propertyRuns, sample } from '../support/sample.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const HEALTHY = { verdict: 'healthy', incidents: [], warnings: [] };
type Form = (value: string) => string;

const SECRETS: Form[] = [
  (v) => `api_key='${v}'`,
  (v) => `{"admin_api_key": "${v}"}`,
  (v) => `body={\\"password\\": \\"${v}\\"}`,
  (v) => `api_keys=['first', '${v}']`,
  (v) => `--api-key ${v} --port 1`,
  (v) => `['--ssl-keyfile-password', '${v}']`,
  (v) => `AWS_SECRET_ACCESS_KEY=${v}`,
  (v) => `got token='${v}'`,
  (v) => `got token=${v}`,
  (v) => `{'token': '${v}'}`,
  (v) => `Invalid token: ${v}`,
  (v) => `hf download --token ${v}`,
  (v) => `VAULT_TOKEN=${v}`,
  (v) => `headers={'Authorization': 'Basic ${v}=='}`,
  (v) => `Authorization: Basic ${v}`,
  (v) => `[(b'authorization', b'Token ${v}')]`,
  (v) => `sent Bearer ${v}`,
  (v) => `x-api-key: ${v}`,
  (v) => `open "/m&sig=${v}"`,
  (v) => `set(api_key, "/${v}")`,
  (v) => `auth=('me', '${v}')`,
  (v) => `redis://:${v}@cache:6379/0`,
  (v) => `https://me:a/b@c${v}@example.org/x`,
  (v) => `https://${v}0000@example.org/x`,
  (v) => `https://b.example/m.safetensors?X-Amz-Date=1&X-Amz-Signature=${v}`,
  (v) => `https://b.example/m?${v}`,
  (v) => `Max retries exceeded with url: /m?odd=${v} (Caused by Timeout)`,
  (v) => `403 for url: https://b.example/scans/${v}.png`,
  (v) => `cannot read data:image/png;base64,${v}`,
  (v) => `refused sk-${v}0000`,
  (v) => `密钥sk-${v}0000`,
  (v) => `refused hf_${v}00000000`,
  (v) => `model_loader_extra_config='{"odd": "${v}"}'`,
  (v) => `hicache_storage_backend_extra_config={'a': {'b': 1}, 'odd': '${v}'}`,
  (v) => `Invalid API key: ${v}`,
  (v) => `Incorrect API key provided: ${v}`,
  (v) => `AZURE_STORAGE_KEY=${v}`,
  (v) => `{'license_key': '${v}'}`,
  (v) => `REDIS_PASS=${v}`,
  (v) => `MYSQL_PWD=${v}`,
  (v) => `refused github_pat_11${v}_0000000000`,
  (v) => `refused glpat-${v}00000000`,
  (v) => `refused xoxb-1234-${v}0000`,
  (v) => `refused AIza${v}00000000000000000000`,
  (v) => `404 for https://hooks.slack.com/services/T01/B02/${v}`,
  (v) => `404 for https://discord.com/api/webhooks/12/${v}`,
  (v) => `404 for https://open.feishu.cn/open-apis/bot/v2/hook/${v}`,
  (v) => `404 for https://api.telegram.org/bot1234567:${v}/sendMessage`,
  (v) => `Max retries exceeded with url: /services/T01/B02/${v}`,
  (v) => `Cookie: theme=dark; sid=${v}; other="${v}"`,
  (v) => `No such file: '/uploads/${v} passport.png'`,
];

/** SGLang's messages that hold a caller's text without --log-requests. */
const CALLERS_TEXT: Form[] = [
  (v) => `Failed to parse JSON part: {"name": "mail", "to": "${v}}, JSON parse error: Unterminated string`,
  (v) =>
    `Failed to parse JSON part: \n{"body": "Dear\n${v}\n\n${v}"}\n${v}, JSON parse error: Invalid control character`,
  (v) => `Failed to parse '${v}' as number, treating as string`,
  (v) => `Failed to parse 'one\n${v}\n${v}' as number, treating as string`,
  (v) => `Parsed value '${v}\n${v}' of parameter 'n' is not an integer in tool 'f', degenerating to string.`,
  (v) => `[InternLM Tool Call] Parsed tool call #1: name=f, parameters={"error": "${v}"}`,
  (v) => `Model attempted to call undefined function: ${v}`,
  ...['json_schema', 'regex', 'ebnf', 'structural_tag'].map(
    (kind): Form =>
      (v) =>
        `Hit invalid ${kind}: key_string='${v}', e=RuntimeError('near ${v}')`,
  ),
  (v) => `Hit invalid grammar: serialized_grammar='${v}', e=ValueError()`,
  (v) => `Grammar compilation raised an exception: near\n${v}\n  ^, grammar_key=('ebnf', '${v}')`,
  (v) => `Grammar preprocessing timed out: req.grammar_key=('json', '${v}')`,
  (v) => `skip invalid regex: ${v}\n${v}, e=Error()`,
  (v) =>
    `Grammar accept_token failed: Tokens not accepted: 5\nAccepted tokens: [777001, 777002]\nKey string: a ::= b\n${v}`,
  (v) => `invalid IMAGE data at index=0: Error while loading data https://b.example/${v}: not found: /${v}`,
  (v) => `DS32EncodingError: Invalid messages at 3:\n${v}`,
  (v) => `Scheduler debug info:\nscheduler.cur_batch_for_debug.reqs=[Req(rid=1, input_ids=[777001], stop='${v}')]`,
  (v) => `Error in template: {'function': {'arguments': '${v}'}}`,
  (v) => `Error in template, prompt: ${v}\n${v}`,
  (v) =>
    `Error in decoding [${times(20, (n) => 777001 + ((n * 7) % 20)).join(', ')}] for input_ids=[777001], text='${v}'`,
];

/** Everything that every command makes of these logs. */
async function allOutputs(files: Record<string, string>) {
  const cwd = scratch(files);
  const logs = Object.keys(files);
  const calls = [
    ['--verbose'],
    ['--verbose', '-f', 'json'],
    ...['text', 'json', 'junit', 'markdown', 'github'].map((format) => [
      'check',
      '--max-failed-requests',
      '0',
      '-f',
      format,
    ]),
    ['report'],
    ['report', '-f', 'html', '--redact'],
    ['report', '-f', 'issue'],
    ['trace', room(1)],
    ['trace', room(1), '-f', 'json'],
    ['report', '-f', 'html'],
    ['metrics'],
    ['metrics', '-f', 'csv'],
    ['metrics', '-f', 'jsonl'],
    ['capture', '-o', 'case'],
  ];
  const outputs: Record<string, string> = {};
  for (const args of calls) {
    const { stdout, stderr, status } = await sgltriage([...args, ...logs], { cwd });
    const complaints = args.includes('issue') ? '' : stderr;
    expect([args, status, complaints]).toEqual([args, args[0] === 'check' || args[0] === '--verbose' ? 1 : 0, '']);
    outputs[args.join(' ')] = stdout + stderr;
  }
  for (const format of ['text', 'json'])
    outputs[`watch ${format}`] = (
      await sgltriage(['watch', '-f', format], { input: Object.values(files).join('') })
    ).stdout;
  for (const name of readdirSync(`${cwd}/case`)) outputs[name] = readFileSync(`${cwd}/case/${name}`, 'utf8');
  const analysis = await analyse(logs.map((name) => `${cwd}/${name}`));
  return { ...outputs, library: JSON.stringify(analysis) + renderReport(analysis) };
}

test('planted values are in no output of any command', async () => {
  const value = fc.stringMatching(/^[A-Za-z0-9]{8,30}$/).map((rest) => `Zq7${rest}x`);
  await fc.assert(
    fc.asyncProperty(
      value,
      value,
      fc.shuffledSubarray(SECRETS, { minLength: 4, maxLength: 4 }),
      fc.shuffledSubarray(CALLERS_TEXT, { minLength: 3, maxLength: 3 }),
      fc.shuffledSubarray(SECRETS, { minLength: 8, maxLength: 8 }),
      async (key, planted, [a, b, c, d], texts, more) => {
        const [starting, unknown, above, source, cause, below, dumped, routed] = more.map((form) => form(planted));
        const outputs = await allOutputs({
          'server.log': text([
            launch(0, `admin_api_key='${key}', served_model_name='https://b.example/m?odd=${planted}'`),
            at(0, `Fetching with ${starting}`, 'TP0'),
            ready(1),
            serving(2),
            access(22, 500, `POST /generate?who=${planted}`),
            transferFailure(23, 1, `Lost connection with prefill instance, ${a(planted)} ${key}`),
            at(24, `Error for room ${room(1)}: ${b(planted)}`, 'TP0'),
            ...texts.map((form) => at(25, form(`Error ${planted} room=${room(1)}`), 'TP0')),
            at(25, `ERROR odd ${unknown}`, 'TP0'),
            at(25, `Calling with ${above}`, 'TP0'),
            crash(26, '  File "/sglang/srt/a.py", line 1, in connect'),
            `    connect(${source})`,
            `OSError: it broke with ${cause}`,
            'During handling of the above exception, another exception occurred:',
            'Traceback (most recent call last):',
            `  File "/sglang/srt/a.py", line 1, in run`,
            `RuntimeError: it broke with ${key} and ${c(planted)}`,
            `then ${below}`,
            `ERROR then ${d(planted)}`,
            sigquit(27),
          ]),
          'router.log': text([
            routerReply(22, 500).replace(' version=', `?who=${planted} version=`),
            router(26, `Error from worker: ${routed}`),
          ]),
          'native.log': text([
            serving(2),
            'Fatal Python error: Aborted',
            'Current thread 0x00007f00 (most recent call first):',
            `  File "/sglang/srt/a.py", line 1 in run ${dumped}`,
          ]),
          'stuck.log': text([launch(0), at(1, `Fetching with ${starting}`, 'TP0')]),
        });
        const leaks = Object.entries(outputs).filter(([, output]) => /Zq7|7770\d\d/.test(output));
        expect(leaks.map(([name]) => name)).toEqual([]);
        expect(Object.values(outputs).filter((output) => output.includes('it broke with')).length).toBeGreaterThan(10);
      },
    ),
    { seed: 20_260_618, numRuns: propertyRuns(8), endOnFailure: true },
  );
});

test.each(sample([300, 600, 4000], 1))('no secret is cut in half at %i characters', async (limit) => {
  const forms = ['redis://me:Zq7planted4711@cache', 'hf_Zq7planted47110000000000', 'Zq7ownkey47110000'];
  // A long value before it shrinks when it is masked, which brings the place of the cut into view.
  const lines = times(12, (back) =>
    forms.map((form) => `password=${'p'.repeat(limit - 25 - 6 * back)} ${form} ${'and so on '.repeat(9)}`),
  ).flat();
  const outputs = await allOutputs({
    'server.log': text([
      launch(0, "api_key='Zq7ownkey47110000'"),
      serving(1),
      transferFailure(21, 1, 'Lost connection with prefill instance'),
      ...lines.map((line, n) => [
        at(22 + 11 * n, `Error ${line} room=${room(1)}`, 'TP0'),
        crash(22 + 11 * n, `OSError: ${line}`),
        line,
        launch(23 + 11 * n),
      ]),
    ]),
  });
  expect(Object.keys(outputs).filter((name) => outputs[name].includes('Zq7'))).toEqual([]);
});

const quoted = async (exception: string, before: string[] = []) => {
  const { incidents } = await diagnose([before, crash(9, exception)]);
  return incidents[0].chain.find(({ role }) => role === 'cause')!.evidence[0].text;
};

describe('secrets', () => {
  test.each(SECRETS.map((form) => form('Zq7planted4711')))('%s', async (secret) => {
    const shown = await quoted(`RuntimeError: before ${secret} after`);
    expect(shown).toMatch(/^RuntimeError: before .*\*\*\*.* after$/);
    expect(shown).not.toContain('planted');
  });

  test.each([
    "server_args=ServerArgs(api_key='Zq7planted4711')",
    "server_args={'ssl_keyfile_password': 'Zq7planted4711'}",
    `server_args=ServerArgs(hicache_storage_backend_extra_config='{"secret": "Zq7planted4711"}')`,
    "server_args=ServerArgs(model_path='redis://me:Zq7planted4711@cache/0')",
    '+ python3 -m sglang.launch_server --api-key Zq7planted4711',
  ])('the key in %s is known again, even cut short', async (line) => {
    expect(await quoted('RuntimeError: /Zq7planted4711/ or Zq7planted47 refused', [at(0, line)])).toBe(
      'RuntimeError: /***/ or *** refused',
    );
  });

  test('a key is masked in a log that was read before its server started', async () => {
    const outputs = await allOutputs({
      'a.log': text([
        serving(0),
        transferFailure(21, 1, 'Lost connection with prefill instance Zq7plantedkeyword'),
        crash(22, 'RuntimeError: it broke with Zq7plantedkeyword'),
      ]),
      'b.log': text(launch(60, "admin_api_key='Zq7plantedkeyword'")),
    });
    // A live watch cannot take back what it has said.
    const leaks = Object.entries(outputs).filter(([name, output]) => !/^watch/.test(name) && output.includes('Zq7'));
    expect(leaks.map(([name]) => name)).toEqual([]);
  });

  test('a key that is an ordinary word is masked only where it is called a key', async () => {
    const start = [at(0, "server_args=ServerArgs(api_key='sglang')")];
    expect(await quoted("RuntimeError: /opt/sglang/srt of sglang refused key 'sglang'", start)).toBe(
      "RuntimeError: /opt/sglang/srt of sglang refused key '***'",
    );
  });

  test('a caller cannot make a word vanish by calling it a key', async () => {
    const log = [serving(0), access(21, 404, 'GET /?launch_server&api_key=OutOfMemoryError'), crash(22, OOM)];
    expect(JSON.stringify((await diagnose(log)).incidents[0].chain)).toContain('torch.OutOfMemoryError');
  });

  test('a login in the name of an input is masked, also in a complaint', async () => {
    const name = 'http://me:Zq7planted@store/logs';
    expect((await diagnoseFiles({ [name]: crash(0, OOM) })).sources[0].name).toBe('http://***@store/logs');
    expect((await sgltriage([name])).stderr).toContain('Cannot read http://***@store/logs');
  });
});

describe("callers' text", () => {
  const POISON = `${OOM} Zq7`;
  const journal = (lines: string[]) =>
    text(lines)
      .trimEnd()
      .split('\n')
      .map((line) => `2026-06-18T20:00:21+00:00 h python3[5]: ${line}`);

  test.each(CALLERS_TEXT.map((form) => [form('…'), form(POISON)]))(
    '%j is neither matched nor shown',
    async (_, line) => {
      const rules = `${scratch({ rules: 'rules: [{ id: mine, pattern: Zq7|7770, harm: crash, advice: x }]' })}/rules`;
      for (const wrap of [text, journal]) {
        const quiet = await diagnose(wrap([...serving(0), at(21, line, 'TP0'), ...serving(22)]), { rules: [rules] });
        expect(outline(quiet).incidents).toEqual([]);
        expect(JSON.stringify(quiet)).not.toMatch(/Zq7|7770|gpu-oom/);
        const crashed = await diagnose(wrap([...serving(0), at(21, line, 'TP0'), ...crash(21, OOM)]));
        expect(outline(crashed).incidents).toEqual(['gpu-oom']);
      }
    },
  );

  test('a log that a tool call quotes is not taken for this one', async () => {
    const call = [
      'Failed to parse JSON part: {"text": "see',
      ...crash(-900, OOM),
      sigquit(-899),
      '"}, JSON parse error: x',
    ];
    const analysis = await diagnose([serving(0), at(21, call.join('\n')), serving(22)]);
    expect([outline(analysis), analysis.clock]).toEqual([HEALTHY, (await diagnose([serving(0), serving(22)])).clock]);
    expect(analysis.notes).toMatchObject([
      { id: 'callers-text', text: "Left out as the rest of a caller's text: 8 lines." },
    ]);
  });

  test('the last line of a tool call is known without the first', async () => {
    expect(outline(await diagnose([serving(0), `${POISON}"}, JSON parse error: Extra data`]))).toEqual(HEALTHY);
  });

  test.each([
    ['a bare traceback', [at(21, 'Key string: a'), 'b', 'Traceback (most recent call last):', OOM]],
    ['a rank', [at(21, 'Key string: a'), `[rank1]: ${OOM}`]],
    ['the end of the text', [at(21, "Failed to parse 'a"), "b' as number", OOM]],
    ['a source line', [...crash(21, OOM).slice(0, -1), '    log(f"Key string: {a}, prompt: {b}', OOM]],
    ['many lines', ['Key string: a', ...times(2000, () => 'b'), OOM]],
    ['a later record', ['2026-06-18T20:00:21Z Key string: a', `2026-06-18T20:00:25Z ${OOM}`]],
    ['another process', ['Jun 18 20:00:21 h sglang[5]: Key string: a', `Jun 18 20:00:21 h sglang[6]: ${OOM}`]],
  ])('a crash is still seen after %s', async (_, lines) => {
    expect(outline(await diagnose(lines)).incidents).toEqual(['gpu-oom']);
  });

  test.each([
    'Model attempted to call undefined function: get_weather',
    'Key string: a ::= b',
    'Error in template, prompt: hello',
  ])('the end of the process is seen after "%s"', async (warning) => {
    for (const death of [
      'slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks have been OOM Killed.',
      'serve.sh: line 3:   417 Killed                  python3 -m sglang.launch_server',
      'serve.sh: line 3:   417 Segmentation fault      (core dumped) python3 -m sglang.launch_server',
      'Memory access fault by GPU node-2 (Agent handle: 0x1) on address 0x7f00. Reason: Unknown.',
    ]) {
      const { incidents } = outline(await diagnose([serving(0), death]));
      expect(incidents).toHaveLength(1);
      expect(outline(await diagnose([serving(0), at(21, warning), death])).incidents).toEqual(incidents);
    }
  });

  test('where closing words are due, only a certain death is read', async () => {
    const after = (line: string) => diagnose([serving(0), at(21, "Failed to parse 'a"), line, 'Zq7 error']);
    expect(outline(await after('Segmentation fault, says Zq7'))).toEqual(HEALTHY);
    const killed = await after('slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.');
    expect([outline(killed).incidents, JSON.stringify(killed).includes('Zq7')]).toEqual([['host-oom'], false]);
  });

  test("an error under a loader of media loses the caller's file, and keeps its reason", async () => {
    const under = (exception: string) => [
      ...crash(21, '  File "/sglang/srt/utils/common.py", line 9, in load_image'),
      '    image = Image.open(image_file)',
      exception,
    ];
    const shown = JSON.stringify(await diagnose([serving(0), under("OSError: no such file: 'Zq7 scan' in /up/Zq7")]));
    expect([shown.includes('no such file'), shown.includes('Zq7')]).toEqual([true, false]);
    expect(outline(await diagnose([serving(0), under(OOM)])).incidents).toEqual(['gpu-oom']);
    const later = await diagnose([serving(0), under('OSError: x'), launch(400), crash(401, "OSError: no '/srv/x'")]);
    expect(JSON.stringify(later)).toContain("no '/srv/x'");
  });

  test("a request's id cannot hide its status, and the router's copy of a reply is cut", async () => {
    const failed = times(30, (n) => routerReply(n, 500).replace('gnt-', "text='"));
    const analysis = await diagnose([failed, router(31, `Error from worker body={"content": "${POISON}"}`)]);
    expect([analysis.totals.failedRequests, JSON.stringify(analysis).includes('Zq7')]).toEqual([30, false]);
  });
});

describe('ordinary text', () => {
  test.each([
    'Error in op(input=[8192, 7168]): the reason',
    'bad input: [B, S, H], the reason',
    'bad input=[[8, 16], [8, 32]], the reason',
    `res=<Response [502]>, res.text='{"error": "the reason"}'`,
    "text='', messages=[], the reason",
    'BadRequest(the reason) in c10d::handleRequest(int) of Request()',
    'in hf_transformers_patches.py and sk-learn-compatible-estimators',
    '#token: 9000, #new-token: 300, max_total_tokens=16000, token=128001',
    "eos_token='</s>', mask_token=<|MASK|>, pad_token=None, unk_token='unk'",
    'unexpected token: foo',
    'missing key: model.layers.0.mlp.weight, cache_key=abc123def456, SORT_KEY=name, forward_pass=12',
    'PWD=/srv/run1 and num_key_value_heads=8, bypass=1, weight_key=layers.0.w13',
    'see https://docs.example.org/hooks/index.html and /site-packages/torch/utils/hooks/remove_handle_1',
    '-----Inter-Token Latency-----',
    'SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=256 with --max-total-tokens 16000',
    'set HF_TOKEN or pass a Bearer token. Basic usage needs api_key=None',
    'argument --api-key: expected one argument',
    'Unable to load credentials: no such file',
    'worker http://10.0.0.1:30000@2 and http://gpu:80/models/a@main and ssh://git@example.org',
    `ranks [${times(32, (n) => n).join(', ')}] did not join. Is it up?`,
  ])('%s stays whole', async (words) => {
    expect(await quoted(`RuntimeError: ${words}`)).toBe(`RuntimeError: ${words}`);
  });

  test('a line is read on after token ids', async () => {
    expect(await quoted('RuntimeError: input_ids=[5, 6]: the reason')).toBe('RuntimeError: input_ids=[…]: the reason');
    const ids = times(9, (n) => n).join(', ');
    expect(await quoted(`RuntimeError: input=[${ids}], the reason`)).toBe('RuntimeError: input=[…], the reason');
  });

  test("a team's advice and notes come through whole", async () => {
    const link = 'https://wiki.example.org/view?id=42&section=disk';
    const advice = `Set HF_TOKEN=yours and --api-key KEY, then see ${link}&token=abcdef123456`;
    const cwd = scratch({
      rules: JSON.stringify({ rules: [{ id: 'disk', pattern: 'disk is gone', harm: 'crash', advice }] }),
      notes: `20:00 opened ${link}`,
    });
    const call = { cwd, input: text([launch(0), serving(1), at(30, 'disk is gone', 'TP0')]) };
    const { incidents } = JSON.parse((await sgltriage(['--rules', 'rules', '-f', 'json'], call)).stdout);
    expect(incidents[0].actions[0].text).toBe(advice);
    const page = await sgltriage(['report', '--rules', 'rules', '--notes', 'notes', '-f', 'html'], call);
    const words = page.stdout.replace(/<[^>]+>/g, '').replaceAll('&amp;', '&');
    for (const whole of [advice, `opened ${link}`]) expect(words).toContain(whole);
  });
});
