import { isoOf, journalFields, shortLine, type JournalRecord } from './records.js';

type Form = (records: JournalRecord[]) => string[];

const each =
  (line: (record: JournalRecord) => string | string[]): Form =>
  (records) =>
    records.flatMap(line);
/** Containers have no systemd and cannot see the kernel. */
const inContainers =
  (line: (record: JournalRecord) => string | string[]): Form =>
  (records) =>
    records.filter(({ pid }) => pid > 1).flatMap(line);
const pieces = (message: string) => message.match(/[^]{1,2000}/g) ?? [''];
const task = ({ service }: JournalRecord) => ['prefill', 'decode', 'router'].indexOf(service);

function routerJson(record: JournalRecord) {
  const [, timestamp, level, span, target, message] =
    /^(\S+ \S+) +(\w+) http_request\{(.*?)\}: (\S+): \S+ (.*)/.exec(record.message) ?? [];
  if (!span) return record.message;
  const fields = Object.fromEntries(span.split(' ').map((pair) => pair.replaceAll('"', '').split('=')));
  return JSON.stringify({ timestamp, level, message, target, span: { ...fields, name: 'http_request' } });
}

function dynamo(record: JournalRecord) {
  const message = /^\[[^\]]+\] (.*)/.exec(record.message)?.[1];
  return `${record.service}-1 | ${message ? `\x1b[2m${isoOf(record)}\x1b[0m \x1b[32m INFO\x1b[0m scheduler.log: ${message}` : record.message}`;
}

const pod = (record: JournalRecord) => `llm-${task(record)}`;
const deployed = (record: JournalRecord) => `${record.service}-7d9c5b6f4-x2x4${task(record) + 5}`;
/** A collector's stamps are finer than a millisecond, and never equal. */
const nanoseconds = ({ time }: JournalRecord) => String(BigInt(Math.round(time * 1000)) * 1000n);
const preciseIso = (record: JournalRecord) => isoOf(record).replace('Z', `${nanoseconds(record).slice(13)}Z`);
const newestFirst =
  (form: Form): Form =>
  (records) =>
    form(records.toReversed());

export const ENVELOPES: Record<string, Form> = {
  'bare messages': each(({ message }) => message),
  'a journal where every ident is python3': each((record) =>
    shortLine(record.pid > 1 ? { ...record, ident: 'python3' } : record),
  ),
  'a journal with python3, nameless units and no pid for the ranks': each((record) =>
    shortLine({
      ...record,
      ...(record.pid > 1 ? { ident: 'python3', pid: record.pid - (record.pid % 200) } : {}),
      message: record.message.replace(/sglang-dsv4-prefill/g, 'alpha').replace(/sglang-dsv4-decode/g, 'beta'),
    }),
  ),
  'journal JSON': each((record) => JSON.stringify(journalFields(record))),
  'Docker json-file': inContainers((record) =>
    JSON.stringify({ log: `${record.message}\n`, stream: 'stderr', time: isoOf(record) }),
  ),
  compose: inContainers(({ service, message }) => `\x1b[36m${`${service}-1`.padEnd(10)} | \x1b[0m${message}`),
  CRI: inContainers((record) =>
    pieces(record.message).map(
      (piece, index, all) => `${isoOf(record)} stderr ${index < all.length - 1 ? 'P' : 'F'} ${piece}`,
    ),
  ),
  'kubectl --timestamps': inContainers((record) => `${isoOf(record)} ${record.message}`),
  'kubectl --prefix --timestamps': inContainers(
    (record) => `[pod/llm-${task(record)}/main] ${isoOf(record)} ${record.message}`,
  ),
  Ray: inContainers((record) => `\x1b[36m(Engine pid=${900 + task(record)}, ip=10.0.0.3)\x1b[0m ${record.message}`),
  SkyPilot: inContainers(
    (record) =>
      `\x1b[36m(worker${task(record)}, rank=${task(record)}, pid=77, ip=10.0.0.${task(record)})\x1b[0m ${record.message}`,
  ),
  Slurm: inContainers((record) => ` ${task(record)}: ${record.message}`),
  Dynamo: inContainers(dynamo),
  "the router's JSON log": each(routerJson),
  logcli: (records) =>
    inContainers((record) => `${isoOf(record)} {namespace="llm", pod="llm-${task(record)}"}  ${record.message}`)(
      records,
    ).reverse(),
  'logcli jsonl': inContainers((record) =>
    JSON.stringify({ labels: { pod: `llm-${task(record)}` }, line: record.message, timestamp: isoOf(record) }),
  ),
  Elasticsearch: inContainers((record) =>
    JSON.stringify({
      _source: { '@timestamp': isoOf(record), message: record.message, host: { name: `node${task(record)}` } },
    }),
  ),
  stern: inContainers((record) => `${deployed(record)} main ${record.message}`),
  'stern with colours, namespaces and timestamps': inContainers(
    (record) =>
      `\x1b[96mprod\x1b[0m \x1b[96m${pod(record)}\x1b[0m \x1b[36mmain\x1b[0m ${preciseIso(record)} ${record.message}`,
  ),
  "a cloud console's copy": newestFirst(
    inContainers(
      (record) =>
        `ERROR ${preciseIso(record)} [resource.labels.containerName: ${record.service}] ${record.message.trimStart()}`,
    ),
  ),
  'Docker in the journal': inContainers((record) =>
    pieces(record.message).map((MESSAGE, index, all) =>
      JSON.stringify({
        ...journalFields(record),
        MESSAGE,
        CONTAINER_NAME: record.service,
        CONTAINER_PARTIAL_MESSAGE: index < all.length - 1 ? 'true' : undefined,
      }),
    ),
  ),
  'a paste with non-breaking spaces': each((record) => shortLine(record).replaceAll(' ', '\u00a0')),
  'a quoted paste': each((record) => `> ${shortLine(record)}`),
  'a boxed paste': each(({ message }) => `│ ${message.padEnd(200)} │`),
  'an unknown prefix': each(({ message }) =>
    `<7f3a> ~~ ${message}`.replace(/^<7f3a> ~~ (?=\S+\.service|Start|Stop|Out of)/, ''),
  ),
  'a newest-first journal': (records) => records.map((record) => shortLine(record)).reverse(),
};

/** Further spellings of the envelopes above. They are tried on a few logs, not on all. */
export const VARIANTS: Record<string, Form> = {
  'stern with its notices': (records) => [
    ...['prefill', 'decode', 'router'].map((service) => `+ ${service} › main`),
    ...inContainers(({ service, message }) => `${service} main ${message}`)(records),
    '- prefill › main',
  ],
  'stern with namespaces': inContainers((record) => `llm-2 ${pod(record)} main ${record.message}`),
  'stern --timestamps=short': inContainers(
    (record) => `${pod(record)} main ${isoOf(record).slice(5, 19).replace('T', ' ')} ${record.message}`,
  ),
  'stern -o json': inContainers((record) =>
    JSON.stringify({
      message: record.message,
      nodeName: 'n',
      namespace: 'llm',
      podName: pod(record),
      containerName: 'main',
    }),
  ),
  "Grafana's text download": newestFirst(
    inContainers((record) => `${Math.floor(record.time)}\t${isoOf(record)}\t${record.message}`),
  ),
  "a copy of Grafana's rows": newestFirst(
    inContainers((record) => `${isoOf(record).replace('T', ' ').slice(0, -1)}\t${record.message}`),
  ),
  'a cloud console with the time on a line of its own': newestFirst(
    inContainers((record) => [isoOf(record).replace('T', ' ').replace('Z', ' UTC'), record.message]),
  ),
};

const quoted = (cell: string) => (/[",;\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const table =
  (header: string, row: (record: JournalRecord) => string[], delimiter = ','): Form =>
  (records) => [header, ...inContainers((record) => row(record).map(quoted).join(delimiter))(records)];
const kibanaTime = (record: JournalRecord) =>
  `Jun 18, 2026 @ ${isoOf({ ...record, time: record.time + 7_200_000 }).slice(11, 23)}`;
const shipped = (record: JournalRecord) => ({
  '@timestamp': isoOf(record),
  log: record.message,
  kubernetes: { pod_name: pod(record), container_name: 'main' },
});
const inPods = (records: JournalRecord[]) => records.filter(({ pid }) => pid > 1);
const search = (hits: object[]) => ({ took: 3, timed_out: false, hits: { total: { value: hits.length }, hits } });
const searchOf = (records: JournalRecord[]) =>
  search(inPods(records).map((record) => ({ _index: 'logs', _id: 'x', _source: shipped(record) })));

/** Loki splits a pod's lines into a stream for each set of labels, and gives each newest first. */
function loki(records: JournalRecord[], levels = /Error/) {
  const labelsOf = (record: JournalRecord) =>
    JSON.stringify({ pod: pod(record), level: levels.test(record.message) ? 'error' : 'info' });
  const result = [...new Set(inPods(records).map(labelsOf))].map((labels) => ({
    stream: JSON.parse(labels),
    values: inPods(records)
      .filter((record) => labelsOf(record) === labels)
      .map((record) => [nanoseconds(record), record.message])
      .reverse(),
  }));
  return { status: 'success', data: { resultType: 'streams', result, stats: {} } };
}

/** Forms that are a whole file, and so cannot be mixed with others line by line. */
export const EXPORTS: Record<string, Form> = {
  "Grafana's CSV": newestFirst(
    table('"labels","Time","Line","tsNs","id"', (record) => [
      JSON.stringify({ pod: pod(record) }),
      isoOf(record).slice(0, 19).replace('T', ' '),
      record.message,
      nanoseconds(record),
      'x',
    ]),
  ),
  "Grafana's CSV for Excel": (records) => [
    '\ufeffsep=;\r',
    ...table(
      'Time;Line;pod',
      (record) => [String(Math.floor(record.time)), record.message, pod(record)],
      ';',
    )(records).map((line) => `${line}\r`),
  ],
  "Kibana's CSV": newestFirst(
    table('"@timestamp",log,message,"kubernetes.pod.name"', (record) => [
      kibanaTime(record),
      '-',
      record.message,
      pod(record),
    ]),
  ),
  "Kibana's CSV of whole documents": newestFirst(
    table('"@timestamp","_source"', (record) => [kibanaTime(record), JSON.stringify(shipped(record))]),
  ),
  'CloudWatch Logs Insights': newestFirst(
    table('@timestamp,@message,@log', (record) => [
      isoOf(record).replace('T', ' ').slice(0, -1),
      JSON.stringify(shipped(record)),
      '1:/llm',
    ]),
  ),
  "CloudWatch's log events": table('timestamp,message,logStreamName', (record) => [
    String(Math.floor(record.time)),
    `${record.message}\n`,
    pod(record),
  ]),
  "Google Cloud's CSV": newestFirst(
    table(
      'insertId,jsonPayload.message,receiveTimestamp,resource.labels.pod_name,severity,textPayload,timestamp',
      (record) => ['x', '', '2026-06-19T00:00:00Z', pod(record), 'ERROR', record.message, preciseIso(record)],
    ),
  ),
  "Datadog's CSV": newestFirst(
    table('Date,Host,Service,Content', (record) => [isoOf(record), '"gpu01"', `"${record.service}"`, record.message]),
  ),
  'a CSV whose times a spreadsheet has rounded': newestFirst(
    table('timestamp,message,pod', (record) => ['1.78181E+12', record.message, pod(record)]),
  ),
  "Loki's response": (records) => [JSON.stringify(loki(records))],
  "Loki's response through jq": (records) => [JSON.stringify(loki(records, /failed for request/), null, 2)],
  'a search response': (records) => [JSON.stringify(searchOf(records))],
  'a search response, pretty and newest first': (records) => [JSON.stringify(searchOf(records.toReversed()), null, 2)],
  'the pages of a search': (records) =>
    [records.slice(300), records.slice(0, 300)].map((page) => JSON.stringify(searchOf(page))),
  "Kibana's response": (records) => [
    JSON.stringify({
      rawResponse: search(
        inPods(records).map((record) => ({
          _id: 'x',
          fields: { '@timestamp': [isoOf(record)], message: [record.message], 'host.name': [pod(record)] },
        })),
      ),
    }),
  ],
  'aws logs filter-log-events': (records) => [
    JSON.stringify(
      {
        events: inPods(records).map((record) => ({
          logStreamName: pod(record),
          timestamp: Math.floor(record.time),
          message: record.message,
        })),
      },
      null,
      4,
    ),
  ],
  'a list on one line': (records) => [JSON.stringify(inPods(records).map(shipped))],
};
