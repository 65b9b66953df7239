import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { at, serving, text } from '../../support/lines.js';
import { describeWith } from '../../support/programs.js';
import { eventually, startProgram, startSgltriage } from '../../support/running.js';

const shipped = (name: string) => path.join(ROOT, 'deploy', name);
const read = (name: string) => readFileSync(shipped(name), 'utf8');
const ALERTS: { alert: string; expr: string }[] = parse(read('alerts.yml')).groups[0].rules;
const PANELS: { targets?: { expr: string }[] }[] = JSON.parse(read('grafana-dashboard.json')).panels;

/** A watch in the middle of the meltdown, with an incident and a warning open. */
async function startExporter() {
  const watch = startSgltriage(['watch', '--metrics-port', '0', '--silence', '1s']);
  watch.child.stdin.write(text(fixtureText('queue-meltdown').split('\n').slice(0, 760)));
  const url = await eventually(() => new URL(/http:\S+metrics/.exec(watch.output.stderr)![0]));
  const scrape = async () => (await fetch(url)).text();
  await eventually(async () => expect(await scrape()).toMatch(/^sgltriage_lines_total 75\d$/m));
  // Once no line has come for a second, the last of them has been evaluated.
  await eventually(async () =>
    expect(await scrape()).toMatch(/^sgltriage_last_line_age_seconds [1-9][^]*cause="worker-silent"\} 1$/m),
  );
  return { ...watch, url, scrape };
}

const addressIn = (output: { stderr: string }) =>
  eventually(() => /msg="Listening on".* address=(\S+)/.exec(output.stderr)![1]);

function startPrometheus(target: URL, more = {}) {
  const folder = scratch({
    'prometheus.yml': stringify({
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [shipped('alerts.yml')],
      scrape_configs: [{ job_name: 'sgltriage', static_configs: [{ targets: [target.host] }] }],
      ...more,
    }),
  });
  const { output } = startProgram('prometheus', [
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    '--web.listen-address=127.0.0.1:0',
  ]);
  return addressIn(output);
}

test('the metrics are served on loopback, until the input ends', async () => {
  const { url, scrape, child, status } = await startExporter();
  const prefill = 'worker="sglang-dsv4-prefill",role="prefill"';
  expect(url.hostname).toBe('127.0.0.1');
  expect((await scrape()).split('\n')).toEqual(
    expect.arrayContaining([
      `sgltriage_worker_health{${prefill},health="saturated"} 1`,
      `sgltriage_worker_health{${prefill},health="serving"} 0`,
      expect.stringMatching(new RegExp(`^sgltriage_backlog_seconds\\{${prefill}\\} 1\\d\\d\\b`)),
      `sgltriage_failed_requests_total{${prefill}} 3`,
      'sgltriage_incident_active{cause="unbounded-queue"} 1',
      'sgltriage_incident_active{cause="gpu-oom"} 0',
    ]),
  );
  const ofDecode = async (name: string) =>
    Number(new RegExp(`^sgltriage_${name}\\{worker="sglang-dsv4-decode".* (\\S+)$`, 'm').exec(await scrape())![1]);
  const secondsPerToken =
    (await ofDecode('decode_request_seconds_total')) / (await ofDecode('decode_timed_tokens_total'));
  // Its lines print 40 tokens a second for each request.
  expect(secondsPerToken).toBeCloseTo(1 / 40, 2);
  expect((await fetch(new URL('/', url))).status).toBe(404);
  expect((await fetch(url, { method: 'POST' })).status).toBe(405);

  const second = await sgltriage(['watch', '--metrics-port', url.port]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining(`${url.port}: the port is in use`) });
  child.stdin.end();
  expect(await status).toBe(1);
});

