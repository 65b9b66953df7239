// What the metrics add to each command, from a real Prometheus with recorded scrapes.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { analyse, analysisSchema, renderReport } from '../../src/index.js';
import { sgltriage } from '../support/cli.js';
import { describeWith } from '../support/programs.js';
import { edited, startPrometheus } from '../support/prometheus.js';
import { around, asking, logOf, oneLine, scrapesOf, target } from '../support/scrapes.js';

/** What the clients saw. */
const OVERLOADS = [
  ['ramp', 'unbounded-queue', 129],
  ['saturate', 'decode-saturated', 116],
  ['slots', 'request-slots-full', 36],
  ['burst-level-warning', 'unbounded-queue', 50],
];
const RECORDINGS = [
  ...OVERLOADS.map(([name]) => name),
  'healthy',
  'healthy-mixed-chunk',
  'burst-queued-5',
  'kv-queued-8',
];
const RAMP = logOf('ramp');
const PRIVATE = { instance: 'gpu-7.corp.example:30000', node: 'bigbox' };

const withHicache = (hostTokens: number) =>
  edited(scrapesOf('healthy'), (line, index) =>
    line.startsWith('sglang:num_running_reqs')
      ? [
          line,
          'sglang:hicache_host_used_tokens{tp_rank="0"} 900000',
          'sglang:hicache_host_total_tokens{tp_rank="0"} 1000000',
          `sglang:cached_tokens_total{cache_source="host"} ${index > 10 ? hostTokens : 0}`,
        ]
      : line,
  );

