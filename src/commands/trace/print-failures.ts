import type { Analysis } from '../../model/analysis.js';
import { citation, dateTime, describeInput, shortTime, zoneName } from '../../print/phrases.js';
import { Screen, type TerminalOptions } from '../../text/screen.js';
import { formatNumber, plural } from '../../text/wording.js';
import type { FailedRequest, Failures } from './failures.js';

const SHOWN = 8;

export function renderFailures(failures: Failures, analysis: Analysis, options: TerminalOptions): string {
  const { at, requests, omitted, incidents, workers } = failures;
  const { clock } = analysis;
  const screen = new Screen(options);
  const { dim } = screen.colours;
  const total = requests.length + omitted;
  const count = total > 0 ? `${plural(total, 'failure')} logged` : 'No failed request is logged';
  screen.section('AROUND', [`${dateTime(at, clock)} ${zoneName(clock)}. ${count} within 2 minutes.`]);
  for (const { number, title, worker, id } of incidents)
    screen.section('DURING', [`Incident ${number}: ${title} on ${worker}`], { tag: id });
  screen.section(
    'SERVERS',
    workers.map(({ name, health, since, lastLine }) => {
      const ended = lastLine && lastLine < at ? `; its log ends at ${shortTime(lastLine, clock)}` : '';
      return `${name}: ${health}${since ? ` since ${shortTime(since, clock)}` : ''}${ended}`;
    }),
  );
  screen.gap();
  const distance = ({ time }: FailedRequest): number => Math.abs(Date.parse(time) - Date.parse(at));
  const nearest = new Set(requests.toSorted((a, b) => distance(a) - distance(b)).slice(0, SHOWN));
  for (const request of requests.filter((each) => nearest.has(each))) {
    const { time, status, worker, id, incident, reason } = request;
    const head = [`${status ?? 'failed'} on ${worker}`, incident && `incident ${incident.number}`, id];
    screen.section(dateTime(time, clock).slice(11), [head.filter(Boolean).join(', ')], {
      tag: citation({ ...request, text: '' }, analysis),
    });
    screen.section('', [reason]);
  }
  screen.gap();
  const notes = [
    total > SHOWN && `These are the nearest ${SHOWN}. --format json lists ${formatNumber(requests.length)}.`,
    total > 1 && 'One request can be listed for the router and again for a server.',
    total === 0 && 'A request that a proxy gave up on, or that died with its server, can leave no line.',
  ];
  screen.section(
    'NOTE',
    notes.filter((note) => note !== false),
    { paint: dim },
  );
  screen.section('READ', [describeInput(analysis)], { paint: dim });
  return screen.toString();
}
