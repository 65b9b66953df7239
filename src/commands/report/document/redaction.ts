import path from 'node:path';
import { isMetricsSource } from '../../../model/metrics.js';
import type { Analysis } from '../../../model/analysis.js';
import { mapStrings } from '../../../util/map-strings.js';
import { Redactor } from '../../../privacy/redactor.js';

interface RedactedMaterial {
  analysis: Analysis;
  command: readonly string[];
}

/** The tool's own vocabulary, which must survive a host that is called `prefill` or `unknown`. */
const VOCABULARY = new Set([
  'id',
  'role',
  'basis',
  'state',
  'health',
  'verdict',
  'confidence',
  'zone',
  'time',
  'flag',
  'answer',
  'cause',
  'kind',
  'target',
  'series',
]);
const HOST_WITH_PORT = /:\/\/([a-z][\w.-]+):\d/gi;
const HOST_LABEL = /\b(?:instance|node|host|hostname)="([a-z][\w.-]*)/gi;

function redactorFor(material: RedactedMaterial): Redactor {
  const redactor = new Redactor();
  const { workers, sources } = material.analysis;
  const hosts = workers.flatMap(({ host }) => host ?? []);
  for (const host of hosts) redactor.learnWriter(host);
  for (const { name, formats } of sources)
    if (isMetricsSource({ formats })) hosts.push(...(/^https?:\/\/([a-z][\w.-]*)/i.exec(name)?.slice(1) ?? []));
    else redactor.learnFile(name);
  for (const selector of workers.flatMap(({ metrics }) => metrics?.selectors ?? []))
    for (const [, host = ''] of selector.matchAll(HOST_LABEL)) hosts.push(host);
  const learn = (text: string): string => {
    for (const [, host = ''] of text.matchAll(HOST_WITH_PORT)) hosts.push(host);
    redactor.learn(text);
    return text;
  };
  mapStrings(material, learn, VOCABULARY);
  // A note may call a host by the first part of its name, even when that is a plain word.
  for (const host of hosts)
    for (const name of [host, host.replace(/^([a-z][\w-]*)\..*/i, '$1')]) redactor.learnHost(name);
  return redactor;
}

/** Gives a stand-in to each folder that was named by an absolute path, or that holds a file which was. */
function folderRedactor({ analysis, command }: RedactedMaterial): (text: string) => string {
  const files = analysis.sources.map(({ name }) => name).filter((name) => path.isAbsolute(name));
  const given = command.filter((word) => path.isAbsolute(word) && !files.includes(word));
  const isFolder = (word: string): boolean => files.some((file) => file.startsWith(path.join(word, '/')));
  const folders = [
    ...files.map((file) => path.dirname(file)),
    ...given.map((word) => (isFolder(word) ? word.replace(/\/$/, '') : path.dirname(word))),
  ];
  const distinct = [...new Set(folders)].filter((folder) => folder.length > 1);
  if (distinct.length === 0) return String;
  const longestFirst = distinct
    .toSorted((a, b) => b.length - a.length)
    .map((folder) => folder.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  // An input in /opt must not change the frames under /opt/sglang.
  const pattern = new RegExp(String.raw`(?<![\w./-])(?:${longestFirst.join('|')})(?![\w.-]|/[^\s/]{1,255}/)`, 'g');
  return (text) => text.replace(pattern, (folder) => `folder-${distinct.indexOf(folder) + 1}`);
}

/** Redacts every string before any is rendered, so that a field added later cannot be forgotten. */
export function redactAll<Given extends RedactedMaterial>(material: Given): Given {
  const redactor = redactorFor(material);
  const withoutFolders = folderRedactor(material);
  return mapStrings(material, (text) => redactor.redact(withoutFolders(text)), VOCABULARY);
}
