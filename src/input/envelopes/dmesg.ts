import { monthIndex, timeOfDay, wallTime, zoned, type Stamp } from '../../time/stamps.js';
import { namedOrigin, type Envelope } from '../record/record.js';

const UPTIME = /^(?:<\d>|\w{3,6} *: ?\w{3,6} *: )?\[ {0,8}(\d{1,9}\.\d{6})\] /;
const HUMAN = /^\[\w{3} (\w{3}) {1,2}(\d\d?) (\d\d:\d\d:\d\d) (\d{4})\] /;
const ISO = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d,\d{6})([+-]\d\d:?\d\d) /;

function readStamp(text: string): { wrapping: string; time: Stamp } | null {
  const [uptimeWrapping, seconds] = UPTIME.exec(text) ?? [];
  if (uptimeWrapping)
    return { wrapping: uptimeWrapping, time: { stamp: Math.floor(Number(seconds) * 1000), basis: 'uptime' } };
  const [humanWrapping, month = '', day, clock = '', year] = HUMAN.exec(text) ?? [];
  if (humanWrapping) {
    const stamp = Date.UTC(Number(year), monthIndex(month), Number(day)) + timeOfDay(clock);
    return { wrapping: humanWrapping, time: { stamp, basis: 'local' } };
  }
  const [isoWrapping, date = '', time = '', zone] = ISO.exec(text) ?? [];
  return isoWrapping ? { wrapping: isoWrapping, time: zoned(wallTime(date, time), zone) } : null;
}

/** `dmesg`, with `-T`, `-x` or `--time-format iso`, and the uptime that syslog leaves in a kernel line. */
export function dmesg(): Envelope {
  const kernel = namedOrigin('', 'kernel');
  return {
    name: 'dmesg',
    firstCharacter: /[[<k\d]/,
    unwrap(record) {
      const found = readStamp(record.text);
      if (!found) return 'no';
      record.text = record.text.slice(found.wrapping.length);
      if (record.origin.name !== 'kernel') Object.assign(record, found.time, { origin: kernel });
      return 'peeled';
    },
  };
}