describeWith(['prometheus', 'promtool'], 'the metrics of recorded loads', () => {
  let store;
  const { run, json } = asking(() => store.url);
  beforeAll(async () => {
    store = await startPrometheus([
      ...RECORDINGS.flatMap((name) => [
        target(name, scrapesOf(name)),
        target(
          `${name} every 15 s`,
          scrapesOf(name).filter((_, index) => index % 3 === 0),
        ),
      ]),
      target(
        'saturate every 30 s',
        scrapesOf('saturate').filter((_, index) => index % 6 === 0),
      ),
      target('slots, at its height', scrapesOf('slots').slice(0, 20)),
      target('private', scrapesOf('ramp'), PRIVATE),
      target('hicache-unused', withHicache(0)),
      target('hicache-used', withHicache(49_000)),
    ]);
  });
  afterAll(() => store?.stop());

  test.each(OVERLOADS)('%s is %s, with the %i failures that the clients saw', async (name, cause, failed) => {
    const analysis = await json(name, [logOf(name)]);
    expect(analysisSchema.parse(analysis)).toEqual(analysis);
    expect(analysis.incidents).toMatchObject([
      { rootCause: { id: cause }, impact: { failedRequests: failed, atLeast: false, measured: { exact: true } } },
    ]);
    expect(analysis.totals.failedRequests).toBe(failed);
  });

  test.each(OVERLOADS)('%s is %s from the metrics alone, at either scrape interval', async (name, cause, failed) => {
    for (const job of [name, `${name} every 15 s`])
      expect((await json(job, around(scrapesOf(name)))).incidents).toMatchObject([
        { rootCause: { id: cause }, impact: { failedRequests: failed } },
      ]);
  });

  test("where no scrape shows prefill's speed, full slots get more slots and not a cap", async () => {
    const [{ actions }] = (await json('slots', around(scrapesOf('slots')))).incidents;
    expect(actions[0].text).toMatch(/^Set --max-running-requests 16/);
    expect((await json('slots', ['plan', ...around(scrapesOf('slots'))])).reason).toContain("prefill's speed");
  });

  test('scrapes 15 s apart size no cap', async () => {
    const [{ actions }] = (await json('ramp every 15 s', around(scrapesOf('ramp')))).incidents;
    expect(actions[0].text).toContain('Scrapes 15 s apart are too coarse');
  });

  test('saturated decode that cannot be replayed gets a cap, and what would size it', async () => {
    const [{ actions }] = (await json('saturate', around(scrapesOf('saturate')))).incidents;
    expect(actions[0].text).toMatch(/^Cap requests in flight, in a proxy. No scrape shows prefill's speed/);
  });

  test('scrapes too coarse to show the overload do not put the blame on the callers', async () => {
    const { warnings } = await json('saturate every 30 s', around(scrapesOf('saturate')));
    expect(warnings[0].actions[0].text).toMatch(/^Scrapes 30 s apart can miss an overload/);
  });

  test('a queue limit that saved its callers is no unbounded queue', async () => {
    expect((await json('burst-queued-5', around(scrapesOf('burst-queued-5')))).incidents).toMatchObject([
      { rootCause: { id: 'queue-limit-reached' }, impact: { failedRequests: 29, errorLines: 0 } },
    ]);
  });

  test('a pool and its queue that one scrape shows are one incident', async () => {
    expect((await json('kv-queued-8 every 15 s', around(scrapesOf('kv-queued-8')))).incidents).toMatchObject([
      { rootCause: { id: 'kv-cache-exhausted' }, impact: { failedRequests: 29 } },
    ]);
  });

  test('a healthy load stays healthy, with its log and without', async () => {
    for (const args of [[logOf('healthy')], around(scrapesOf('healthy'), 10)]) {
      const { status, stdout } = await run('healthy', args);
      expect([status, stdout.slice(0, 7)]).toEqual([0, 'HEALTHY']);
    }
  });

  test('without a log, the screen speaks of neither a log nor its batches', async () => {
    const screenOf = async (name, job = name) => oneLine((await run(job, around(scrapesOf(name)))).stdout);
    expect(await screenOf('ramp')).toContain('no successful work is seen after');
    expect(await screenOf('slots', 'slots, at its height')).toContain('Ongoing at the end of the metrics');
    expect(await screenOf('healthy')).toMatch(/no warning\. 149 requests, peak queue 0\./);
  });

  test("prefill's time is not taken for slow decode, where no scrape shows prefill alone", async () => {
    const name = 'healthy-mixed-chunk';
    expect((await json(name, around(scrapesOf(name)))).verdict).toBe('healthy');
  });

  test('the screen has both counts, the latency around the incident and the wasted work', async () => {
    const screen = oneLine((await run('burst-level-warning', [logOf('burst-level-warning')])).stdout);
    for (const claim of [
      '50 requests failed, by the metrics (the log has lines for 30)',
      'p95 first token: 1–2 s before, 20–40 s during, 400–600 ms after',
      'p95 per token: 100–200 ms before, 400–600 ms during, 40–60 ms after',
      "43% of decode's work went to answers that were not completed",
      '195 lines and metrics',
    ])
      expect(screen).toContain(claim);
  });

  test('the cause has the queue at its height, and no batch is quoted that was never printed', async () => {
    const name = 'burst-level-warning';
    const [{ chain, leadUp }] = (await json(name, around(scrapesOf(name)))).incidents;
    expect([chain.find(({ role }) => role === 'cause').summary.slice(0, 9), leadUp]).toEqual(['35 queued', []]);
    const { stdout } = await run(name, ['report', '--format=issue', ...around(scrapesOf(name))]);
    expect([stdout.includes('Describe the bug'), stdout.includes('Last batch lines')]).toEqual([true, false]);
  });

  test('each step cites a query that the store answers at its time', async () => {
    const [{ chain, impact }] = (await json('ramp', around(scrapesOf('ramp')))).incidents;
    const answer = async ({ query, time }) =>
      (await (await fetch(`${store.url}/api/v1/query?${new URLSearchParams({ query, time })}`)).json()).data.result;
    const cited = chain.flatMap(({ evidence }) => evidence);
    expect(cited.length).toBeGreaterThan(4);
    for (const evidence of cited) expect(await answer(evidence)).not.toEqual([]);
    expect((await answer(impact.measured.evidence[0]))[0].value[1]).toBe('129');
  });

  test('the postmortem has the latency table and its queries', async () => {
    const { stdout } = await run('ramp', ['report', RAMP]);
    expect(stdout).toContain('129 requests failed, by the metrics. That is 96% of the 135 requests of that time.');
    expect(stdout).toContain('| First token, p95 | 2–4 s | 40–60 s |');
    expect(stdout).toMatch(/^metrics: At .* 129 requests failed since 09:19:46\. Query: sum\(/m);
  });

  test('the page does not call a scrape a log line', async () => {
    const { stdout } = await run('ramp', ['report', '--format=html', ...around(scrapesOf('ramp'))]);
    expect([stdout.includes('>metrics<'), /\d log lines/.test(stdout)]).toEqual([true, false]);
  });

  test("the library's report names the store as a flag, and not as a file", async () => {
    const analysis = await analyse(RAMP, { prometheus: { url: store.url, match: 'job="ramp"' } });
    expect(await renderReport(analysis)).toContain(`sgltriage report ${RAMP} --format md --prometheus ${store.url}`);
  });

  test("a redacted report has neither the labels' hosts nor the store's", async () => {
    const analysis = await json('private', around(scrapesOf('ramp')));
    const saved = JSON.parse(JSON.stringify(analysis).replaceAll(store.url, 'https://watcher.corp.example/prom'));
    for (const format of ['md', 'html']) {
      expect(await renderReport(saved, { format })).toMatch(/bigbox[^]*watcher/);
      expect(await renderReport(saved, { format, redact: true })).not.toMatch(/bigbox|gpu-7|watcher|corp\.example/);
    }
  });

  test('speed has the latency that callers saw, and a limit without a log', async () => {
    expect(await json('ramp', ['speed', ...around(scrapesOf('ramp'))])).toMatchObject({
      limit: 'prefill',
      latency: { firstToken: { p95: { above: 40, upTo: 60 } } },
    });
  });

  test('plan replays a load that only the metrics show, close to what the clients saw', async () => {
    const { fit } = await json('ramp', ['plan', '--timeout=60s', ...around(scrapesOf('ramp'))]);
    expect(fit.measuredFailures).toBe(129);
    expect(Math.abs(fit.replayed.timedOut - 129)).toBeLessThanOrEqual(10);
  });

  test("check holds the metrics' count against its limit", async () => {
    const args = ['check', logOf('burst-level-warning'), '--fail-on=none', '--max-failed-requests=40'];
    const { status, stdout } = await run('burst-level-warning', args);
    expect([status, oneLine(stdout)]).toEqual([1, expect.stringContaining('failed requests 50, over the limit of 40')]);
    expect((await sgltriage(args)).stdout).not.toContain('over the limit');
    expect((await run('healthy', ['check', '--warmup=20s', ...around(scrapesOf('healthy'))])).status).toBe(0);
  });

  test('a baseline log gets its metrics too, or a note says that it has none', async () => {
    const log = logOf('burst-level-warning');
    const same = await run('burst-level-warning', ['check', log, '--baseline', log, '--fail-on=none']);
    expect([same.status, same.stdout.includes('no metrics')]).toEqual([0, false]);
    const older = await run('healthy', ['check', logOf('healthy'), '--baseline', logOf('burst')]);
    expect(oneLine(older.stdout)).toContain('The baseline has no metrics');
  });

  test('HiCache is warned of when its tiers find nothing, and the report has their shares', async () => {
    const { warnings } = await json('hicache-unused', [logOf('healthy')]);
    expect(warnings).toMatchObject([{ id: 'hicache-no-benefit', summary: expect.stringContaining('up to 90% full') }]);
    expect((await json('hicache-used', [logOf('healthy')])).warnings).toEqual([]);
    const { stdout } = await run('hicache-used', ['report', logOf('healthy')]);
    expect(stdout).toContain('| `server` | 0% | 25% | 0% | up to 90% of 1,000,000 tokens | metrics |');
  });
});
