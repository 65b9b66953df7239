// What the reader should know about the flags that advice rests on.
import { releaseAndFlags } from '../deployment/deployment.js';
import { NEWEST, releaseName } from '../deployment/setting.js';
import { SAVE_SERVER_INFO } from '../input/server-info.js';
import type { Incident, Note } from '../model/analysis.js';
import type { Problem } from '../model/finding.js';
import type { LogState } from '../model/observed.js';
import { cameUp, isServer, latestConfig } from '../track/history/history.js';

export function newerBuildNote({ workers }: LogState): Note[] {
  const newer = workers.map(latestConfig).some((config) => config && releaseAndFlags(config).release.newer);
  const text = `This build is newer than ${releaseName(NEWEST)}, the last SGLang that sgltriage knows: check advised flags against --help.`;
  return newer ? [{ id: 'newer-build', text }] : [];
}

/** A server that cannot start cannot be asked. */
export function missingFlags({ worker, root }: Problem, { actions }: Incident): Incident['unchecked'] {
  const namesFlag = actions.some(({ text, changes }) => changes.length > 0 || /(?:lower|raise|halve) --/i.test(text));
  const served =
    cameUp(root.run) || root.match?.exception?.frames.some((frame) => /:event_loop|:run_batch/.test(frame));
  if (!namesFlag || !served || !isServer(worker) || latestConfig(worker)) return [];
  return [{ id: 'server-flags', title: 'Present flags', needs: `no server_args line (add: ${SAVE_SERVER_INFO})` }];
}
