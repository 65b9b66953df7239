import path from 'node:path';
import { analyse } from '../../session/analyse.js';
import { limitHeapGrowth } from '../../cli/heap.js';
import { writeWhole } from '../../cli/output-files.js';
import { EXPECTED_FILE, expectationText, findCases, type Case } from '../../gate/cases.js';
import {
  describeDiagnosis,
  differences,
  expectationSchema,
  recordOf,
  type Expectation,
} from '../../gate/expectation.js';
import { knownIds, mergeOptions, optionsIn, readText, requireKnownIds, requireReadable } from '../../gate/files.js';
import type { GateOutputFlags } from '../../gate/options.js';
import { checkGateOutput } from '../../gate/print/output.js';
import { problemsOf } from '../../gate/problems.js';
import { buildReport, cannotTell, type GateReport, type Result } from '../../gate/report.js';
import { STEP_IDS } from '../../session/steps.js';
import type { AnalyseOptions } from '../../session/inputs.js';
import { YamlFile } from '../../config/yaml-file.js';
import type { Analysis } from '../../model/analysis.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../text/wording.js';

interface LoadedCase extends Case {
  file: string;
  options: AnalyseOptions;
  written?: { text: string; expected: Expectation };
}

async function load(found: Case, flagOptions: AnalyseOptions): Promise<LoadedCase> {
  const file = path.join(found.folder, EXPECTED_FILE);
  if (!found.hasExpectation) return { ...found, file, options: flagOptions };
  const yaml = new YamlFile(file, await readText(file));
  const expected = yaml.parse(expectationSchema);
  const options = mergeOptions(optionsIn(file, expected), flagOptions);
  const ids = await knownIds(options);
  const causes = expected.incidents?.map(({ cause }) => cause);
  requireKnownIds(yaml, ids, 'incidents', causes, 'cause');
  requireKnownIds(yaml, ids, 'warnings', expected.warnings);
  requireKnownIds(yaml, [...ids, ...STEP_IDS], 'absent', expected.absent);
  return { ...found, file, options, written: { text: yaml.text, expected } };
}

function judge(id: string, expected: Partial<Expectation>, analysis: Analysis): Result {
  const found = differences(expected, analysis);
  if (found.length > 0) {
    const message = `${plural(found.length, 'difference')} (- expected, + actual)`;
    const evidence = problemsOf(analysis)[0]?.evidence ?? [];
    return { id, status: 'failed', message, differences: found, evidence };
  }
  return { id, status: 'passed', message: describeDiagnosis(analysis), evidence: [] };
}

async function replayCase({ folder, logs, file, options, written }: LoadedCase, update: boolean): Promise<Result> {
  if (logs.length === 0) return cannotTell(folder, `No *.log file beside ${EXPECTED_FILE}. Does .gitignore hide it?`);
  const analysis = await analyse(logs, { ...options, afterChunk: limitHeapGrowth });
  requireReadable(analysis.sources);
  if (analysis.totals.lines === 0) return cannotTell(folder, 'Its logs are empty.');
  // Any junk would meet `incidents: []`, and --update must not make junk the expectation.
  if (analysis.verdict === 'inconclusive' && written?.expected.verdict !== 'inconclusive') {
    const lost = written && judge(folder, written.expected, analysis);
    if (lost?.status === 'failed') return lost;
    return cannotTell(
      folder,
      'Its logs show too little to diagnose. If that is the point, write verdict: inconclusive.',
    );
  }
  const result = written && judge(folder, written.expected, analysis);
  if (!update || result?.status === 'passed')
    return result ?? cannotTell(folder, `No ${EXPECTED_FILE} beside its logs. --update writes one.`);

  const record = recordOf(analysis);
  await writeWhole(file, expectationText(record, written?.text));
  // `absent` is the author's word and is never rewritten, so it can still fail.
  const updated = judge(folder, { ...written?.expected, ...record }, analysis);
  const message = `${written ? 'updated' : 'wrote'} ${EXPECTED_FILE}; ${updated.message}`;
  return { differences: result?.differences, ...updated, message };
}

/** Replays every case under the folders. All expectation files are checked before any is rewritten. */
export async function replay(
  folders: readonly string[],
  options: AnalyseOptions,
  { update = false, ...flags }: { update?: boolean } & Partial<GateOutputFlags>,
): Promise<GateReport> {
  const cases: LoadedCase[] = [];
  for (const folder of folders) {
    const found = await findCases(path.normalize(folder).replace(/(?<=.)\/$/, ''));
    if (found.length === 0)
      throw new UsageError(
        `No cases under ${folder}. A case is a folder with *.log files and an ${EXPECTED_FILE}; sgltriage capture makes one.`,
      );
    for (const each of found) cases.push(await load(each, options));
  }
  await checkGateOutput(
    flags,
    cases.flatMap((each) => [...each.logs, each.file, ...(each.options.rules ?? [])]),
  );
  const results: Result[] = [];
  for (const each of cases) results.push({ ...(await replayCase(each, update)), file: each.file });
  const hint = !update && results.some(({ status }) => status === 'failed');
  return buildReport('test', results, hint ? ['If the new diagnosis is the right one, --update records it.'] : []);
}
