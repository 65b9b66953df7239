// A real Prometheus, loaded with recorded scrapes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';

/** A recording has the text of /metrics after each line `# scrape EPOCH`. */
export function readScrapes(file) {
  return gunzipSync(readFileSync(file))
    .toString()
    .split(/^# scrape /m)
    .slice(1)
    .map((text) => ({ time: parseFloat(text), lines: text.split('\n').filter((line) => line.startsWith('sglang')) }));
}

export const shifted = (scrapes, seconds) => scrapes.map(({ time, lines }) => ({ time: time + seconds, lines }));

/** `change` gives a line's replacements. */
export const edited = (scrapes, change) =>
  scrapes.map(({ time, lines }, index) => ({ time, lines: lines.flatMap((line) => change(line, index)) }));

function openMetrics(targets) {
  const samples = targets.flatMap(({ labels, scrapes }) => {
    const added = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return scrapes.flatMap(({ time, lines }) =>
      lines.map((line) => {
        const [, name, own, value] = /^([^{ ]+)(?:\{(.*)\})? (\S+)$/.exec(line);
        return `${name}{${[...added, own].filter(Boolean)}} ${value} ${time.toFixed(3)}\n`;
      }),
    );
  });
  return `${samples.join('')}# EOF\n`;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Each target has its `labels` and `scrapes`. The API is under a path prefix, as behind many a proxy. */
export async function startPrometheus(targets) {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-prometheus-'));
  const [samples, data, config] = ['samples.txt', 'data', 'config.yml'].map((name) => path.join(folder, name));
  writeFileSync(samples, openMetrics(targets));
  writeFileSync(config, '{}\n');
  execFileSync('promtool', [
    'tsdb',
    'create-blocks-from',
    'openmetrics',
    '--quiet',
    '--max-block-duration=2000h',
    samples,
    data,
  ]);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}/prom`;
  const flags = [`--config.file=${config}`, `--storage.tsdb.path=${data}`, '--storage.tsdb.retention.time=100y'];
  const child = spawn('prometheus', [...flags, `--web.listen-address=${address}`, `--web.external-url=${url}`], {
    stdio: 'ignore',
  });
  const closed = once(child, 'close');
  while (!(await fetch(`${url}/-/ready`).catch(() => null))?.ok) {
    if (child.exitCode !== null) throw new Error('Prometheus did not start.');
    await sleep(100);
  }
  return {
    url,
    async stop() {
      child.kill();
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}
