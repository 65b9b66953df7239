// Which fields of an index hold a line, its time and its writer.
import { UsageError } from '../util/errors.js';
import { suggestion } from '../text/suggest.js';
import { listed } from '../text/wording.js';
import type { Fields } from '../input/envelopes/journal-fields.js';
import { CONTAINER_LABELS, HOST_LABELS, POD_LABELS, SERVICE_LABELS } from '../input/envelopes/store-labels.js';
import { isFields, MESSAGE_KEYS, TIME_KEYS } from '../input/envelopes/store-record.js';
import type { Capabilities } from './cluster.js';

/** The usual names of each field, the likeliest first. */
const USUAL = {
  message: [...MESSAGE_KEYS, 'body.text', 'body.stringValue'],
  time: [...TIME_KEYS, 'observedTimestamp'],
  host: [...HOST_LABELS, 'kubernetes.host', 'kubernetes.node.name', 'k8s.node.name'],
  pod: POD_LABELS,
  unit: [...CONTAINER_LABELS, 'k8s.container.name', ...SERVICE_LABELS, 'syslog.identifier', 'log.syslog.appname'],
  pid: ['pid', 'process.pid', 'syslog.pid'],
  order: ['log.offset', 'offset', 'event.sequence', 'seqnum', 'sequence', 'seq'],
  transport: ['transport', 'systemd.transport'],
};

export type FieldRole = keyof typeof USUAL;
export type FieldNames = Partial<Record<FieldRole, string>>;

const TEXT_TYPES = ['text', 'match_only_text'];
const WHOLE_TYPES = ['keyword', 'wildcard'];
/** The groups that shippers put labels in, and the underscores of the journal's trusted fields. */
const GROUPS = /^(?:(?:resource|attributes|labels|fields)\.)*_*/;
/** The rest of a record that tells how to join a line that was cut into pieces. */
const PIECE_KEYS = ['stream', 'source', 'partial_last', 'CONTAINER_PARTIAL_MESSAGE', 'PRIORITY'];

/** A field that can be searched, by words or as a whole. */
export interface Searchable {
  field: string;
  analysed: boolean;
}

/** Shippers spell one name with dots, with underscores, or with the @ of Data Prepper. */
const plainName = (name: string): string => name.replace(GROUPS, '').replace(/[@_]/g, '.').toLowerCase();

/** Any dot in a field's name may be a step into an object, or part of a key. */
function valueAt(fields: unknown, path: string): unknown {
  if (!isFields(fields)) return undefined;
  let value = fields[path];
  for (let dot = path.indexOf('.'); value === undefined && dot >= 0; dot = path.indexOf('.', dot + 1))
    value = valueAt(fields[path.slice(0, dot)], path.slice(dot + 1));
  return Array.isArray(value) ? value[0] : value;
}

export class IndexLayout {
  readonly time: string;
  /** Empty when some of the lines cannot be searched at all. */
  readonly searchable: Searchable[];
  /** The fields that the cluster can group by, and whose values together name a writer. */
  readonly writerFields: { field: string; role: FieldRole }[];
  private readonly paths: Record<FieldRole, string[]>;

  constructor(
    private readonly capabilities: Capabilities,
    named: FieldNames,
  ) {
    const roles = Object.keys(USUAL) as FieldRole[];
    const stray = Object.keys(named).find((role) => !(roles as string[]).includes(role));
    if (stray !== undefined) throw new UsageError(`--store-field takes ${listed(roles)}, not "${stray}".`);
    this.paths = Object.fromEntries(roles.map((role) => [role, this.find(role, named[role])])) as typeof this.paths;
    const { message, time } = this.paths;
    if (message.length === 0) throw this.missing('message', 'holds the line');
    if (!time[0]) throw this.missing('time', 'is a date');
    this.time = time[0];

    const types = message.flatMap((field) => this.typesOf(field).map((type) => ({ field, type })));
    const canSearch = types.every(({ field, type }) => capabilities[field]?.[type]?.searchable);
    this.searchable = canSearch ? types.map(({ field, type }) => ({ field, analysed: TEXT_TYPES.includes(type) })) : [];
    this.writerFields = (['host', 'pod', 'unit', 'transport'] as const).flatMap((role) =>
      this.paths[role].flatMap((path) => {
        const field = [path, `${path}.keyword`, `${path}.raw`].find((each) => this.typesOf(each).join() === 'keyword');
        return field && capabilities[field]?.keyword?.aggregatable ? { field, role } : [];
      }),
    );
  }

  /** All that is fetched of a document. */
  get wanted(): string[] {
    return [...Object.values(this.paths).flat(), ...PIECE_KEYS];
  }

  /** The first of the role's fields that this document has. One index may be fed by several shippers. */
  read(document: Fields, role: FieldRole): string | undefined {
    for (const path of this.paths[role]) {
      const value = valueAt(document, path);
      if (typeof value === 'number' || (typeof value === 'string' && (value !== '' || role === 'message')))
        return String(value);
    }
    return undefined;
  }

  /** The document under the names that the JSON envelope knows. Only the journal's form has a place for a process id. */
  recordOf(document: Fields, time: number): Fields {
    const [log, host, pod, unit, pid, transport] = (
      ['message', 'host', 'pod', 'unit', 'pid', 'transport'] as const
    ).map((role) => this.read(document, role));
    const pieces = Object.fromEntries(PIECE_KEYS.flatMap((key) => (key in document ? [[key, document[key]]] : [])));
    if (pod || !pid || log === undefined)
      return { ...pieces, log, timestamp: time, host, pod, container: unit, transport };
    const journal = { _HOSTNAME: host, _SYSTEMD_UNIT: unit, _PID: pid, _TRANSPORT: transport };
    return { ...pieces, ...journal, MESSAGE: log, __REALTIME_TIMESTAMP: time };
  }

  private typesOf(field: string): string[] {
    return Object.keys(this.capabilities[field] ?? {});
  }

  private fits(role: FieldRole, field: string): boolean {
    const types = this.typesOf(field);
    if (role === 'time') return types.length > 0 && types.every((type) => type.startsWith('date'));
    if (role === 'message') return types.some((type) => [...TEXT_TYPES, ...WHOLE_TYPES].includes(type));
    return types.some((type) => type !== 'object' && type !== 'nested' && !type.startsWith('_'));
  }

  private find(role: FieldRole, named: string | undefined): string[] {
    const fitting = Object.keys(this.capabilities).filter((field) => this.fits(role, field));
    if (named === undefined) {
      const names = new Set(USUAL[role].map(plainName));
      return [...names].flatMap((name) => fitting.filter((field) => plainName(field) === name).sort());
    }
    // A sub-field, such as message.keyword, is not in the documents.
    const parent = named.replace(/\.[^.]+$/, '');
    if (fitting.includes(named)) return [this.fits('message', parent) ? parent : named];
    const [type] = this.typesOf(named);
    throw new UsageError(
      type
        ? `The field ${named} is of the type ${type}, and cannot be the ${role}. Name another.`
        : `The index has no field ${named}.${suggestion(named, fitting) || ' Its _mapping lists the fields.'}`,
    );
  }

  private missing(role: FieldRole, what: string): Error {
    const others = Object.keys(this.capabilities).filter(
      (field) => this.fits(role, field) && !/\.keyword$/.test(field),
    );
    const hint = others.length > 0 ? ` It has ${listed(others.sort().slice(0, 8))}.` : '';
    return new Error(`no field of a usual name ${what}. Name it with --store-field ${role}=NAME.${hint}`);
  }
}
