import { HAS_TIME } from '../record/prefix.js';

// The columns of Grafana, Kibana, CloudWatch, Google Cloud, Datadog, Splunk and Azure, best first.
const MESSAGE_COLUMNS = [
  ...['textpayload', 'jsonpayload.message', 'log', 'message', 'line', 'content', 'msg', 'body'],
  ...['_raw', 'logmessage', 'logentry', '_source', 'document'],
];
const TIME_COLUMNS = ['tsns', 'timestamp', 'time', '_time', 'date', 'ts', 'datetime', 'timegenerated'];
const WRITER_COLUMN = /pod|container|host|logstream|service/;

const DELIMITERS = [',', ';', '\t', '|'];
/** A title, or Excel's `sep=,`, may come first. */
const LINES_SEARCHED = 10;
const COLUMN_NAME = /^[\w@ .:/()[\]-]{0,200}$/;

export interface Header {
  line: number;
  delimiter: string;
  /** In lower case, and without what a console adds to a field's name. */
  columns: string[];
  /** Positions, best first. */
  messages: number[];
  times: number[];
}

function plainName(cell: string): string {
  const name = cell.replaceAll('"', '').trim().toLowerCase();
  // CloudWatch's @log is the log group.
  if (name === '@log') return 'log_group';
  return name
    .replace(/^(?:@|resource\.labels\.|_source\.|attributes\.)|\.keyword$| [[(]\w{1,20}[)\]]$/g, '')
    .replaceAll(' ', '_');
}

function headerOf(text: string, line: number, delimiter: string): Header | null {
  const cells = text.split(delimiter);
  if (!cells.every((cell) => COLUMN_NAME.test(cell.replaceAll('"', '').trim()))) return null;
  const columns = cells.map(plainName);
  const positions = (names: readonly string[]): number[] =>
    names.map((name) => columns.indexOf(name)).filter((at) => at >= 0);
  // In the output of `sgltriage metrics`, which has a `worker`, `line` is a number.
  const messages = positions(MESSAGE_COLUMNS.filter((name) => name !== 'line' || !columns.includes('worker')));
  const times = positions(TIME_COLUMNS);
  const isAlone = line === 1 && columns.join() === 'message';
  const hasCompany = times.length > 0 || columns.some((name) => WRITER_COLUMN.test(name));
  return messages.length > 0 && (isAlone || hasCompany) ? { line, delimiter, columns, messages, times } : null;
}

/** The header of a table with a column of log lines. */
export function findHeader(start: string): Header | null {
  for (const [index, text] of start.split(/\r\n|[\r\n]/, LINES_SEARCHED).entries()) {
    if (HAS_TIME.test(text)) continue;
    for (const delimiter of DELIMITERS) {
      const header = headerOf(text, index + 1, delimiter);
      if (header) return header;
    }
  }
  return null;
}
