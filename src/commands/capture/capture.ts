import { analyse } from '../../session/analyse.js';
import { limitHeapGrowth } from '../../cli/heap.js';
import { writeFiles, type FileContent } from '../../cli/output-files.js';
import { EXPECTED_FILE, expectationText } from '../../gate/cases.js';
import { diagnosisOf, differences, recordOf } from '../../gate/expectation.js';
import { knownIds, readText, requireReadable } from '../../gate/files.js';
import { problemsOf } from '../../gate/problems.js';
import type { Difference } from '../../gate/report.js';
import { openSession, resolveInputs, type AnalyseOptions, type Input } from '../../session/inputs.js';
import { withIncidentOnly } from '../../print/one-incident.js';
import { Session } from '../../session/session.js';
import { readSources } from '../../input/read-sources.js';
import type { Spool } from '../../sources/spool.js';
import type { Analysis } from '../../model/analysis.js';
import { earlierCase } from './earlier-case.js';
import { chunksOf, writeExcerpt } from './excerpt.js';
import { asFenced, fenceAround } from './fence.js';
import { Recording } from './recording.js';
import { selections, type KeptLines } from './trim.js';

export type Captured =
  | { outcome: 'written'; original: Analysis; replayed: Analysis; files: string[] }
  | { outcome: 'inconclusive' }
  | { outcome: 'differs'; differences: Difference[] };

interface Attempt {
  replayed: Analysis;
  differences: Difference[];
}

function discard(logs: Map<string, Spool<string>>): void {
  for (const file of logs.values()) file.close();
  logs.clear();
}

/** Leaves in `logs` the first excerpt that, read back, gives the same diagnosis. Failing that, the widest. */
async function narrowestExcerpt(
  recording: Recording,
  original: Analysis,
  options: AnalyseOptions,
  logs: Map<string, Spool<string>>,
  fence?: KeptLines,
): Promise<Attempt> {
  let attempt: Attempt | undefined;
  for (const selection of selections(recording, original)) {
    discard(logs);
    writeExcerpt(recording, original.sources, (line) => selection(line) && (fence?.(line) ?? true), logs);
    const replayed = await analyse(
      [...logs].map(([name, file]) => ({ name, stream: chunksOf(file) })),
      options,
    );
    // An expected chain allows further steps, so the comparison is made both ways.
    const compared = fence ? asFenced(replayed) : replayed;
    const lost = differences(diagnosisOf(original), compared);
    const gained = differences(diagnosisOf(compared), original).map(({ key, expected, actual }) => ({
      key,
      expected: actual,
      actual: expected,
    }));
    attempt = { replayed, differences: lost.length > 0 ? lost : gained };
    if (attempt.differences.length === 0) break;
  }
  return attempt as Attempt;
}

/** What the diagnosis ruled out must not fire later either. */
function ruledOut(analysis: Analysis, ids: readonly string[]): string[] {
  const fired = problemsOf(analysis).flatMap((problem) => problem.ids);
  const excluded = analysis.incidents.flatMap((incident) => incident.ruledOut.map(({ id }) => id));
  return [...new Set(excluded)].filter((id) => ids.includes(id) && !fired.includes(id));
}

/** Turns logs into a case for `sgltriage test`. Nothing is written unless the case gives the same diagnosis. */
export async function capture(
  inputs: readonly Input[],
  options: AnalyseOptions,
  { folder, force, incident }: { folder: string; force: boolean; incident?: number },
): Promise<Captured> {
  const opened = await openSession(options);
  const { sources, unreadable } = await resolveInputs(inputs, options, opened);
  requireReadable(unreadable);
  const { rules = [], hostMemoryGb, numaMemoryGb } = options;
  const ruleFiles = new Map(rules.map((file, index) => [`rules-${index + 1}.yaml`, file]));
  const obsolete = await earlierCase(
    folder,
    force,
    [...sources.map(({ name }) => name), ...rules],
    [...ruleFiles.keys()],
  );
  const logs = new Map<string, Spool<string>>();
  // The notes on finding the inputs are left behind, because no excerpt could repeat them.
  const session = new Session(opened.settings);
  const recording = new Recording(session);
  try {
    const read = await readSources(sources, session, { afterChunk: limitHeapGrowth });
    const whole = session.analysis(read, { series: false });
    requireReadable(whole.sources);
    if (whole.verdict === 'inconclusive') return { outcome: 'inconclusive' };
    const original = incident ? asFenced(withIncidentOnly(whole, incident)) : whole;
    const fence = incident ? fenceAround(whole, incident) : undefined;

    // The zone may have been inferred from lines that the excerpt lacks.
    const tz = options.tz ?? (original.clock.zone === 'UTC' ? undefined : original.clock.zone);
    const excerpt = await narrowestExcerpt(recording, original, { rules, tz, hostMemoryGb, numaMemoryGb }, logs, fence);
    const { replayed } = excerpt;
    if (excerpt.differences.length > 0) return { outcome: 'differs', differences: excerpt.differences };

    const files = new Map<string, FileContent>([...logs].map(([name, file]) => [name, chunksOf(file)]));
    for (const [name, file] of ruleFiles) files.set(name, [await readText(file)]);
    const absent = ruledOut(replayed, await knownIds(options));
    const expectation = expectationText({
      ...recordOf(replayed),
      absent: absent.length > 0 ? absent : undefined,
      rules: rules.length > 0 ? [...ruleFiles.keys()] : undefined,
      tz,
      hostMemory: hostMemoryGb,
      numaMemory: numaMemoryGb,
    });
    writeFiles(folder, new Map([...files, [EXPECTED_FILE, [expectation]]]), obsolete);
    return { outcome: 'written', original, replayed, files: [...files.keys()] };
  } finally {
    discard(logs);
    recording.close();
  }
}
