import { analyse as analyseInputs } from './session/analyse.js';
import type { AnalyseOptions, Input } from './session/inputs.js';
import type { Analysis } from './model/analysis.js';

export type { Action, Analysis, Evidence, Incident, Step, Warning, WorkerSummary } from './model/analysis.js';
export { analysisSchema } from './model/schema.js';
export { plan, type PlanOptions } from './commands/plan/plan.js';
export type { Plan } from './commands/plan/schema.js';
export { renderReport, type ReportFormat, type ReportOptions } from './commands/report/report.js';
export type { AnalyseOptions, Input };

/**
 * Diagnoses logs. An input that cannot be read is named in `sources[].error`, and the rest is still analysed.
 * A wrong option rejects with an error whose `name` is `UsageError`.
 */
export const analyse: (inputs: Input | readonly Input[], options?: AnalyseOptions) => Promise<Analysis> = analyseInputs;
