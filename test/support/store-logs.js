// Simulated journals as the documents that shippers make of them.
const JOURNAL_LINE = /^(\w{3} \d\d \d\d:\d\d:\d\d) (\S+) ([^[:]+)(?:\[(\d+)\])?: (.*)$/gm;
const OWN_STAMP = /^(\[?)(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)/;

const iso = (time) => new Date(time).toISOString();

/** The lines of a journal in its short form, which has no year. */
export function recordsOf(journal) {
  return [...journal.matchAll(JOURNAL_LINE)].map(([, stamp, host, unit, pid, text]) => {
    return { time: Date.parse(`${stamp} 2026 UTC`), host, unit, pid, text };
  });
}

export function journalOf(records) {
  const lineOf = ({ time, host, unit, pid, text }) =>
    `${iso(time).slice(0, 19)}+00:00 ${host} ${unit}${pid ? `[${pid}]` : ''}: ${text}\n`;
  return records.map(lineOf).join('');
}

export function shifted(records, by) {
  const move = (_, bracket, stamp) =>
    bracket +
    iso(Date.parse(`${stamp}Z`) + by)
      .slice(0, 19)
      .replace('T', ' ');
  return records.map((record) => ({ ...record, time: record.time + by, text: record.text.replace(OWN_STAMP, move) }));
}

/** A longer log: the traffic between two times is repeated until it adds this many lines. Later lines keep their times. */
export function withCalm(records, from, to, lines) {
  const calm = records.filter(({ time }) => time >= from && time < to);
  const repeats = Math.ceil(lines / calm.length);
  const earlier = (some, times) => shifted(some, -times * (to - from));
  return [
    ...earlier(
      records.filter(({ time }) => time < from),
      repeats,
    ),
    ...Array.from({ length: repeats }, (_, index) => earlier(calm, repeats - index)).flat(),
    ...records.filter(({ time }) => time >= from),
  ];
}

export const SHIPPERS = {
  fluentBit: ({ time, host, unit, text }) => ({
    '@timestamp': iso(time),
    log: text,
    stream: 'stderr',
    kubernetes: { host, pod_name: unit, container_name: 'main', namespace_name: 'llm' },
  }),
  fluentBitJournal: ({ time, host, unit, pid, text }) => ({
    '@timestamp': iso(time),
    MESSAGE: text,
    _HOSTNAME: host,
    SYSLOG_IDENTIFIER: unit,
    _PID: pid,
  }),
  filebeat: ({ time, host, unit, pid, text }, index) => ({
    '@timestamp': iso(time),
    message: text,
    host: { name: host },
    syslog: { identifier: unit },
    process: { pid: pid && Number(pid) },
    log: { offset: index },
  }),
  openTelemetry: ({ time, host, unit, text }) => ({
    '@timestamp': iso(time),
    body: text,
    resource: { 'host.name': host, 'k8s.pod.name': unit, 'service.name': 'llm' },
  }),
  dataPrepper: ({ time, host, unit, text }) => ({
    time: iso(time),
    body: text,
    'resource.attributes.host@name': host,
    'resource.attributes.k8s@pod@name': unit,
  }),
};
