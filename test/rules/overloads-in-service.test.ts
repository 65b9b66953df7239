// Overloads as a service meets them: with a prefix cache, callers who cancel, replicas and restarts.
import { expect, test } from 'vitest';
import { analyse, plan } from '../../src/index.js';
import {
  access,
  at,
  crash,
  diagnose,
  diagnoseFiles,
  iso,
  launch,
  prefill,
  ready,
  serving,
  sigquit,
  text,
  times,
} from '../support/lines.js';
import { recording, scratch, sgltriage } from '../support/cli.js';
import { simulate } from '../support/scheduler.js';

const LIGHT = { from: 2, to: 500, perSecond: 1, prompt: 500, answer: 150 };
const LONG_PROMPTS = { from: 200, to: 400, perSecond: 2.2, prompt: 9000, answer: 150 };
const before = (lines: string[], second: number) => lines.filter((line) => line < at(second, ''));
const inOrder = (lines: string[]) => lines.sort((a, b) => a.slice(0, 20).localeCompare(b.slice(0, 20)));
const BUSY = { from: 2, to: 900, perSecond: 6, prompt: 1500, answer: 400 };
const ON_A_GPU = { speed: 30_000, msPerRequest: 0.08, slots: 512 };
const planOf = (lines: string[]) => plan({ name: 'server.log', stream: [text(lines)] });
const triggerTokens = ({ chain }) => Number(/([\d,]+) tokens/.exec(chain[0].summary)[1].replace(',', ''));
/** Usual traffic, and more of it with these changes. */
const surge = (usual: object, extra: object, server: object) =>
  simulate(
    [
      { from: 2, ...usual },
      { ...usual, from: 300, ...extra },
    ],
    server,
  ).lines;
const firstAdvice = async (lines: string[]) => (await diagnose(lines)).incidents[0].actions[0].text;
const overload = simulate([LIGHT, LONG_PROMPTS]).lines;

test('prompts that miss the cache are not taken for long ones, which a proxy would never see', async () => {
  const traffic = { perSecond: 2, prompt: 9000, answer: 150 };
  const { lines } = simulate([
    { ...traffic, from: 2, to: 300, hit: 0.9 },
    { ...traffic, from: 300, to: 480, hit: 0.1 },
  ]);
  const [{ chain, actions }] = (await diagnose(lines)).incidents;
  expect(chain.filter(({ role }) => role === 'trigger').map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/ (?:8,[5-9]|9,[0-5])00 tokens/),
    "the prefix cache has 10% of the prompts' tokens, down from 90%",
  ]);
  expect(actions[0].text).toMatch(/^Cap requests at \d+ in flight/);
});

test('long prompts that are not cached keep their size beside normal ones that are', async () => {
  const { lines } = simulate([{ ...LIGHT, prompt: 2000, hit: 0.9 }, LONG_PROMPTS]);
  const [incident] = (await diagnose(lines)).incidents;
  expect(Math.abs(triggerTokens(incident) - 9000)).toBeLessThan(2500);
});

test.each([
  [50, 'degraded'],
  [5, 'incident'],
])('where one caller in 50 always cancels, a peak at which one in %i does is %s', async (oneIn, verdict) => {
  const traffic = { prompt: 300, answer: 600 };
  const { lines } = simulate(
    [
      { ...traffic, from: 2, to: 1500, perSecond: 1 },
      { ...traffic, from: 1300, to: 1420, perSecond: 6 },
    ],
    { msPerRequest: 0.5, patience: Infinity },
  );
  const replies = (from: number, count: number, seconds: number, cancelled: number) =>
    times(count, (n) => {
      const second = from + (seconds * n) / count;
      const cancel = at(second, `Abort request for rid=r${from}x${n} not found in rid_to_state`);
      return n % cancelled === 0 ? [access(second), cancel] : access(second);
    });
  const log = [...lines, ...replies(2, 1500, 1500, 50), ...replies(1330, 720, 120, oneIn)];
  const analysis = await diagnose(inOrder(log));
  expect(analysis.verdict).toBe(verdict);
  const saturated = analysis.warnings.find(({ id }) => id === 'decode-saturated');
  expect(saturated?.actions[0].text.includes('change nothing yet') ?? false).toBe(verdict === 'degraded');
});

test('a setting is the cure for refusals behind a full pool, and not more servers', async () => {
  const [{ rootCause, actions }] = (await analyse(recording('kv-queued-8'))).incidents;
  expect([rootCause.id, actions[0].text]).toEqual([
    'queue-limit-reached',
    expect.stringContaining('Enlarge the KV pool'),
  ]);
});

