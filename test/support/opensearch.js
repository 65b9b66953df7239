// A real OpenSearch on loopback, for the store's tests and its benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** The conda-forge environment that .ci/run installs. */
const PREFIX = process.env.SGLTRIAGE_OPENSEARCH ?? '/var/tmp/sgltriage-opensearch';
const HOME = path.join(PREFIX, 'libexec/opensearch');
/** OpenSearch refuses to run as root. */
const USER = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
const BULK_DOCUMENTS = 10_000;

/** Whoever names a place for it wants the tests to run, and to fail without it. */
export const hasOpenSearch = 'SGLTRIAGE_OPENSEARCH' in process.env || existsSync(path.join(HOME, 'plugins'));

function configure(folder, javaOptions) {
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': 0,
    'transport.port': 0,
    'node.portsfile': true,
    'path.data': path.join(folder, 'data'),
    'path.logs': path.join(folder, 'logs'),
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  const files = {
    'opensearch.yml': JSON.stringify(settings),
    'jvm.options': [...javaOptions, `-Djava.io.tmpdir=${folder}`, '-javaagent:agent/opensearch-agent.jar'].join('\n'),
    'log4j2.properties':
      'appender.c.type=Console\nappender.c.name=c\nrootLogger.level=warn\nrootLogger.appenderRef.c.ref=c',
  };
  mkdirSync(path.join(folder, 'config'));
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, 'config', name), text);
  if (USER.uid) for (const each of [folder, path.join(folder, 'config')]) chownSync(each, USER.uid, USER.gid);
}

export function connect(url) {
  async function call(method, route, body) {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const response = await fetch(url + route, { method, body: text, headers: { 'content-type': 'application/json' } });
    const result = await response.json();
    if (!response.ok || result.errors) throw new Error(`${route}: ${JSON.stringify(result).slice(0, 1000)}`);
    return result;
  }

  /** A document's `_id` becomes its id. Without one the server makes it up, as it does for most shippers. */
  async function load(index, documents, mappings = {}, shards = 3) {
    const settings = { number_of_shards: shards, number_of_replicas: 0, refresh_interval: -1 };
    await call('PUT', `/${index}`, { settings, mappings });
    for (let at = 0; at < documents.length; at += BULK_DOCUMENTS) {
      const lines = documents.slice(at, at + BULK_DOCUMENTS).flatMap(({ _id, ...rest }) => [{ index: { _id } }, rest]);
      await call(
        'POST',
        `/${index}/_bulk?filter_path=errors`,
        lines.map((each) => `${JSON.stringify(each)}\n`).join(''),
      );
    }
    await call('POST', `/${index}/_refresh`);
    return `${url}/${index}`;
  }
  return { url, call, load };
}

/** The default options suit a short life: a small heap, and no time spent on the optimising compiler. */
export async function startOpenSearch(javaOptions = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1']) {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-opensearch-'));
  configure(folder, javaOptions);
  const env = {
    PATH: process.env.PATH,
    OPENSEARCH_JAVA_HOME: path.join(PREFIX, 'lib/jvm'),
    OPENSEARCH_PATH_CONF: path.join(folder, 'config'),
    OPENSEARCH_TMPDIR: folder,
  };
  const server = spawn(path.join(HOME, 'bin/opensearch'), { ...USER, env, cwd: folder });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (output += text));
  await once(server, 'spawn');
  const kill = () => server.kill('SIGKILL');
  const ended = once(server, 'exit');
  process.once('exit', kill);
  async function stop() {
    kill();
    await ended;
    rmSync(folder, { recursive: true, force: true });
  }

  const ports = path.join(folder, 'logs/http.ports');
  while (!existsSync(ports)) {
    if (server.exitCode !== null) throw new Error(`OpenSearch did not start:\n${output}`);
    await sleep(100);
  }
  const client = connect(`http://${readFileSync(ports, 'utf8').split('\n')[0]}`);
  await client.call('GET', '/_cluster/health?wait_for_status=green');
  return { ...client, stop };
}
