// kubectl's JSON, YAML and descriptions all show their structure by indentation. Read line by line, each value keeps its
// line number, a document that is cut keeps its start, and what may hold a key is never kept at all.
import { parseJson } from '../../util/parse-json.js';
import type { Cited } from './statement.js';

export interface Node extends Cited {
  /** Empty for the item of a list. */
  key: string;
  value: string;
  indent: number;
  children: Node[];
}

const NEVER_KEPT = /^(?:env|envFrom|Environment.*|[Aa]nnotations|managedFields|data|[Vv]olumes|volumeMounts|Mounts)$/;
/** A pod has a few hundred. */
const MAX_NODES = 20_000;
const LONGEST_LINE = 1000;

export function at(node: Node | undefined, ...keys: string[]): Node | undefined {
  return keys.reduce((parent, key) => parent?.children.find((child) => child.key === key), node);
}

export function valueAt(node: Node | undefined, ...keys: string[]): string {
  return at(node, ...keys)?.value ?? '';
}

export function childrenAt(node: Node | undefined, ...keys: string[]): Node[] {
  return at(node, ...keys)?.children ?? [];
}

/** The keys and values below a node, to be searched and never shown. */
export function wordsBelow(node: Node | undefined): string {
  return node ? [node.key, node.value, ...node.children.map(wordsBelow)].join(' ') : '';
}

/** One document. The items of a list are handed on one at a time, so that its length costs no memory. */
export class StatusNode {
  private readonly root: Node = { key: '', value: '', indent: -1, line: 0, text: '', children: [] };
  private readonly open = [this.root];
  private skippedBelow = Infinity;
  private nodes = 0;

  constructor(
    private readonly syntax: 'json' | 'yaml' | 'description',
    private readonly onObject: (object: Node) => void,
  ) {}

  add({ text: whole, line }: Cited): void {
    const indent = whole.search(/\S/);
    if (indent < 0 || indent > this.skippedBelow) return;
    const text = whole.slice(indent, indent + LONGEST_LINE).trimEnd();
    if (this.syntax === 'json') this.addJson({ text, line }, indent);
    else if (this.syntax === 'yaml') this.addYaml({ text, line }, indent);
    else this.addPair({ text, line }, indent);
  }

  end(): void {
    this.closeFrom(0);
    this.onObject(this.root);
  }

  private addJson(cited: Cited, indent: number): void {
    const [, key = '', literal = ''] = /^(?:"([^"]{1,300})": ?)?(.*?),?$/.exec(cited.text) ?? [];
    if (/^[}\]]/.test(literal)) return;
    // A string that was too long has lost its closing quote.
    const value = literal.startsWith('"') ? ((parseJson(literal) as string | undefined) ?? literal.slice(1)) : literal;
    this.push(cited, indent, key, /^(?:[{[]|null$)/.test(literal) ? '' : value);
  }

  private addYaml({ text, line }: Cited, indent: number): void {
    const last = this.open.at(-1) as Node;
    if (last.value !== '' && indent > last.indent) {
      last.value = `${last.value} ${text}`.slice(0, LONGEST_LINE).replace(/^[|>][-+]? |['"]$/g, '');
      return;
    }
    // The items of a list stand directly under its key.
    const isItem = text.startsWith('- ');
    if (isItem && indent + 1 > this.skippedBelow) return;
    if (isItem) this.push({ text, line }, indent + 1, '', '');
    const node = this.addPair({ text: isItem ? text.slice(2) : text, line }, isItem ? indent + 2 : indent);
    node.value = node.value.replace(/^null$|^['"]|['"]$/g, '');
  }

  private addPair(cited: Cited, indent: number): Node {
    const [, key = '', value = ''] = /^([^:]{1,300}):(?:\s+(\S.*))?$/.exec(cited.text) ?? [];
    return this.push(cited, indent, key, key ? value : cited.text);
  }

  private push(cited: Cited, indent: number, key: string, value: string): Node {
    this.closeFrom(indent);
    const node = { ...cited, key, value, indent, children: [] };
    const skipped = NEVER_KEPT.test(key) || (++this.nodes > MAX_NODES && this.open.length > 2);
    this.skippedBelow = skipped ? indent : Infinity;
    if (skipped) return node;
    this.open.at(-1)?.children.push(node);
    this.open.push(node);
    return node;
  }

  private closeFrom(indent: number): void {
    const { open } = this;
    while ((open.at(-1) as Node).indent >= indent) {
      const node = open.pop() as Node;
      if (open.length !== 2 || open[1]?.key !== 'items') continue;
      open[1].children.length = this.nodes = 0;
      this.onObject(node);
    }
  }
}
