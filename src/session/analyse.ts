import type { ReadOptions } from '../input/read-sources.js';
import type { Analysis } from '../model/analysis.js';
import { openSession, readInputs, type AnalyseOptions, type Input } from './inputs.js';

export async function analyse(
  inputs: Input | readonly Input[],
  options: AnalyseOptions & ReadOptions = {},
): Promise<Analysis> {
  const session = await openSession(options);
  return session.analysis(await readInputs([inputs].flat(), options, session));
}
