// Restarts, ranks, releases and labels, from a real Prometheus with recorded scrapes that were edited.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI, ROOT, scratch, sgltriage } from '../support/cli.js';
import { crash, sigquit, text, times } from '../support/lines.js';
import { describeWith } from '../support/programs.js';
import { edited, shifted, startPrometheus } from '../support/prometheus.js';
import {
  around,
  asking,
  continued,
  logOf,
  oneLine,
  plus,
  restarted,
  scrapesOf,
  standing,
  target,
  zeroed,
} from '../support/scrapes.js';

const [ramp, healthy, burst] = ['ramp', 'healthy', 'burst-level-warning'].map(scrapesOf);
const busy = healthy.slice(0, 18);
const RAMP = logOf('ramp');
const RAMP_TEXT = readFileSync(`${ROOT}/${RAMP}`, 'utf8');
const PORT = /\bport=(\d+)/.exec(RAMP_TEXT)[1];
const clockOf = (time: number) => new Date(1000 * time).toISOString().slice(11, 19);
const linesOfRamp = (keep) =>
  RAMP_TEXT.replace(/^.*\n/gm, (line) => (line.startsWith('[2026') && keep(line.slice(12, 20)) ? line : ''));
const asRank = (line: string, tp: number, dp = '') => line.replace('tp_rank="0"', `${dp}tp_rank="${tp}"`);
const perRank = (change) => edited(ramp, (line) => (line.includes('tp_rank') ? change(line) : line));
const withoutNewCounters = (scrapes) =>
  edited(scrapes, (line) => (/realtime|http_|cuda_graph|full_token/.test(line) ? [] : line));
/** Five requests come in each interval, and each caller leaves after ten. */
const stuck = edited(standing(busy, 60), (line, index) =>
  /^sglang:http_requests_(?:total|active).*chat/.test(line)
    ? plus(line, 5 * (line.includes('active') ? Math.min(index, 10) : index))
    : line,
);

const JOBS = {
  restarted: restarted(busy, healthy, 90),
  lost: busy,
  hung: [...busy, ...stuck],
  twice: continued([...burst, ...standing(burst, 60)], burst),
  'a day apart': restarted(shifted(healthy, -86_400), ramp, ramp[0].time + 86_400 - healthy.at(-1).time),
  'two TP ranks': perRank((line) => [line, asRank(line, 1)]),
  'two DP ranks': perRank((line) => [asRank(line, 0, 'dp_rank="0",'), zeroed(asRank(line, 1, 'dp_rank="1",'))]),
  underscores: edited(ramp, (line) => line.replace('sglang:', 'sglang_')),
  'a gap': ramp.filter(({ time }) => clockOf(time) < '09:19:45' || clockOf(time) > '09:22:45'),
  'begins late': ramp.filter(({ time }) => clockOf(time) > '09:21:15'),
  'ends early': ramp.filter(({ time }) => clockOf(time) < '09:21:10'),
  'every 30 s': ramp.filter((_, index) => index % 6 === 0),
  refusing: edited(ramp, (line, index) =>
    /^sglang:http_requests_total.*chat/.test(line)
      ? [
          plus(line, index),
          `sglang:http_responses_total{endpoint="/generate",method="POST",status_code="503"} ${index}`,
        ]
      : line,
  ),
  'old release': withoutNewCounters(ramp),
  'several answers a call': edited(healthy, (line, index) =>
    /^sglang:num_requests_total.*"true"/.test(line) ? plus(line, 10 * index) : line,
  ),
  'several answers amid failures': edited(ramp, (line, index) =>
    /^sglang:(?:num_requests_total|time_to_first_token_seconds_bucket.*Inf).*"true"|^sglang:time_to_first.*"true".*Inf/.test(
      line,
    )
      ? plus(line, Math.min(Math.max(4 * (index - 16), 0), 40))
      : line,
  ),
  'a warm-up for eight DP ranks': edited(ramp, (line, index) => {
    if (line.includes('tp_rank'))
      return times(8, (rank) => (rank ? zeroed : String)(asRank(line, rank, `dp_rank="${rank}",`)));
    return /^sglang:(?:num_requests_total|time_to_first).*"false"/.test(line) && index > 0 ? plus(line, 7) : line;
  }),
  'more work': edited(ramp, (line, index) => (line.includes('prefill_compute') ? plus(line, 20_000 * index) : line)),
};
const other = shifted(healthy, ramp[0].time - healthy[0].time);

