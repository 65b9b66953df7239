import { stampOfValue } from '../../time/stamps.js';
import { JournalFields, type Fields } from './journal-fields.js';
import { namedOrigin, type EnvelopeContext, type LogRecord } from '../record/record.js';
import { routerLine } from './router-json.js';
import { StoreLabels } from './store-labels.js';
import { documentOf, isFields, lookUp, messageOf, timeValueOf } from './store-record.js';

const LABEL_GROUPS = ['labels', 'stream', 'resource', 'attributes', 'attrs', 'fields'];
/** Docker cuts longer lines into pieces of this size, and only the last piece ends in a newline. */
const DOCKER_PIECE = 16 * 1024;

/** Finds the message in a JSON object from journalctl, Docker, the router, Loki, Elasticsearch or the like. */
export class JsonObjects {
  private readonly journal: JournalFields;
  private readonly labels = new StoreLabels();

  constructor(private readonly context: EnvelopeContext) {
    this.journal = new JournalFields(context);
  }

  /** False when the object holds no message. */
  emit(fields: Fields, record: LogRecord): boolean {
    if ('MESSAGE' in fields) {
      this.journal.emit(fields, record.line);
      return true;
    }
    const document = documentOf(fields);
    if (document !== fields) return this.emit(document, record);
    const hits = lookUp(fields, 'hits.hits');
    if (Array.isArray(hits)) return hits.filter((hit) => isFields(hit) && this.emit(hit, record)).length > 0;

    const fromRouter = routerLine(fields);
    if (fromRouter) {
      this.context.emit({ ...record, text: fromRouter });
      return true;
    }
    const text = messageOf(fields);
    if (text === undefined) return false;

    const time = stampOfValue(timeValueOf(fields));
    const groups = [fields, lookUp(fields, 'resource.labels'), ...LABEL_GROUPS.map((key) => fields[key])].filter(
      isFields,
    );
    const label = (name: string): unknown => groups.map((group) => lookUp(group, name)).find(Boolean);
    const origin = this.labels.originOf(label, record.origin);
    // Docker's fluentd driver says which are pieces, and calls the stream `source`.
    const isPiece =
      fields.partial_last === 'false' ||
      ('stream' in fields && text === fields.log && !text.endsWith('\n') && Buffer.byteLength(text) >= DOCKER_PIECE);
    this.context.pieces.add(
      {
        ...record,
        ...(Number.isNaN(time.stamp) ? {} : time),
        text,
        origin: label('transport') === 'kernel' ? namedOrigin(origin.host, 'kernel') : origin,
      },
      fields.stream ?? fields.source,
      isPiece,
    );
    return true;
  }
}
