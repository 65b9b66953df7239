// The simulated journals as records, so that tests can write them again in any envelope's form.
import type { Analysis } from '../../src/index.js';
import { fixtureText } from './cli.js';

export interface JournalRecord {
  time: number;
  ident: string;
  pid: number;
  /** prefill, decode, router, systemd or kernel */
  service: string;
  message: string;
}

export const JOURNALS = [
  ...[
    'aborts-without-backlog',
    'burst-that-drains',
    'decode-pool-full',
    'hicache-crash-loop',
    'host-oom-kill',
    'meltdown-then-bad-fix',
  ],
  ...[
    'planned-restart',
    'prefill-slows-down',
    'queue-meltdown',
    'real-oom-under-backlog',
    'scheduler-hang',
    'transport-failure',
  ],
];

export function recordsOf(name: string): JournalRecord[] {
  return [...fixtureText(name).matchAll(/^Jun 18 (\S+) gpu01 ([^[:]+)(?:\[(\d+)\])?: (.*)$/gm)].map(
    ([, clock, ident, pid, message], index) => ({
      // Journal entries need distinct, rising times.
      time: Date.parse(`2026-06-18T${clock}Z`) + index / 10,
      ident,
      pid: Number(pid ?? 0),
      service: /prefill|decode|router/.exec(ident)?.[0] ?? ident,
      message: message.endsWith('blob data]')
        ? '\rLoading shards:  50% Completed | 1/2 [00:01<00:01,  1.00s/it]'
        : message,
    }),
  );
}

export const isoOf = ({ time }: JournalRecord) => new Date(time).toISOString();

export const messagesOf = (records: JournalRecord[], name: string) =>
  records.filter(({ service }) => service === name).map(({ message }) => message);

/** The same records from a host whose clock shows `shown(time)`, in the envelope and in the message. */
export const restamped = (records: JournalRecord[], shown: (time: number) => number) =>
  records.map((record) => ({
    ...record,
    time: shown(record.time),
    message: record.message.replace(/(?<=^\[?)2026-06-18 \S{8}/, (stamp) =>
      new Date(shown(Date.parse(`${stamp}Z`))).toISOString().slice(0, 19).replace('T', ' '),
    ),
  }));

const journalDate = ({ time }: JournalRecord) => new Date(time).toUTCString().replace(/^.{5}(\d\d) (\w+).*/, '$2 $1');

export const shortLine = (record: JournalRecord, host = 'gpu01') =>
  `${journalDate(record)} ${isoOf(record).slice(11, 19)} ${host} ${record.ident}${record.pid ? `[${record.pid}]` : ''}: ${record.message}`;

export function journalFields({ time, ident, pid, service, message }: JournalRecord): Record<string, string> {
  const micros = Math.round(time * 1000);
  return {
    __REALTIME_TIMESTAMP: String(micros),
    __MONOTONIC_TIMESTAMP: String(micros - Date.UTC(2026, 5, 18) * 1000),
    _BOOT_ID: '0123456789abcdef0123456789abcdef',
    _HOSTNAME: 'gpu01',
    SYSLOG_IDENTIFIER: ident,
    ...(service === 'kernel' ? { _TRANSPORT: 'kernel' } : { _TRANSPORT: 'stdout', _PID: String(pid) }),
    ...(service === 'systemd' ? { _SYSTEMD_UNIT: 'init.scope', UNIT: /\S+\.service/.exec(message)?.[0] ?? '' } : {}),
    ...(pid > 1 ? { _SYSTEMD_UNIT: `sglang-dsv4-${service}.service` } : {}),
    // The router colours its output even when it is not on a terminal.
    MESSAGE:
      service === 'router'
        ? message.replace(/^(\S+ \S+) ( INFO|ERROR)/, '\x1b[2m$1\x1b[0m \x1b[32m$2\x1b[0m')
        : message,
  };
}

export function exportFormat(entries: Record<string, string>[]) {
  const field = ([key, value]: [string, string]) => {
    if (!/[\x00-\x1f]/.test(value)) return Buffer.from(`${key}=${value}\n`);
    const length = Buffer.alloc(8);
    length.writeBigUInt64LE(BigInt(Buffer.byteLength(value)));
    return Buffer.concat([Buffer.from(`${key}\n`), length, Buffer.from(`${value}\n`)]);
  };
  return Buffer.concat(entries.flatMap((fields) => [...Object.entries(fields).map(field), Buffer.from('\n')]));
}

/** What must not depend on the form of a log. Names, line numbers and line counts may. */
export const essence = ({ verdict, incidents, warnings, totals }: Analysis) => ({
  verdict,
  incidents: incidents.map(({ rootCause, state, start, impact }) => ({
    id: rootCause.id,
    state,
    minute: start?.slice(0, 16),
    failed: impact.failedRequests,
  })),
  warnings: warnings.map(({ id }) => id),
  // In an overload "at least" rests on a replay, which coarser stamps move by a request. The count itself must agree.
  totals: { ...totals, lines: 0, ...(incidents.some(({ plan }) => plan) && { failedAtLeast: undefined }) },
});