test('callers are no more patient than the overload is old, however few of them the log names', async () => {
  const lines = overload.filter((line, index) => !line.includes('was deleted') || index % 3 === 0);
  const { demand } = await planOf(lines);
  expect(demand.patienceSeconds).toBeGreaterThanOrEqual(60);
  expect(demand.patienceSeconds).toBeLessThan(100);
});

test('under a lasting overload, where any patience loses nearly all, the first time-outs show it', async () => {
  const { lines } = simulate([BUSY, { ...BUSY, from: 400, perSecond: 2, prompt: 30_000 }], {
    ...ON_A_GPU,
    slots: 2048,
  });
  const { demand } = await planOf(before(lines, 850));
  expect(Math.abs(demand.patienceSeconds - 60)).toBeLessThanOrEqual(10);
});

test("a long queue's arrivals hide the first who leave, and its limit must still hold", async () => {
  const server = { ...ON_A_GPU, slots: 64, finishes: true };
  const { demand, recommended } = await planOf(surge({ ...BUSY, perSecond: 5 }, { to: 600, perSecond: 6 }, server));
  expect(Math.abs(demand.patienceSeconds - 60)).toBeLessThanOrEqual(10);
  expect(recommended.maxQueued).toBeLessThan(180);
});

test('thousands of time-outs date the patience well, so the cap is not lowered much for doubt', async () => {
  const { recommended } = await planOf(surge(BUSY, { to: 600, perSecond: 12 }, { ...ON_A_GPU, finishes: true }));
  expect(recommended.maxInFlight).toBeGreaterThan(245);
});

test('a queue that forms behind saturated decode is no second incident', async () => {
  const server = { speed: 12_500, stepMs: 20, msPerRequest: 0.116, slots: 1024, finishes: true, seed: 3 };
  const { incidents } = await diagnose(
    surge({ to: 600, perSecond: 4.3, prompt: 600, answer: 290 }, { perSecond: 9.5 }, server),
  );
  expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['decode-saturated']);
});

test("a long queue at PD's prefill does not make callers seem less patient, and more of them lost", async () => {
  const [{ impact, actions }] = (await analyse(recording('pd-ramp'))).incidents;
  expect(Number(actions[0].changes[0].value)).toBeGreaterThanOrEqual(10);
  expect([impact.failedRequests, impact.estimatedFailedRequests]).toEqual([26, null]);
});

test("a busy server's own clumps are not counted among the long prompts", async () => {
  const { lines } = simulate([BUSY, { ...BUSY, from: 400, to: 520, perSecond: 1.5, prompt: 30_000 }], ON_A_GPU);
  const [incident] = (await diagnose(lines)).incidents;
  expect(Math.abs(triggerTokens(incident) - 30_000)).toBeLessThan(5000);
});

test('prompts that have all grown are not taken for a few huge ones', async () => {
  const { lines } = simulate(
    [
      { ...BUSY, to: 400 },
      { ...BUSY, from: 400, to: 700, prompt: 7000 },
    ],
    ON_A_GPU,
  );
  const [incident] = (await diagnose(lines)).incidents;
  expect(Math.abs(triggerTokens(incident) - 7000)).toBeLessThan(1000);
});

