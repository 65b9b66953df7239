// Types only, so that a diagnosis never pays for loading zod.
import type { z } from 'zod';
import type * as schema from './schema.js';

export type Analysis = z.infer<typeof schema.analysisSchema>;
export type Incident = z.infer<typeof schema.incidentSchema>;
export type Measured = z.infer<typeof schema.measuredSchema>;
export type Latency = z.infer<typeof schema.latencySchema>;
export type Step = z.infer<typeof schema.stepSchema>;
export type Evidence = z.infer<typeof schema.evidenceSchema>;
export type Action = z.infer<typeof schema.actionSchema>;
export type Warning = z.infer<typeof schema.warningSchema>;
export type WorkerSummary = z.infer<typeof schema.workerSchema>;
export type Health = WorkerSummary['health'];
export type Unexplained = Analysis['unexplained'][number];
export type Doubt = Analysis['doubts'][number];
export type Note = Analysis['notes'][number];
export type SourceSummary = Analysis['sources'][number];
export type PlanRow = z.infer<typeof schema.planRowSchema>;
export type Fleet = z.infer<typeof schema.fleetSchema>;
export type PeerDifference = z.infer<typeof schema.differenceSchema>;
