import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document, type Scalar } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../util/errors.js';
import { ambiguity } from '../text/quantities.js';
import { printable } from '../privacy/safe-text.js';
import { suggestion } from '../text/suggest.js';

type Path = readonly PropertyKey[];

/** The keys whose values are free text. After an id, a number or a file's name, a `#` can only begin a comment. */
const FREE_TEXT: readonly PropertyKey[] = [
  'pattern',
  'fires',
  'silent',
  'title',
  'explanation',
  'advice',
  'verify',
  'reason',
  'text',
  'phrases',
  'unless',
  'line',
  'raises',
];

/** What unquoted text with a colon gives, and a backslash in double quotes. */
const QUOTING = ['BLOCK_AS_IMPLICIT_KEY', 'BAD_DQ_ESCAPE'];

export const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function* scalarsOf(node: unknown, path: Path = []): Generator<[Scalar, Path]> {
  if (isScalar(node)) yield [node, path];
  else if (isSeq(node)) for (const [index, item] of node.items.entries()) yield* scalarsOf(item, [...path, index]);
  else if (isMap(node)) for (const { key, value } of node.items) yield* scalarsOf(value, [...path, String(key)]);
}

/** The keys that the schema allows at a path, for suggesting one. */
function keysAt(schema: z.ZodType, path: Path): string[] {
  type Node = { properties?: Record<string, Node>; items?: Node; anyOf?: Node[] };
  const expand = (node: Node | undefined): Node[] => (node ? [node, ...(node.anyOf ?? []).flatMap(expand)] : []);
  let nodes = expand(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Node);
  for (const key of path)
    nodes = nodes.flatMap((node) => expand(typeof key === 'number' ? node.items : node.properties?.[String(key)]));
  return nodes.flatMap((node) => Object.keys(node.properties ?? {}));
}

/** Of the shapes that a value may have, the complaint is about the one that it comes nearest to. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const ofItsType = issue.errors.filter(
    (issues) => !issues.some(({ code, path }) => code === 'invalid_type' && path.length === 0),
  );
  const distance = (issues: z.core.$ZodIssue[]): number =>
    issues.flatMap((each) => ('keys' in each ? each.keys : each.code)).length;
  const [nearest] = ofItsType.sort((a, b) => distance(a) - distance(b));
  return nearest?.flatMap((each) => innermost({ ...each, path: [...issue.path, ...each.path] })) ?? [issue];
}

/** A YAML or JSON file that a user wrote. Every complaint about it gives the line and the key. */
export class YamlFile {
  private readonly lines = new LineCounter();
  private readonly document: Document;
  readonly text: string;

  constructor(
    private readonly name: string,
    saved: string,
  ) {
    // Text from a web page has no-break spaces, with which a key is not read and a pattern never fires.
    this.text = saved.replaceAll('\u00a0', ' ').replace(/\r(?!\n)/g, '\n');
    this.document = parseDocument(this.text, { lineCounter: this.lines, prettyErrors: false });
    // Before the errors, because a value that is cut inside brackets causes one that says less.
    for (const [scalar, path] of scalarsOf(this.document.contents)) this.keepAsTyped(scalar, path);
    const [error] = this.document.errors;
    if (error)
      throw new UsageError(
        `${name}:${this.lines.linePos(error.pos[0]).line}: not valid YAML: ${error.message}${QUOTING.includes(error.code) ? '. Put the text in single quotes.' : ''}`,
      );
  }

  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    let value: unknown;
    try {
      value = this.document.toJS();
    } catch (error) {
      throw this.error([], `not valid YAML: ${(error as Error).message}`);
    }
    // Most likely the step that was to fill it has failed, and a gate would then pass on its defaults.
    if (value === null) throw this.error([], 'the file is empty. Check the step that writes it.');
    const result = schema.safeParse(value, {
      error: ({ input, code }) => {
        if (code === 'invalid_type' && typeof input === 'string') return ambiguity(input);
        return input === undefined && code !== 'custom' ? 'this key is required.' : undefined;
      },
    });
    if (result.success) return result.data;
    // A mistyped key also makes the right one go missing, and the typo is the one to report.
    const issues = result.error.issues.flatMap(innermost);
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
    if (!issue) throw this.error([], result.error.message);
    if (issue.code !== 'unrecognized_keys') throw this.error(issue.path, issue.message);
    const [key = ''] = issue.keys;
    const known = keysAt(schema, issue.path);
    throw this.error(
      [...issue.path, key],
      `unknown key.${suggestion(key, known) || ` The keys are ${known.join(', ')}.`}`,
    );
  }

  error(path: Path, problem: string): UsageError {
    const key = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
    return new UsageError(`${this.name}:${this.lineOf(path)}: ${key && `${key.replace(/^\./, '')}: `}${problem}`);
  }

  /** YAML reads some unquoted values as less than what was typed. */
  private keepAsTyped(scalar: Scalar, path: Path): void {
    if (scalar.type !== 'PLAIN' || !scalar.range) return;
    const [start, end] = scalar.range;
    const typed = this.text.slice(start, end);
    const [rest = ''] = this.text.slice(end).split(/\r?\n/, 1);
    // People put a space after the # of a comment, and none in #queue-req or #on-call.
    if (FREE_TEXT.includes(path.findLast((part) => typeof part === 'string') ?? '') && /^\s*#+[^\s#]/.test(rest))
      throw this.error(
        path,
        printable(
          `YAML takes "${rest.trim()}" for a comment. Write ${quoted((typed + rest).trim())} in these quotes, or put a space after the # if it is one.`,
        ),
      );
    if (typeof scalar.value !== 'number') return;
    // Inside braces, the comma of 30,000 ends the value.
    const split = ambiguity(typed + (/^,\d+/.exec(rest)?.[0] ?? ''));
    if (split && !ambiguity(typed)) throw this.error(path, split);
    // As a number, 30.000 would reach the schema as 30.
    if (split) scalar.value = typed;
  }

  private lineOf(path: Path): number {
    if (path.length === 0) return 1;
    const parent = this.document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
      : this.document.getIn(path, true);
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : this.lineOf(path.slice(0, -1));
  }
}
