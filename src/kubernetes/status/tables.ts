// The rows of `kubectl get pods`, `get events` and `events`. They are known by their own shape, so `| grep` does no harm.
import { statusOfEvent } from './events.js';
import { meaningOf } from './pods.js';
import { statusLine, type Cited, type StatusLine } from './statement.js';

const SPAN = String.raw`(?:(?:\d{1,4}[smhdy]){1,2}|<unknown>|<invalid>)`;
export const AGE = String.raw`${SPAN}(?: \(x\d{1,9} over ${SPAN}\))?`;
const NAME = String.raw`[a-z\d][a-z\d.-]{0,252}`;
const GAP = String.raw`[ \t]{1,300}`;
const HEADER = new RegExp(`^(?:NAMESPACE${GAP})?(?:NAME${GAP}READY${GAP}STATUS|LAST SEEN${GAP}TYPE${GAP}REASON)`);
const POD_ROW = new RegExp(
  String.raw`^(?:${NAME}${GAP})?(?:pod/)?(${NAME})${GAP}(\d{1,3})/(\d{1,3})${GAP}([A-Z]\S{1,60})${GAP}(\d{1,9})(?: \((${SPAN}) ago\))?${GAP}(${SPAN})(?!\S)`,
);
const EVENT_ROW = new RegExp(
  String.raw`^(?:${NAME}${GAP})?(${AGE})${GAP}(?:Normal|Warning)${GAP}(\w{1,80})${GAP}(\w{1,60})/(\S{1,253})(?:${GAP}(.*))?$`,
);
/** `-o wide` puts the container and the source before the message, and more columns behind it. */
const WIDE_LEAD =
  /^(spec\.\S{1,100})? {0,300}(?:(?:kubelet|[\w-]{1,60}-(?:scheduler|controller))(?:, \S{1,253})? {2,300})?/;
const MILLISECONDS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, y: 31_536e6 };
/** A watch prints a row for each change, and their ages say nothing of their order. */
const NEXT_ROW = 1000;
const MAX_PODS = 20_000;

export function ageOf(text: string): number {
  const units = [...(text.split(' ')[0] ?? '').matchAll(/(\d{1,4})([smhdy])/g)];
  return units.reduce((sum, [, count, unit = '']) => sum + Number(count) * (MILLISECONDS[unit] ?? 0), 0);
}

export class Tables {
  private ages: Map<string, number> | null = null;

  /** Null for a line that is no part of a table. */
  read(cited: Cited): StatusLine[] | null {
    return this.podRow(cited) ?? eventRow(cited) ?? (HEADER.test(cited.text) ? [] : null);
  }

  private podRow(cited: Cited): StatusLine[] | null {
    const [, pod, up, all, status = '', restarts, restarted, created = ''] = POD_ROW.exec(cited.text) ?? [];
    if (!pod) return null;
    const ages = (this.ages ??= new Map<string, number>());
    const age = (ages.get(pod) ?? ageOf(restarted ?? created) + NEXT_ROW) - NEXT_ROW;
    if (ages.size < MAX_PODS) ages.set(pod, age);
    const row = { pod, age, current: true };
    const count = statusLine(cited, { ...row, what: 'restarted', restarts: Number(restarts) });
    const ready = up === all ? true : up === '0' ? false : null;
    if (status === 'Running') return [count, statusLine(cited, { ...row, what: 'running', ready })];
    const exited = /^(?:Error|Completed|ExitCode:|Signal:)/.test(status) ? 'exited' : undefined;
    const what = status === 'ContainerStatusUnknown' ? 'disrupted' : (meaningOf(status) ?? exited);
    const exitCode = status === 'Completed' ? 0 : Number(/^ExitCode:(\d+)/.exec(status)?.[1]);
    const detail = what === 'cannot-start' || what === 'disrupted' ? status : '';
    return what ? [count, statusLine(cited, { ...row, what, exitCode, detail })] : [count];
  }
}

function eventRow(cited: Cited): StatusLine[] | null {
  const [, age, reason = '', kind = '', pod = '', rest = ''] = EVENT_ROW.exec(cited.text) ?? [];
  if (!age) return null;
  // A node's event may quote the kernel's OOM kill, which is read as the kernel's line.
  if (kind.toLowerCase() !== 'pod') return rest.includes('ut of memory: Kill') ? null : [];
  const [lead = '', part = ''] = WIDE_LEAD.exec(rest) ?? [];
  const [message = ''] = rest.slice(lead.length).split('   ');
  return statusOfEvent(cited, { pod, reason, message, part, time: null, age: ageOf(age) });
}
