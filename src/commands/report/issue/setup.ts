// What the issue says of the server that it is about.
import { mayBeScaled, releaseAndFlags } from '../../../deployment/deployment.js';
import { namedRange } from '../../../deployment/release.js';
import type { Incident, WorkerSummary } from '../../../model/analysis.js';
import { formatNumber } from '../../../text/wording.js';

export type SetupDetails = NonNullable<Incident['details']>;

const VENDORS: Record<SetupDetails['vendor'], string | null> = {
  nvidia: 'NVIDIA',
  amd: 'AMD',
  ascend: 'Ascend',
  other: null,
  unknown: null,
};

/** With no incident to go by, the latest arguments line is all there is. */
export function detailsOfWorker(worker: WorkerSummary | undefined): SetupDetails {
  const { release, vendor, flags } = releaseAndFlags(worker?.config ?? null);
  return {
    release: namedRange(release),
    vendor,
    mode: worker && worker.role !== 'router' ? worker.role : 'unknown',
    gpuMemoryGb: null,
    modelClass: null,
    flags: Object.fromEntries(flags),
    errors: [],
    stacks: [],
    lastBatches: [],
  };
}

/** Without a value that SGLang may have scaled before it printed it: passed again, it would be scaled twice. */
export function flagsToPass({ flags }: SetupDetails, worker: WorkerSummary | undefined): SetupDetails['flags'] {
  const deployment = { ...releaseAndFlags(worker?.config ?? null), flags: new Map(Object.entries(flags)) };
  return Object.fromEntries(Object.entries(flags).filter(([flag]) => !mayBeScaled(deployment, flag)));
}

/** A worker on the other side of a PD pair, one that the incident touched if there is one. */
export function otherSide(
  { mode }: SetupDetails,
  workers: readonly WorkerSummary[],
  incident?: Incident,
): WorkerSummary | undefined {
  const peers = workers.filter(({ role, config }) => config && role === (mode === 'prefill' ? 'decode' : 'prefill'));
  return peers.find(({ name }) => incident?.impact.workers.some((each) => each.name === name)) ?? peers[0];
}

export function deviceName({ vendor, flags }: SetupDetails): string | null {
  return VENDORS[vendor] ?? (vendor === 'other' ? String(flags['--device']).toUpperCase() : null);
}

/** `TP8 DP8 PD decode`. */
export function layout({ flags, mode }: SetupDetails): string {
  const sizes = ['tp', 'dp', 'pp', 'ep'].flatMap((kind) => {
    const size = Number(flags[`--${kind}-size`]);
    return size > 1 ? `${kind.toUpperCase()}${size}` : [];
  });
  const nodes = Number(flags['--nnodes']) > 1 ? [`${flags['--nnodes']} nodes`] : [];
  const side = mode === 'prefill' || mode === 'decode' ? [`PD ${mode}`] : [];
  return [sizes.join(' '), ...nodes, ...side].filter(Boolean).join(', ');
}

export function describeRelease({ release: { from, to, between } }: SetupDetails, oldest: string): string {
  if (between) return `a build between ${from} and ${to} (inferred from its arguments)`;
  if (from === oldest && to === null) return 'not shown by the log';
  const range =
    to === null ? `${from} or later` : to === from ? `${from}, or a build just after it` : `${from} to ${to}`;
  return `${range} (inferred: SGLang does not log its version)`;
}

export function describeHardware(details: SetupDetails): string {
  const { gpuMemoryGb } = details;
  const memory = gpuMemoryGb === null ? [] : [`${formatNumber(gpuMemoryGb)} GB free on a device before loading`];
  return [deviceName(details) ?? 'vendor not shown by the log', ...memory].join(', ');
}
