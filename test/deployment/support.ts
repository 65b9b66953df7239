import { Session } from '../../src/session/session.js';
import { deploymentOf } from '../../src/deployment/deployment.js';
import { accepts } from '../../src/deployment/release.js';
import { settingsTable } from '../../src/deployment/table.js';
import { readSources } from '../../src/input/read-sources.js';
import { streamSource } from '../../src/sources/source.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { keyName } from '../../src/track/history/config.js';
import { text, type Lines } from '../support/lines.js';

export async function observe(...logs: Lines[]) {
  const session = new Session({ rules: BUILT_IN_RULES });
  const sources = logs.map((log, index) => streamSource(`server${index}.log`, [text(log)]));
  session.analysis(await readSources(sources, session, {}));
  return session.tracker.observed();
}

export async function deploymentIn(log: Lines) {
  const { workers, matches } = await observe(log);
  return deploymentOf(
    workers[0],
    workers[0].runs.at(-1)!,
    matches.find(({ exception }) => exception),
  );
}

/** Settings for `launch` that make a whole arguments line of a release. Later settings replace these. */
export const wholeLine = (release: number, settings = '') =>
  [...settingsTable().values()]
    .filter((each) => each.name.startsWith('--') && !each.router && accepts(each, release))
    .filter(({ name }) => name !== '--model-path')
    .map(({ name, bare }) => `${keyName(name)}=${bare ? 'False' : 'None'}`)
    .concat(settings || [])
    .join(', ');
