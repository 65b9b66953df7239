import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, test } from 'vitest';

export function findProgram(name: string) {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin', '/lib/systemd'];
  return folders.map((folder) => path.join(folder, name)).find((file) => existsSync(file));
}

/** A suite that needs system programs. Without one it is skipped under that program's name, or fails when CI is set. */
export function describeWith(programs: string[], title: string, suite: () => void) {
  const missing = programs.filter((name) => !findProgram(name)).join(', ');
  if (!missing) return describe(title, suite);
  if (!process.env.CI) return test.skip(`${title} (needs ${missing})`, () => {});
  test(title, () => {
    throw new Error(`${missing} must be installed when CI is set. .ci/run installs it.`);
  });
}