test('callers who are missed only as the starved answers drain belong to the overload', async () => {
  const { lines } = simulate([BUSY, { ...BUSY, from: 400, to: 520, perSecond: 2, prompt: 30_000 }], ON_A_GPU);
  const lastQueue = lines.findLast((line) => /#queue-req: [1-9]\d/.test(line));
  const second = (Date.parse(`${lastQueue.slice(1, 20)}Z`) - Date.parse(iso(0))) / 1000;
  const late = times(5, (n) =>
    at(second + 30, `Received output for rid='late${n}' but the state was deleted in TokenizerManager.`),
  );
  const { incidents, warnings } = await diagnose(inOrder([...lines, ...late]));
  expect([incidents.map(({ rootCause }) => rootCause.id), warnings]).toEqual([['unbounded-queue'], []]);
});

const ROOMY = { ...ON_A_GPU, slots: 2048 };

test.each([
  ['more of the usual requests', { perSecond: 6 }, 'decode-saturated'],
  ['many more of them', { perSecond: 9 }, 'decode-saturated'],
  ['long prompts', { perSecond: 1, prompt: 20_000 }, 'unbounded-queue'],
])('answers that crawl with no queue, as %s leave decode little time, are one incident', async (_, extra, id) => {
  const lines = before(simulate([BUSY, { ...BUSY, from: 400, ...extra }], ROOMY).lines, 850);
  const { incidents, warnings } = await diagnose(lines);
  const left = lines.filter((line) => line.includes('was deleted')).length;
  expect(incidents.map(({ rootCause, impact }) => [rootCause.id, impact.failedRequests])).toEqual([[id, left]]);
  expect(warnings).toEqual([]);
  // The patience was fitted to that count, and so cannot correct it.
  expect(incidents[0].impact.estimatedFailedRequests).toBeNull();
  expect(incidents[0].actions[0].text).toMatch(/^Cap .* in flight/);
});

test('a pool whose usage flickers around full is one incident', async () => {
  const usual = { to: 820, perSecond: 1.9, prompt: 2480, answer: 290 };
  const server = { speed: 17_500, stepMs: 12.5, msPerRequest: 0.22, pool: 76_700, patience: 45 };
  const lines = surge(usual, { to: 570, perSecond: 2.6, answer: 800 }, server);
  // It flickers while the queue forms and stands, and then stays a little below.
  const flickering = lines.map((line, index) =>
    line < at(310, '') || line > at(560, '')
      ? line
      : line.replace(/usage: [\d.]+/, `usage: ${line < at(450, '') && index % 2 ? 0.91 : 0.85}`),
  );
  const { incidents, warnings } = await diagnose(flickering);
  expect(warnings.map(({ id }) => id)).not.toContain('client-abort');
  expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['kv-cache-exhausted']);
});

test('answers that aborts cut short keep their length, so the slots that are advised serve all', async () => {
  const load = (slots: number) =>
    surge(
      { to: 700, perSecond: 2, prompt: 500, answer: 200 },
      { to: 500, perSecond: 3, answer: 700 },
      { ...ON_A_GPU, slots, patience: 45 },
    );
  const slots = Number(/--max-running-requests (\d+)/.exec(await firstAdvice(load(20)))[1]);
  expect(load(slots).filter((line) => line.includes('was deleted'))).toEqual([]);
});

test('no limit on the queue is advised where no queue stands', async () => {
  const server = { speed: 8870, stepMs: 11.2, msPerRequest: 0.17, patience: 45 };
  const lines = surge({ to: 650, perSecond: 3.4, prompt: 500, answer: 230 }, { to: 406, perSecond: 10.8 }, server);
  const { rows } = await planOf(lines);
  expect(rows.map(({ label }) => label)).toEqual(['as logged', expect.stringMatching(/in flight$/), '2 servers']);
});

test('saturated decode that cannot be replayed gets a cap on requests in flight', async () => {
  const server = { speed: 26_000, stepMs: 28, msPerRequest: 0.2, patience: 120, slots: 1024 };
  const usual = { to: 700, perSecond: 1.5, prompt: 1400, answer: 220 };
  const lines = surge(usual, { to: 600, perSecond: 9, prompt: 200, answer: 660 }, server);
  expect(await firstAdvice(lines)).toMatch(/^Cap requests in flight for server at about 1\d\d, in a proxy/);
});

test('more slots are not advised where steps are slow already', async () => {
  const server = { speed: 12_500, stepMs: 13.5, msPerRequest: 0.13, slots: 512, seed: 3 };
  const lines = surge({ to: 660, perSecond: 1.6, prompt: 590, answer: 390 }, { to: 410, perSecond: 14 }, server);
  expect(await firstAdvice(lines.slice(before(lines, 250).length))).toMatch(/^Add a replica: a step takes 9\.\d times/);
});

test('a cap that would refuse far more than timed out is not the advice', async () => {
  const usual = { to: 500, perSecond: 0.8, prompt: 400, answer: 170 };
  const server = { speed: 1550, stepMs: 55, msPerRequest: 1, patience: 30 };
  const lines = surge(usual, { to: 370, perSecond: 0.2, prompt: 5900 }, server);
  const { rows, recommended } = await planOf(lines);
  expect(rows.find(({ kind }) => kind === 'limit').outcome.served).toBeLessThan(0.8 * rows[0].outcome.served);
  expect(recommended.kind).toBe('capacity');
  expect(rows.filter(({ advice }) => advice).map(({ kind }) => kind)).toEqual(['capacity']);
  const [incident] = (await diagnose(lines)).incidents;
  expect(JSON.stringify(incident)).not.toMatch(/Cap requests|max-in-flight/);
});

