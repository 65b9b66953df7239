import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { text } from '../../support/lines.js';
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
    expect(await scrape()).toMatch(/cause="worker-silent"\} 1$[^]*^sgltriage_last_line_age_seconds [1-9]/m),
  );
  return { ...watch, url, scrape };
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
  expect((await fetch(new URL('/', url))).status).toBe(404);
  expect((await fetch(url, { method: 'POST' })).status).toBe(405);

  const second = await sgltriage(['watch', '--metrics-port', url.port]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining(`${url.port}: the port is in use`) });
  child.stdin.end();
  expect(await status).toBe(1);
});

test('every metric is documented, and every alert is tested', async () => {
  const names = [...(await (await startExporter()).scrape()).matchAll(/^# TYPE (\S+)/gm)].map(([, name]) => name);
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
    const folder = scratch({
      'prometheus.yml': stringify({
        global: { scrape_interval: '1s', evaluation_interval: '1s' },
        rule_files: [shipped('alerts.yml')],
        scrape_configs: [{ job_name: 'sgltriage', static_configs: [{ targets: [url.host] }] }],
      }),
    });
    const { output } = startProgram('prometheus', [
      `--config.file=${folder}/prometheus.yml`,
      `--storage.tsdb.path=${folder}/data`,
      '--web.listen-address=127.0.0.1:0',
    ]);
    const address = await eventually(() => /msg="Listening on".* address=(\S+)/.exec(output.stderr)![1]);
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
