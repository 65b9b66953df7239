import { parseJson } from '../../util/parse-json.js';
import { DescriptionPiece, statusOfDescription } from './description.js';
import { statusOfObject } from './objects.js';
import { StatusNode } from './outline.js';
import { fromSavedForm, type Cited, type StatusLine } from './statement.js';
import { Tables } from './tables.js';

const DESCRIPTION = /^Name:(?: {2,60}|\t{1,9})[a-z\d][a-z\d.-]{0,252} {0,200}$/;
const STATE = /^ {0,16}(?:Last )?State: {1,30}(?:Running|Waiting|Terminated) {0,200}$/;
const BEGINS_CONTAINER = /^ {0,16}State: /;
const IN_DESCRIPTION = /^(?:\s|$|(?![A-Z]{4}|\w{0,60}(?:Error|Exception):)[A-Z][A-Za-z -]{0,40}:(?:\s|$))/;
const YAML = /^apiVersion: [\w./-]{1,100}$/;
const IN_YAML = /^(?:\s|$|- |[a-z]\w{0,40}:(?: |$))/;
const JSON_OPENING = /^ {0,8}\{$/;
const FIRST_KEY = String.raw`"(?:apiVersion": ?"|kind": ?"(?:Pod|Event|List))`;
const PRETTY_JSON = new RegExp(String.raw`^\s{1,16}${FIRST_KEY}`);
const COMPACT_JSON = new RegExp(String.raw`^\{ ?${FIRST_KEY}`);
/** A container's last message is printed as it is, without indentation. The kubelet keeps at most 4 KB of it. */
const MESSAGE = /^ {6}Message:/;
const AFTER_MESSAGE = /^ {4,6}(?:Exit Code|Last State|Ready):/;
const LONGEST_MESSAGE = 8192;

/** Most lines of a log begin with a bracket, and none of a status does. */
const OPENING_BRACKET = 91;

type StatusDocument = Pick<StatusNode, 'add' | 'end'>;

/**
 * Takes what kubectl prints of pods and events out of a source, wherever in it that stands. No line of it goes any
 * further, because a pod's environment and arguments may hold keys. Only what they mean does.
 */
export class StatusReader {
  private open: { outline: StatusDocument; holds: (text: string) => boolean } | null = null;
  private readonly tables = new Tables();
  private brace = { line: -1, indent: 0 };
  private messageRoom = 0;

  constructor(private readonly sink: (status: StatusLine) => void) {}

  /** In the middle of a document. */
  get busy(): boolean {
    return this.open !== null;
  }

  take(text: string, line: number): boolean {
    if (this.open?.holds(text)) {
      if (this.messageRoom <= 0 || MESSAGE.test(text)) this.open.outline.add({ text, line });
      return true;
    }
    this.flush();
    return text.charCodeAt(0) !== OPENING_BRACKET && this.begin({ text, line });
  }

  flush(): void {
    const { open } = this;
    this.open = null;
    this.messageRoom = 0;
    open?.outline.end();
  }

  private begin(cited: Cited): boolean {
    const { text, line } = cited;
    if (JSON_OPENING.test(text)) this.brace = { line, indent: text.length - 1 };
    if (line === this.brace.line + 1 && PRETTY_JSON.test(text)) {
      const { indent } = this.brace;
      const holds = (next: string): boolean => next.search(/\S|$/) > indent || /^\s*(?:\},?)?$/.test(next);
      return this.start(cited, this.objects('json'), holds);
    }
    if (COMPACT_JSON.test(text)) return this.readCompact(cited);
    if (YAML.test(text))
      return this.start(cited, this.objects('yaml'), (next) => IN_YAML.test(next) && !YAML.test(next));
    if (DESCRIPTION.test(text)) {
      const outline = new StatusNode('description', (root) => statusOfDescription(root).forEach(this.sink));
      return this.start(cited, outline, (next) => this.inDescription(next));
    }
    if (STATE.test(text))
      return this.start(
        cited,
        new DescriptionPiece(this.sink),
        (next) => this.inDescription(next) && !BEGINS_CONTAINER.test(next),
      );
    const saved = fromSavedForm(cited, parseJson);
    const found = saved ? [saved] : this.tables.read(cited);
    found?.forEach(this.sink);
    return found !== null;
  }

  private objects(syntax: 'json' | 'yaml'): StatusNode {
    return new StatusNode(syntax, (object) => statusOfObject(object).forEach(this.sink));
  }

  private start(first: Cited, outline: StatusDocument, holds: (text: string) => boolean): true {
    this.open = { outline, holds };
    outline.add(first);
    return true;
  }

  private inDescription(text: string): boolean {
    if (MESSAGE.test(text)) this.messageRoom = LONGEST_MESSAGE;
    else this.messageRoom = AFTER_MESSAGE.test(text) ? 0 : this.messageRoom - text.length - 1;
    return this.messageRoom > 0 || (IN_DESCRIPTION.test(text) && !DESCRIPTION.test(text));
  }

  private readCompact({ text, line }: Cited): boolean {
    const value = parseJson(text);
    if (value === undefined) return false;
    const outline = this.objects('json');
    for (const piece of JSON.stringify(value, null, 1).split('\n').slice(1)) outline.add({ text: piece, line });
    outline.end();
    return true;
  }
}