test.each([
  [1000, 'throughput-collapse', /^prefill slows from 12,0\d\d to 2,50\d tokens/],
  [1500, 'unbounded-queue', /best pass fell from 12,0\d\d to 2,50\d tokens/],
])('a slowdown that only lone passes show, with prompts from 1,000 to %i tokens, is %s', async (prompt, id, words) => {
  const traffic = { perSecond: 3, prompt: 1000, answer: 150 };
  const fast = simulate([{ ...traffic, from: 2, to: 200 }]).lines;
  const slow = simulate([{ ...traffic, prompt, from: 205, to: 500 }], { speed: 2500 }).lines.slice(2);
  const [{ rootCause, chain, unchecked }] = (await diagnose([fast, slow])).incidents;
  expect(rootCause.id).toBe(id);
  expect(unchecked.find((each) => each.id === 'throughput-collapse')?.needs ?? chain[0].summary).toMatch(words);
});

test('long decode steps between small passes are no slowdown of prefill', async () => {
  const server = { speed: 1900, stepMs: 57, msPerRequest: 1.65, slots: 256, patience: 45, finishes: true };
  const usual = { to: 500, perSecond: 0.6, prompt: 500, answer: 80 };
  const { incidents } = await diagnose(
    before(surge(usual, { to: 420, perSecond: 3, prompt: 200, answer: 250 }, server), 410),
  );
  expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['decode-saturated']);
});

test('a long backlog among routine cancels, in a log that cannot be replayed, gets one plain sentence', async () => {
  const cancels = times(30, (n) => at(500 + 20 * n, `Abort request for rid=r${n} not found in rid_to_state`));
  const work = times(600, (n) => prefill(2 * n, n < 30 ? { queue: 20, pending: 200_000 } : {}));
  const { warnings } = await diagnose(inOrder([...work, ...cancels]));
  expect(warnings.find(({ id }) => id === 'unbounded-queue').actions[0].text).toMatch(/^No request is seen to fail/);
});

test('an overload that a restart ended did not pass by itself', async () => {
  const stopped = [before(overload, 330), at(330, 'SIGTERM received. signum=None frame=None.')];
  const [{ recovery }] = (await diagnose([stopped, launch(350), ready(420), serving(421, 60)])).incidents;
  expect(recovery).toMatchObject({ restarted: true, time: iso(420) });
  expect((await diagnose(stopped)).incidents[0].restart.reason).toContain('told to stop');
});

test('nor did one whose queue drained after it was told to stop', async () => {
  const drained = overload.slice(before(overload, 400).length);
  const stopped = [before(overload, 400), at(400, 'SIGTERM received. signum=None frame=None.'), drained];
  expect((await diagnose(stopped)).incidents[0].state).not.toBe('recovered');
  const [{ recovery }] = (await diagnose([stopped, launch(520), ready(560), serving(561, 60)])).incidents;
  expect(recovery).toMatchObject({ restarted: true, time: iso(560) });
});

test('short backlogs among routine cancels get no cap', async () => {
  const waves = times(4, (n) => ({ ...LONG_PROMPTS, from: 60 + 100 * n, to: 62 + 100 * n, perSecond: 10 }));
  const { lines } = simulate([LIGHT, ...waves]);
  const cancels = times(30, (n) => at(5 + 16 * n, `Abort request for rid=r${n} not found in rid_to_state`));
  const { incidents, warnings } = await diagnose(inOrder([...lines, ...cancels]));
  expect(incidents).toEqual([]);
  expect(warnings.flatMap(({ actions }) => actions).filter(({ text }) => text.includes('Cap '))).toEqual([]);
});

const steady = (seed: number) => simulate([{ ...LIGHT, perSecond: 3, answer: 400 }], { seed }).lines;

test.each([
  [180, ['falls-silent']],
  [450, []],
])('a replica whose log stops amid its work at %i s of 500 raises %j', async (second, ids) => {
  const { doubts } = await diagnoseFiles({ 'a.log': steady(2), 'b.log': before(steady(3), second) });
  expect(doubts.map(({ id, worker }) => `${id} ${worker}`)).toEqual(ids.map((id) => `${id} b`));
});

test.each([
  ['crashed', [crash(190, 'RuntimeError: CUDA error: an illegal memory access was encountered'), sigquit(190)]],
  ['fell silent', []],
])('the cure for an overload that began when a replica %s is to bring it back', async (_how, end) => {
  const { incidents } = await diagnoseFiles({ 'a.log': overload, 'b.log': [before(steady(3), 190), end] });
  const { actions } = incidents.find(({ rootCause }) => rootCause.id === 'unbounded-queue');
  expect(actions[0].text).toMatch(/^Bring b back first/);
});

