import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { causePage, listCauses } from '../../session/cause-list.js';
import { openSession, readInputs } from '../../session/inputs.js';
import { Session } from '../../session/session.js';
import { UsageError } from '../../util/errors.js';
import { answerFor } from './answer.js';
import { renderAnswer, renderCauseList, renderPage } from './print.js';

export interface ExplainFlags extends InputFlags {
  format: 'text' | 'json';
}

function print({ format }: ExplainFlags, data: object, text: string): void {
  process.stdout.write(format === 'json' ? `${JSON.stringify(data, null, 2)}\n` : text);
}

async function lookFor(id: string, paths: string[], flags: ExplainFlags): Promise<void> {
  const options = analyseOptions(flags);
  const { settings } = await openSession(options);
  const rule = settings.rules.find((each) => each.id === id);
  if (!rule) throw new UsageError(`"${id}" is no cause to look for in logs. sgltriage explain lists the causes.`);
  // The same diagnosis, with this cause as the suspect in every incident.
  const session = new Session({
    ...settings,
    rules: settings.rules.map((each) => ({ ...each, lookalikes: [rule.id] })),
  });
  const sources = await whileReading((reading) =>
    readInputs(inputPaths(paths, flags), { ...options, ...reading }, session),
  );
  const analysis = session.analysis(sources, { series: false });
  complainOfEmptyUnits(analysis.sources, flags);
  if (complainOfUnreadable(analysis)) {
    process.exitCode = EXIT.usage;
    if (analysis.totals.lines === 0) return;
  }
  const answer = session.mask.release(answerFor(rule, analysis, session.observed()));
  print(flags, answer, renderAnswer(answer, analysis, terminalOptions()));
}

export async function runExplain(id: string | undefined, paths: string[], flags: ExplainFlags): Promise<void> {
  const { rules = [] } = analyseOptions(flags);
  const causes = (await listCauses(rules)).map(({ id, title, kind }) => ({ id, title, kind }));
  if (id === undefined) return print(flags, { causes }, renderCauseList(causes, terminalOptions()));
  // It also refuses an unknown id, before any log is read.
  const page = await causePage(id, rules);
  if (paths.length > 0 || (flags.unit ?? flags.selector ?? flags.store ?? flags.since ?? flags.until) !== undefined)
    return lookFor(id, paths, flags);
  print(flags, { id, ...causes.find((cause) => cause.id === id), page }, renderPage(page, terminalOptions()));
}
