// Where the JSON records of Docker, log shippers and log stores keep a line and its time.
import type { Fields } from './journal-fields.js';

export const MESSAGE_KEYS = [
  ...['log', 'message', 'line', 'msg', 'textPayload', 'body', '_msg', 'Body', '@message', '_raw'],
  ...['fields.message', 'jsonPayload.message'],
];
export const TIME_KEYS = ['@timestamp', 'timestamp', 'time', 'ts', '_time', 'date', 'asctime'];

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Stores write `host.name` both as one key and as nested objects. */
export function lookUp(fields: unknown, path: string): unknown {
  if (!isFields(fields)) return undefined;
  const dot = path.indexOf('.');
  return fields[path] ?? (dot < 0 ? undefined : lookUp(fields[path.slice(0, dot)], path.slice(dot + 1)));
}

export function messageOf(fields: Fields): string | undefined {
  return MESSAGE_KEYS.map((key) => lookUp(fields, key)).find((value) => typeof value === 'string');
}

export function timeValueOf(fields: Fields): unknown {
  return TIME_KEYS.map((key) => fields[key]).find((value) => value !== undefined);
}

/** The document in a search hit. Kibana asks for `fields`, where each value is in a list. */
export function documentOf(hit: Fields): Fields {
  if (isFields(hit._source)) return hit._source;
  // Splunk's `source` is the file or the container.
  if ('_raw' in hit && !('filename' in hit)) return { ...hit, filename: hit.source };
  if (!('_id' in hit) || !isFields(hit.fields)) return hit;
  const first = (value: unknown): unknown => (Array.isArray(value) ? value[0] : value);
  return Object.fromEntries(Object.entries(hit.fields).map(([key, value]) => [key, first(value)]));
}