describeWith(['prometheus', 'promtool'], 'series', () => {
  let store;
  const { run, json } = asking(() => store.url);
  const alone = (job: string, minutes = 0) => json(job, around(JOBS[job], minutes));
  const notesOf = ({ notes }) => notes.map(({ text }) => text).join(' ');
  beforeAll(async () => {
    store = await startPrometheus([
      ...Object.entries(JOBS).map(([job, scrapes]) => target(job, scrapes, { instance: `127.0.0.1:${PORT}` })),
      target('ports', ramp, { instance: `10.0.0.1:${PORT}` }),
      target('ports', other, { instance: '10.0.0.1:31111' }),
      target('hosts', ramp, { instance: `gpu-a.example:${PORT}` }),
      target('hosts', other, { instance: `gpu-b.example:${PORT}` }),
      target('pods', ramp, { instance: '10.0.0.1:9000', pod: 'llm-0', namespace: 'ml' }),
      target('pods', other.slice(0, 18), { instance: '10.0.0.2:9000', pod: 'llm-1', namespace: 'ml' }),
      target('made anew', shifted(healthy, ramp[0].time - healthy.at(-1).time - 60), {
        instance: '10.0.0.1:9000',
        pod: 'llm-0',
      }),
      target('made anew', ramp, { instance: '10.0.0.2:9000', pod: 'llm-0' }),
      ...['a', 'b'].map((replica) => target('replicas', ramp, { replica })),
    ]);
  });
  afterAll(() => store?.stop());

  test('a restart is no failure count and no all-clear: it says which log to fetch', async () => {
    const { status, stdout } = await run('restarted', around(JOBS.restarted));
    expect(status).toBe(3);
    expect(oneLine(stdout)).toContain(
      "restarted after 09:13:43 UTC, with 17 requests open. Metrics cannot show why: fetch its log with journalctl -a --since '2026-12-31 09:08:43 UTC'",
    );
  });

  test('the log of that crash explains it, and the metrics show the recovery', async () => {
    const lines = crash(0, 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.');
    const input = text([lines, sigquit(0)]).replaceAll('2026-06-18 20:00:00', '2026-12-31 09:13:46');
    expect(await json('restarted', [], { input })).toMatchObject({
      incidents: [{ rootCause: { id: 'gpu-oom' }, state: 'recovered' }],
      doubts: [],
    });
  });

  test('the last scrape of a server that is gone is not taken for five more minutes of it', async () => {
    const { verdict, incidents, doubts } = await alone('lost', 5);
    expect([verdict, incidents]).toEqual(['inconclusive', []]);
    expect(doubts).toMatchObject([{ id: 'metrics-end', reason: expect.stringContaining('no longer be scraped') }]);
    expect((await alone('lost')).doubts).toEqual([]);
  });

  test('counters that stand still while callers come and leave are a hang', async () => {
    expect((await alone('hung')).incidents).toMatchObject([
      { rootCause: { id: 'scheduler-hang', confidence: 'probable' }, state: 'ongoing' },
    ]);
  });

  test('two overloads have a count each', async () => {
    const one = { rootCause: { id: 'unbounded-queue' }, impact: { failedRequests: 50, atLeast: false } };
    expect((await alone('twice')).incidents).toMatchObject([one, one]);
  });

  test.each(['two TP ranks', 'two DP ranks', 'underscores', 'a day apart'])('%s change nothing', async (job) => {
    expect((await alone(job)).incidents).toMatchObject([
      { rootCause: { id: 'unbounded-queue' }, impact: { failedRequests: 129 } },
    ]);
  });

  test('a release without the counters gets no all-clear, and its log keeps its own count', async () => {
    expect(await alone('old release')).toMatchObject({
      verdict: 'inconclusive',
      warnings: [],
      doubts: [{ id: 'metrics-too-few', reason: expect.stringContaining('reached 49') }],
    });
    const analysis = await json('old release', [RAMP]);
    expect(analysis.incidents[0].impact.measured).toMatchObject({ failedRequests: null, exact: false });
    expect(notesOf(analysis)).toContain('cannot count failures: that needs SGLang v0.5.8');
  });

  test('calls for several answers give no count, and so no all-clear', async () => {
    const { verdict, workers, doubts } = await alone('several answers a call');
    expect([verdict, workers[0].metrics.failedRequests]).toEqual(['inconclusive', null]);
    expect(doubts[0].reason).toContain('some calls ask for several answers at once');
    expect(notesOf(await json('several answers a call', [logOf('healthy')]))).toContain('cannot count failures');
  });

  test('calls for several answers are noticed amid more failures too', async () => {
    const [{ impact }] = (await json('several answers amid failures', [RAMP])).incidents;
    expect(impact.measured).toMatchObject({ failedRequests: null, exact: false });
  });

  test("the server's own warm-up is not such a call", async () => {
    const [{ impact }] = (await alone('a warm-up for eight DP ranks')).incidents;
    expect(Math.abs(impact.measured.failedRequests - 129)).toBeLessThanOrEqual(3);
  });

  test('a gap in the scrapes is named, with the failures in it', async () => {
    const { verdict, warnings, doubts } = await alone('a gap');
    expect([verdict, warnings]).toEqual(['inconclusive', []]);
    expect(doubts[0].reason).toMatch(
      /not scraped from 09:19:\d\d to 09:22:\d\d UTC, and at least 12\d requests failed/,
    );
  });

  test('scrapes that begin or end amid the overload give a lower bound, and nothing counts twice', async () => {
    expect((await alone('begins late')).incidents[0].impact.atLeast).toBe(true);
    expect((await json('ends early', [RAMP])).incidents[0].impact).toMatchObject({
      failedRequests: 129,
      atLeast: true,
    });
  });

  test('coarse scrapes name the cause, and size no cure', async () => {
    const [{ rootCause, actions }] = (await alone('every 30 s')).incidents;
    expect(rootCause.id).toBe('unbounded-queue');
    expect(actions[0].text).toMatch(/^Cap requests in flight, in a proxy. Scrapes 30 s apart are too coarse/);
    expect((await json('every 30 s', ['plan', ...around(ramp)])).status).toBe('too-thin');
  });

  test.each(['09:20:00', '09:20:40', '09:21:30'])(
    'a log that ends amid the overload, at %s, is no hang',
    async (end) => {
      const { incidents } = await json('underscores', [], { input: linesOfRamp((time) => time < end) });
      expect(incidents).toMatchObject([
        { rootCause: { id: 'unbounded-queue' }, restart: { answer: 'does-not-help' }, impact: { failedRequests: 129 } },
      ]);
    },
  );

  test('a load that an unknown limit has thinned is not replayed', async () => {
    expect((await json('refusing', ['plan', ...around(ramp)])).reason).toContain(
      'a limit that the input does not show',
    );
  });

  test('the metrics speak for the part of a window that the log does not cover', async () => {
    const calm = { input: linesOfRamp((time) => time < '09:19:30') };
    expect((await json('underscores', [], calm)).incidents).toEqual([]);
    expect((await json('underscores', around(ramp), calm)).incidents).toMatchObject([
      { impact: { failedRequests: 129 } },
    ]);
    const late = { input: linesOfRamp((time) => time > '09:21:40') };
    expect((await json('underscores', around(ramp), late)).doubts).toMatchObject([{ id: 'metrics-before-log' }]);
  });

  test('scrapes outside a window are not called lines', async () => {
    const analysis = await json('underscores', ['--since=2026-12-31 09:21', '--until=2026-12-31 09:30']);
    expect([analysis.clock.start.slice(11, 16), analysis.notes]).toEqual(['09:21', []]);
  });

  test('where the log and the metrics show different work, both figures are given', async () => {
    expect(notesOf(await json('more work', [RAMP]))).toMatch(
      /The log of server shows 5\d\d,\d{3} prompt tokens computed, and the metrics of \S+ 1,\d{3},\d{3}/,
    );
  });

  test('series are tied by port, by host and by pod', async () => {
    let stamp = '';
    const journal = RAMP_TEXT.replace(/^.+/gm, (line) => {
      stamp = /^\[(\S+ [\d:]+)/.exec(line)?.[1].replace(' ', 'T') ?? stamp;
      return `${stamp}+0000 gpu-a sglang[7]: ${line}`;
    });
    const folder = scratch({ 'journal.log': journal, 'llm-0.log': RAMP_TEXT });
    for (const [job, log, label] of [
      ['ports', RAMP, `:${PORT}`],
      ['hosts', `${folder}/journal.log`, 'gpu-a.example'],
      ['pods', `${folder}/llm-0.log`, 'llm-0'],
      ['made anew', `${folder}/llm-0.log`, '10.0.0.2'],
    ]) {
      const { workers, incidents } = await json(job, [log]);
      expect(workers.map(({ metrics }) => metrics.selectors)).toEqual([[expect.stringContaining(label)]]);
      expect(incidents[0].impact.measured.failedRequests).toBe(129);
    }
  });

  test.each([
    ['hosts', 'The metrics of server are ambiguous, so none were used'],
    ['replicas', 'come twice, under labels that differ, so none was used'],
  ])('with two %s that fit, none is used', async (job, note) => {
    const { stdout } = await run(job, [RAMP]);
    expect(oneLine(stdout)).toContain(note);
    expect(stdout).not.toContain('by the metrics');
  });

  test('without a log each pod is a worker, and a lost one has its kubectl command', async () => {
    const { workers, incidents, doubts } = await json('pods', around(ramp));
    expect(workers.map(({ name }) => name)).toEqual(['llm-0', 'llm-1']);
    expect(incidents.map(({ rootCause }) => rootCause.worker)).toEqual(['llm-0']);
    expect(doubts[0].reason).toContain('kubectl logs -n ml --previous --timestamps -- llm-1');
  });

  test('a store with nothing for that time gives status 2, and the diagnosis of the log', async () => {
    const { status, stdout, stderr } = await run('ports', [RAMP, '--tz=Asia/Tokyo']);
    expect([status, stdout]).toEqual([2, expect.stringContaining('unbounded-queue')]);
    expect(stderr).toMatch(/no SGLang series with job="ports" from 2026-12-31 00:14:07 UTC.*--tz/);
  });

  test('a silent pipe is waited for, with a word on how not to', async () => {
    const child = spawn(process.execPath, [
      CLI,
      '--prometheus',
      store.url,
      '--prometheus-match=job=underscores',
      ...around(ramp),
    ]);
    expect(String(await once(child.stderr, 'data'))).toContain('For the metrics alone, add </dev/null.');
    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([1, null]);
  });

  test('a URL without its path prefix is refused with the cure', async () => {
    const { status, stderr } = await sgltriage([RAMP, '--prometheus', store.url.replace('/prom', '')]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('with any path prefix')]);
  });
});
