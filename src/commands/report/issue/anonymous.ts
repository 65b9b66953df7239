import type { Analysis } from '../../../model/analysis.js';
import { mapStrings } from '../../../util/map-strings.js';
import { redactAll } from '../document/redaction.js';
import { withoutOwnFolders } from './excerpts.js';
import { modelName } from './launch.js';

const OUR_WORDS = new Set(['id', 'role', 'series']);
const literal = (text: string): string => text.replace(/[^\w]/g, '\\$&');

/** The names of units and pods, and the folders of models. A name that is one plain word could be any word of a log. */
function privateNames({ workers, incidents }: Analysis): Map<string, string> {
  const names = new Map<string, string>();
  for (const [index, { name, role }] of workers.entries()) {
    const kind = role === 'unified' || role === 'unknown' ? 'server' : role;
    const isAlone = workers.every((other, at) => at === index || other.role !== role);
    const unit = name.replace(/@.*/, '');
    for (const each of [name, unit])
      if (/[^a-z]/i.test(each) && !names.has(each)) names.set(each, isAlone ? kind : `${kind}-${index + 1}`);
  }
  const paths = [
    ...workers.map(({ config }) => config?.model_path),
    ...incidents.map(({ details }) => details?.flags['--model-path']),
  ];
  for (const path of paths)
    if (typeof path === 'string') names.set(path.replace(/\/$/, ''), modelName({ '--model-path': path }) ?? 'MODEL');
  names.delete('');
  return names;
}

/** An issue is public, so it loses more than a redacted postmortem does. */
export function anonymous(analysis: Analysis): Analysis {
  const names = privateNames(analysis);
  const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length).map(literal);
  const pattern = new RegExp(String.raw`(?<![\w/.-])(?:${longestFirst.join('|') || '(?!)'})(?![\w-])`, 'g');
  const renamed = mapStrings(
    analysis,
    (text) => withoutOwnFolders(text.replace(pattern, (name) => names.get(name) ?? name)),
    OUR_WORDS,
  );
  return redactAll({ analysis: renamed, command: [] }).analysis;
}