test.each([
  ['stops', [], ['falls-silent']],
  ['goes on with probes', times(25, (n) => access(205 + 10 * n, 200, 'GET /health')), []],
  ['goes on with aborts', times(25, (n) => at(270 + n, `Abort request for rid=r${n} not found`)), ['falls-silent']],
])('a busy prefill worker that works no more, and whose log %s', async (_how, rest, ids) => {
  const working = (seconds: number) => times(seconds, (second) => prefill(second, { tokens: 2000 }));
  const { doubts } = await diagnoseFiles({ 'a.log': working(500), 'b.log': [working(200), rest] });
  expect(doubts.map(({ id }) => id)).toEqual(ids);
});

test('a log that goes on in a file of another name has not fallen silent', async () => {
  const first = before(steady(3), 180);
  const files = { 'a.log': steady(2), 'b-early.log': first, 'b-late.log': steady(3).slice(first.length) };
  expect((await diagnoseFiles(files)).doubts).toEqual([]);
});

test('a gate does not judge decode by the few lines that prefill left alone', async () => {
  const busy = { from: 2, to: 400, perSecond: 5, prompt: 500, answer: 300 };
  const calm = { from: 402, to: 403, perSecond: 20, prompt: 500, answer: 300 };
  const run = (stepMs: number, streams) => text(simulate(streams, { stepMs }).lines);
  const cwd = scratch({ 'before.log': run(15, [busy, calm]), 'after.log': run(20, [busy]) });
  const { status, stdout } = await sgltriage(['check', 'after.log', '--baseline', 'before.log'], { cwd });
  expect([status, stdout]).toEqual([3, expect.stringContaining('Prefill interrupts')]);
});

const NEARLY_FULL = { to: 600, perSecond: 7, prompt: 600, answer: 200 };
const SLOW_PREFILL = { speed: 11_000, stepMs: 20, msPerRequest: 0.16, patience: 45 };

test('on a busy server, answers that prefill and a larger batch slow together are an overload', async () => {
  const lines = surge(NEARLY_FULL, { to: 400, perSecond: 2.5, prompt: 200, answer: 700 }, SLOW_PREFILL);
  const [{ rootCause, impact }] = (await diagnose(lines)).incidents;
  expect([rootCause.id, impact.failedRequests]).toEqual(['decode-saturated', 237]);
});

test.each([
  [256, 'too briefly for a backlog', 'decode-saturated', 238],
  [200, 'after the first callers have left', 'request-slots-full', 236],
])('where %i slots fill %s, every time-out is still of the overload', async (slots, _, id, failed) => {
  const lines = surge(NEARLY_FULL, { to: 400, perSecond: 2.5, prompt: 200, answer: 700 }, { ...SLOW_PREFILL, slots });
  const { incidents, warnings } = await diagnose(lines);
  expect(incidents.map(({ rootCause, impact }) => [rootCause.id, impact.failedRequests])).toEqual([[id, failed]]);
  expect(warnings).toEqual([]);
});

test('a busy hour in which answers are still quick does not explain a rush of cancels', async () => {
  const left = (n: number) => `Received output for rid='c${n}' but the state was deleted in TokenizerManager.`;
  const lines = [
    ...surge(NEARLY_FULL, { to: 400, perSecond: 2 }, SLOW_PREFILL),
    ...times(20, (n) => at(380 + n / 2, left(n))),
  ];
  const { incidents, warnings } = await diagnose(inOrder(lines));
  expect(incidents).toEqual([]);
  expect(warnings[0].actions[0].text).toMatch(/Look upstream/);
});

test('callers who leave long answers under a steady load are asked for their time-out', async () => {
  const { lines } = simulate([{ from: 2, to: 400, perSecond: 1, prompt: 500, answer: 1700 }], { patience: 40 });
  const { warnings } = await diagnose(lines);
  expect(warnings[0].actions[0].text).toMatch(/^Answers took [34]\d s or more when .* sgltriage plan --timeout/);
});

test('on a busy server, clumps of the usual requests are not counted among the long prompts', async () => {
  const usual = { to: 700, perSecond: 6, prompt: 950, answer: 150 };
  const server = { speed: 10_800, stepMs: 12, msPerRequest: 0.18 };
  const { incidents } = await diagnose(surge(usual, { to: 313, perSecond: 2.3, prompt: 18_000 }, server));
  expect(triggerTokens(incidents[0])).toBeGreaterThan(0.6 * 18_000);
});
