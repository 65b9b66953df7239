import type { Analysis } from '../../model/analysis.js';
import { Redactor } from '../../text/redactor.js';

/** The tool's own vocabulary, which must survive a host that is called `prefill` or `unknown`. */
const VOCABULARY = new Set(['id', 'role', 'basis', 'state', 'health', 'verdict', 'confidence', 'zone', 'time', 'flag']);
const HOST_WITH_PORT = /:\/\/([a-z][\w.-]+):\d/gi;

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      VOCABULARY.has(key) || key === 'series' ? item : mapStrings(item, change),
    ]),
  );
}

/** A host that an envelope or a URL names once may stand bare elsewhere, as in a note or a file's name. */
function hostsIn(material: unknown, { workers }: Analysis): string[] {
  const hosts = workers.flatMap(({ host }) => host ?? []);
  mapStrings(material, (text) => {
    for (const [, host = ''] of text.matchAll(HOST_WITH_PORT)) hosts.push(host);
    return text;
  });
  return hosts.flatMap((host) => (/^[a-z].*\./i.test(host) ? [host, host.slice(0, host.indexOf('.'))] : host));
}

/** Redacts every string before any is rendered, so that a field added later cannot be forgotten. */
export function redactAll<Material>(material: Material, analysis: Analysis): Material {
  const redactor = new Redactor(hostsIn(material, analysis));
  return mapStrings(material, (text) => redactor.redact(text)) as Material;
}
