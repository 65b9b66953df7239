import { LIMITS } from '../../model/limits.js';
import { noteIfWrapped } from '../unread/wrapping.js';
import { parseJson } from '../../util/parse-json.js';
import { noteBrokenJson } from './json-line.js';
import { JsonObjects } from './json-object.js';
import type { Assembler, EnvelopeContext, LogRecord } from '../record/record.js';
import { isFields } from './store-record.js';

const OPENING = /^(?: {2})?\{$/;
const MESSAGE_FIELD = /^\s*"(?:MESSAGE|message|log|line|textPayload)" ?:/;
/** A byte array takes a line for every byte. */
const MAX_CHARS = 16 * LIMITS.lineBytes;

/** JSON objects spread over lines, as from `journalctl -o json-pretty` or `jq`. */
export class JsonPretty implements Assembler {
  readonly name = 'json';
  private readonly objects: JsonObjects;
  private open: { record: LogRecord; json: string; closing: string; hasMessage: boolean } | null = null;

  constructor(private readonly context: EnvelopeContext) {
    this.objects = new JsonObjects(context);
  }

  get busy(): boolean {
    return this.open !== null;
  }

  take(record: LogRecord): boolean {
    const { open } = this;
    const { text } = record;
    if (open) {
      if (text === open.closing || text === `${open.closing},`) {
        open.json += '}';
        this.flush();
        return true;
      }
      if (/^\s+["\d{}[\]]/.test(text) && open.json.length < MAX_CHARS) {
        open.json += text;
        if (!open.hasMessage && MESSAGE_FIELD.test(text)) {
          open.hasMessage = true;
          open.record.line = record.line;
        }
        return true;
      }
      this.flush();
    }
    if (text.length > 3 || !OPENING.test(text)) return false;
    this.open = { record, json: '{', closing: text.replace('{', '}'), hasMessage: false };
    return true;
  }

  /** An object without a message is some program's dump of its settings, and is dropped. */
  flush(): void {
    if (!this.open) return;
    const { record, json, hasMessage } = this.open;
    this.open = null;
    const value = parseJson(json);
    const { context } = this;
    if (isFields(value) && this.objects.emit(value, record)) return;
    if (!isFields(value) && (hasMessage || json.includes('"__'))) noteBrokenJson(context, record.line, true);
    else noteIfWrapped(json, context.source, record.line, context.notes);
  }
}
