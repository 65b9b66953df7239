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
  'a quoted paste': each((record) => `> ${shortLine(record)}`),
  'a boxed paste': each(({ message }) => `│ ${message.padEnd(200)} │`),
  'an unknown prefix': each(({ message }) =>
    `<7f3a> ~~ ${message}`.replace(/^<7f3a> ~~ (?=\S+\.service|Start|Stop|Out of)/, ''),
  ),
  'a newest-first journal': (records) => records.map((record) => shortLine(record)).reverse(),
};
