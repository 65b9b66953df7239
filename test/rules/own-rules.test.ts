import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../support/cli.js';
import { at, crash, decode, diagnose, outline, serving, text, times, transferFailure } from '../support/lines.js';

const ruleFile = (yaml: string) => path.join(scratch({ 'rules.yaml': yaml }), 'rules.yaml');

const NFS = `rules:
  - id: nfs-stall
    title: The model share stalls
    pattern: 'nfs: server \\S+ not responding'
    explains: [scheduler-hang]
    within: 2m
    advice: Page the storage team.
    examples:
      fires: ['nfs: server store1 not responding, still trying']
      silent: ['nfs: server store1 OK']
`;

test('a pattern rule heads the chain of what it explains, and is a warning alone', async () => {
  const rules = [ruleFile(NFS)];
  const stall = 'Jun 18 20:00:18 h kernel: nfs: server store1 not responding, still trying';
  const { incidents } = await diagnose(
    [serving(0), stall, at(330, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0')],
    { rules },
  );
  expect(
    incidents.map(({ chain, actions }) => [chain.map(({ id, role }) => `${role} ${id}`), actions[0].text]),
  ).toEqual([[['cause nfs-stall', 'effect scheduler-hang'], 'Page the storage team.']]);
  expect(outline(await diagnose([serving(0), stall, serving(20)], { rules }))).toEqual({
    verdict: 'degraded',
    incidents: [],
    warnings: ['nfs-stall'],
  });
});

test('a pattern rule outranks the built-in rule for the same exception', async () => {
  const rules = [ruleFile('rules:\n  - {id: licence-expired, pattern: "LicenceError", advice: Renew it.}')];
  expect(outline(await diagnose(crash(0, 'LicenceError: expired'), { rules })).incidents).toEqual(['licence-expired']);
});

test('a metric rule fires only when its threshold is held for the time', async () => {
  const rules = [
    ruleFile(
      'rules:\n  - {id: slow-handshakes, metric: {name: handshakeQueue, above: 5, for: 30s}, explains: [client-abort], advice: Add decode.}',
    ),
  ];
  const log = (seconds: number) => [
    times(seconds, (n) => decode(n, { prealloc: 9 })),
    times(4, (n) => transferFailure(seconds, n)),
  ];
  expect((await diagnose(log(40), { rules })).incidents[0].chain[0]).toMatchObject({
    id: 'slow-handshakes',
    summary: 'handshakeQueue stays above 5 for 39 s, reaching 9',
  });
  expect(outline(await diagnose(log(20), { rules }))).toEqual(outline(await diagnose(log(20))));
});

test('a pattern that would backtrack for ever returns, and prompts do not match', async () => {
  const file = ruleFile("rules:\n  - {id: evil, pattern: '(a+)+$', harm: crash, advice: None.}");
  const input = text([serving(0), at(20, `${'a'.repeat(3000)}!`), at(20, "Receive: obj=GenerateReqInput(text='aaa")]);
  expect((await sgltriage(['--rules', file], { input })).status).toBe(0);
});

test('explain knows your rules', async () => {
  expect((await sgltriage(['explain', 'nfs-stall', '--rules', ruleFile(NFS)])).stdout).toContain(
    'Page the storage team.',
  );
});

test.each([
  [NFS.replace('pattern:', 'patern:'), ':4: rules[0].patern: unknown key. Did you mean "pattern"?'],
  [
    NFS.replace('scheduler-hang', 'scheduler-hung'),
    ':5: rules[0].explains[0]: unknown cause "scheduler-hung". Did you mean "scheduler-hang"?',
  ],
  [NFS.replace('\\S+', '(?=x)'), ':4: rules[0].pattern: '],
  [NFS.replace('2m', 'soon'), ':6: rules[0].within: expected a time'],
  [NFS.replace('nfs-stall', 'gpu-oom'), ':2: rules[0].id: the id "gpu-oom" is taken'],
  [NFS.replace(/ +advice.*\n/, ''), ':2: rules[0].advice: this key is required'],
  [NFS.replace('store1 not', 'store1 is not'), ':9: rules[0].examples.fires[0]: nfs-stall does not fire'],
  [`version: 2\n${NFS}`, ':1: version: this sgltriage reads version 1'],
  ['rules:\n  - id: [', ':2: not valid YAML'],
])('a bad file is refused with its line and key: %#', async (yaml, message) => {
  const file = ruleFile(yaml);
  expect(await sgltriage(['--rules', file])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`${file}${message}`),
  });
});

test("a user's crash rule is explained like any other fault", async () => {
  const rules = [ruleFile('rules: [{ id: agent-died, pattern: "agent is gone", harm: crash, advice: Call us. }]')];
  const oom = crash(20, 'torch.OutOfMemoryError: CUDA out of memory.');
  const { incidents } = await diagnose([serving(0), oom, at(25, 'agent is gone', 'TP0')], { rules });
  expect(incidents.map(({ chain }) => chain.map(({ id }) => id))).toEqual([['gpu-oom', 'agent-died']]);
});

test('`within` holds for a kernel line, although the server worked on', async () => {
  const stall = 'Jun 18 20:00:18 h kernel: nfs: server store1 not responding, still trying';
  const log = [serving(0), stall, serving(20, 280), at(600, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0')];
  const causes = async (within: string) =>
    outline(await diagnose(log, { rules: [ruleFile(NFS.replace('2m', within))] })).incidents;
  expect([await causes('10m'), await causes('2m')]).toEqual([['nfs-stall'], ['scheduler-hang']]);
});

test("SGLTRIAGE_RULES names rule files, and the team's advice reaches watch", async () => {
  const team = { advice: 'Drain it.', runbook: 'https://wiki.example.com/bug' };
  const file = ruleFile(`${NFS}causes:\n  unhandled-exception: ${JSON.stringify(team)}`);
  const call = { input: text([serving(0), crash(30, 'KeyError: 1')]), env: { SGLTRIAGE_RULES: file } };
  expect((await sgltriage(['--rules', file], call)).stdout).toMatch(/YOUR TEAM +Drain it/);
  expect((await sgltriage(['watch'], call)).stdout).toContain(`YOUR TEAM: Drain it. RUNBOOK: ${team.runbook}`);
  const events = (await sgltriage(['watch', '-f', 'json'], call)).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.find(({ event }) => event === 'incident-opened').team).toEqual(team);
});
