// A case is a folder of logs with an expected.yaml.
import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { Document, isCollection, isScalar, parseDocument, visit } from 'yaml';
import { compareNames } from '../text/wording.js';
import { cannot } from './files.js';

export const EXPECTED_FILE = 'expected.yaml';
const LOG_FILE = /\.log(?:\.\d+)?(?:\.(?:gz|zst|xz))?$/;

export interface Case {
  folder: string;
  logs: string[];
  hasExpectation: boolean;
}

export function caseIn(folder: string, names: readonly string[]): Case {
  const logs = names.filter((name) => LOG_FILE.test(name)).map((name) => path.join(folder, name));
  return { folder, logs, hasExpectation: names.includes(EXPECTED_FILE) };
}

/** A folder with only one half of a case is listed too, so that it cannot drop out of the run unnoticed. */
export async function findCases(folder: string, visited = new Set<string>()): Promise<Case[]> {
  const names = await readdir(folder).catch(cannot(`read the folder ${folder}`));
  const real = await realpath(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  const own = caseIn(folder, names.sort(compareNames));
  const cases = own.hasExpectation || own.logs.length > 0 ? [own] : [];
  for (const name of names.filter((each) => !each.startsWith('.') && each !== 'node_modules')) {
    const child = path.join(folder, name);
    if ((await stat(child).catch(cannot(`read ${child}`))).isDirectory())
      cases.push(...(await findCases(child, visited)));
  }
  return cases;
}

/** The text of an expected.yaml with these keys set. Other keys of `earlier`, and the comments on them, stay. */
export function expectationText(keys: object, earlier?: string): string {
  const document = earlier === undefined ? new Document({ version: 1 }) : parseDocument(earlier);
  for (const [key, value] of Object.entries(keys).filter(([, each]) => each !== undefined)) {
    const node = document.createNode(value);
    visit(node, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
    const old = document.get(key, true);
    if (isScalar(old) || isCollection(old))
      Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    document.set(key, node);
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 120 });
}