test('released metrics keep their types and labels, every metric is documented, and every alert is tested', async () => {
  const metrics = await (await startExporter()).scrape();
  const shapes = [...metrics.matchAll(/^# TYPE (\S+) (\S+)\n(.*)/gm)].map(([, name, type, sample]) => [
    name,
    [type, ...(sample.match(/(?<=[{,])\w+(?==")/g) ?? []).sort()].join(' '),
  ]);
  const released = JSON.parse(readFileSync(path.join(ROOT, 'test/released/v1/metrics.json'), 'utf8'));
  expect(Object.fromEntries(shapes)).toMatchObject(released);

  const names = shapes.map(([name]) => name);
  const manual = readFileSync(path.join(ROOT, 'docs/monitoring.md'), 'utf8');
  expect(names.length).toBeGreaterThan(10);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  expect(ALERTS.filter(({ alert }) => !read('alerts.test.yml').includes(`alertname: ${alert}\n`))).toEqual([]);
});

describeWith(['systemd-analyze'], 'the systemd unit', () => {
  test('is valid', () => {
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', shipped('sgltriage-watch.service')], {
      encoding: 'utf8',
    });
    expect(stderr).not.toContain('sgltriage-watch');
    expect(status).toBe(0);
  });
});

describeWith(['prometheus', 'promtool'], 'with the real Prometheus', () => {
  const promtool = (args: string[], input = '') => spawnSync('promtool', args, { input, encoding: 'utf8' });

  test('the alert rules pass their tests', () => {
    expect(promtool(['test', 'rules', shipped('alerts.test.yml')])).toMatchObject({ status: 0, stderr: '' });
  });

  test('the metrics pass its checks', async () => {
    const metrics = await (await startExporter()).scrape();
    expect(promtool(['check', 'metrics'], metrics)).toMatchObject({ status: 0, stderr: '' });
  });

  test('it scrapes watch, answers every dashboard query and fires the alerts', async () => {
    const { url } = await startExporter();
    const address = await startPrometheus(url);
    const query = async (expression: string) => {
      const filled = expression.replaceAll('$__rate_interval', '5m').replace(/\$(?:instance|sglang)\b/g, '.*');
      const answer = await (await fetch(`http://${address}/api/v1/query?query=${encodeURIComponent(filled)}`)).json();
      expect(answer, expression).toMatchObject({ status: 'success' });
      return answer.data.result as { metric: Record<string, string>; value: [number, string] }[];
    };

    await eventually(async () => {
      const firing = (await query('ALERTS{alertstate="firing"}')).map(({ metric }) => metric.alertname);
      expect(firing).toEqual(expect.arrayContaining(['SglangIncident', 'SglangBacklog']));
    });
    const expressions = PANELS.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
    expect(expressions.join()).toContain('sglang:hicache_host_used_tokens');
    const usedByAlerts = ALERTS.flatMap(({ expr }) => expr.match(/sgltriage_\w+/g) ?? []);
    for (const expression of [...expressions, ...usedByAlerts]) {
      await eventually(async () =>
        expect((await query(expression)).length > 0, expression).toBe(expression.includes('sgltriage_')),
      );
    }
    // The health panels map 1 to serving and 3 to saturated.
    const health = Object.fromEntries(
      (await query(expressions[0])).map(({ metric, value }) => [metric.worker, value[1]]),
    );
    expect(health).toMatchObject({ 'sglang-dsv4-prefill': '3', 'sglang-dsv4-decode': '1' });
  });
});

describeWith(['prometheus', 'prometheus-alertmanager'], 'with the real Alertmanager', () => {
  test('the chat is told the worker, the cause and what to do, as plain text', async () => {
    const messages: { title: string; text: string }[] = [];
    const chat = createServer(async (request, response) => {
      messages.push(...((await json(request)) as { attachments: typeof messages }).attachments);
      response.end('ok');
    });
    await once(chat.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => chat.close().closeAllConnections());

    const advice = 'Tell <!channel>, and see https://wiki.example.org/view?id=4&part=2';
    const files = scratch({
      url: `http://127.0.0.1:${(chat.address() as AddressInfo).port}/hook\n`,
      rules: stringify({ rules: [{ id: 'disk-gone', title: 'Disk gone', pattern: 'no disk', harm: 'crash', advice }] }),
      'prefill-"a".log': text([serving(0), at(30, 'no disk', 'TP0')]),
    });
    const config = parse(read('alertmanager.yml'));
    config.route.group_wait = '0s';
    config.receivers[0].slack_configs[0].api_url_file = `${files}/url`;
    const folder = scratch({ 'alertmanager.yml': stringify(config) });
    const alertmanager = startProgram('prometheus-alertmanager', [
      `--config.file=${folder}/alertmanager.yml`,
      `--storage.path=${folder}/data`,
      '--web.listen-address=127.0.0.1:0',
      '--cluster.listen-address=',
    ]);
    const watch = startSgltriage([
      'watch',
      `${files}/prefill-"a".log`,
      '--rules',
      `${files}/rules`,
      '--metrics-port',
      '0',
    ]);
    const url = await eventually(() => new URL(/http:\S+metrics/.exec(watch.output.stderr)![0]));
    const targets = [await addressIn(alertmanager.output)];
    await startPrometheus(url, { alerting: { alertmanagers: [{ static_configs: [{ targets }] }] } });

    await eventually(() => expect(messages).not.toEqual([]));
    expect(messages[0].title).toBe('FIRING: SglangIncident');
    expect(messages[0].text.trim().split('\n')).toEqual([
      `SGLang incident on prefill-"a" (${url.host}): disk-gone`,
      'Disk gone.',
      'Do: Tell &lt;!channel&gt;, and see https://wiki.example.org/view?id=4&amp;part=2',
      expect.stringMatching(/^Restart\? \w/),
      "For the evidence, run there: sgltriage -u 'sglang-*' --since -1h",
    ]);
  });
});
