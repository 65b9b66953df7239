import type { Fields } from './journal-fields.js';

const ROUTER_TARGET = /^(?:smg|sgl_model_gateway|sglang_router)/;
const NOT_EVENT_FIELDS = new Set(['timestamp', 'level', 'message', 'target', 'filename', 'line_number']);

function pairs(fields: unknown, skip: ReadonlySet<string>): string[] {
  return Object.entries(fields ?? {})
    .filter(([key, value]) => !skip.has(key) && typeof value !== 'object')
    .map(([key, value]) => `${key}=${String(value)}`);
}

/** Rewrites a line of the router's `--json-log` in its text form, so that one parser serves both. */
export function routerLine(fields: Fields): string | null {
  const { timestamp, level, target, span, spans } = fields;
  if (typeof target !== 'string' || !ROUTER_TARGET.test(target) || typeof level !== 'string') return null;
  const event = { ...fields, ...(fields.fields as Fields | undefined) };
  const stamp = typeof timestamp === 'string' ? timestamp.replace('T', ' ').replace(/Z$/, '') : '';
  const request = pairs(span ?? (Array.isArray(spans) ? spans[0] : undefined), new Set(['name'])).join(' ');
  const message = [event.message, ...pairs(event, NOT_EVENT_FIELDS)].join(' ');
  return `${stamp} ${level.toUpperCase().padStart(5)} ${request && `http_request{${request}}: `}${target}: ${message}`;
}
