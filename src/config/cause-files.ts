// For the build: reads and checks the files of src/causes/.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { builtInCauseSchema, type CauseData } from '../rules/format/schema.js';
import { suggestion } from '../text/suggest.js';
import { YamlFile } from './yaml-file.js';

export { exampleLog } from '../rules/format/examples.js';
export { pageOf, sourceLink } from '../rules/format/page.js';

const FAMILIES = ['fault', 'stall', 'teardown', 'failed-request', 'load', 'self'];

export function readCauses(folder: string): { file: YamlFile; cause: CauseData }[] {
  const names = readdirSync(folder).filter((name) => /\.ya?ml$/.test(name));
  const all = names.sort().map((name) => {
    const file = new YamlFile(path.join(folder, name), readFileSync(path.join(folder, name), 'utf8'));
    const cause = file.parse(builtInCauseSchema);
    if (cause.id !== path.parse(name).name) throw file.error(['id'], `name the file ${cause.id}.yaml, after its id.`);
    return { file, cause };
  });
  const ids = all.map(({ cause }) => cause.id);
  for (const { file, cause } of all) {
    const check = (keys: PropertyKey[], given: readonly string[] = [], known = ids): void =>
      given.forEach((id, index) => {
        if (!known.includes(id)) throw file.error([...keys, index], `unknown cause "${id}".${suggestion(id, known)}`);
      });
    check(['explains'], cause.explains);
    check(['lookalikes'], cause.lookalikes);
    cause.links?.forEach(({ effects }, index) => check(['links', index, 'effects'], effects, [...ids, ...FAMILIES]));
  }
  return all;
}
