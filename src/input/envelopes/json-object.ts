import { LIMITS } from '../limits.js';
import { stampOfValue } from '../time/stamps.js';
import { JournalFields, type Fields } from './journal-fields.js';
import { namedOrigin, type EnvelopeContext, type LogRecord } from './record.js';
import { routerLine } from './router-json.js';
import { StoreLabels } from './store-labels.js';

const MESSAGE_KEYS = ['log', 'message', 'line', 'msg', 'textPayload', 'body', '_msg', 'Body', 'fields.message'];
const TIME_KEYS = ['@timestamp', 'timestamp', 'time', 'ts', '_time', 'date', 'asctime'];
const LABEL_GROUPS = ['labels', 'stream', 'resource', 'attributes', 'attrs'];
/** Docker cuts longer lines into pieces of this size, and only the last piece ends in a newline. */
const DOCKER_PIECE = 16 * 1024;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Stores write `host.name` both as one key and as nested objects. */
function lookUp(fields: unknown, path: string): unknown {
  if (!isFields(fields)) return undefined;
  const dot = path.indexOf('.');
  return fields[path] ?? (dot < 0 ? undefined : lookUp(fields[path.slice(0, dot)], path.slice(dot + 1)));
}

/** Finds the message in a JSON object from journalctl, Docker, the router, Loki, Elasticsearch or the like. */
export class JsonObjects {
  private readonly journal: JournalFields;
  private readonly labels = new StoreLabels();
  private pieces: LogRecord | null = null;

  constructor(private readonly context: EnvelopeContext) {
    this.journal = new JournalFields(context);
  }

  /** False when the object holds no message. */
  emit(fields: Fields, record: LogRecord): boolean {
    if ('MESSAGE' in fields) {
      this.journal.emit(fields, record.line);
      return true;
    }
    if (isFields(fields._source)) return this.emit(fields._source, record);
    const hits = lookUp(fields, 'hits.hits');
    if (Array.isArray(hits)) return hits.filter((hit) => isFields(hit) && this.emit(hit, record)).length > 0;

    const fromRouter = routerLine(fields);
    if (fromRouter) {
      this.context.emit({ ...record, text: fromRouter });
      return true;
    }
    const text = MESSAGE_KEYS.map((key) => lookUp(fields, key)).find((value) => typeof value === 'string');
    if (text === undefined) return false;

    const time = stampOfValue(TIME_KEYS.map((key) => fields[key]).find((value) => value !== undefined));
    const groups = [fields, lookUp(fields, 'resource.labels'), ...LABEL_GROUPS.map((key) => fields[key])].filter(
      isFields,
    );
    const label = (name: string): unknown => groups.map((group) => lookUp(group, name)).find(Boolean);
    const origin = this.labels.originOf(label, record.origin);
    this.join(
      {
        ...record,
        ...(Number.isNaN(time.stamp) ? {} : time),
        text,
        origin: label('transport') === 'kernel' ? namedOrigin(origin.host, 'kernel') : origin,
      },
      'stream' in fields && text === fields.log && !text.endsWith('\n') && Buffer.byteLength(text) >= DOCKER_PIECE,
    );
    return true;
  }

  private join(record: LogRecord, isPiece: boolean): void {
    const whole = this.pieces ?? record;
    if (whole !== record && whole.text.length < LIMITS.lineBytes) whole.text += record.text;
    this.pieces = isPiece ? whole : null;
    if (!isPiece) this.context.emit(whole);
  }
}
