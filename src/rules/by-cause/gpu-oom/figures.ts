import type { Match } from '../../../model/observed.js';
import { parseGigabytes } from '../../../text/quantities.js';
import { figures } from '../../errors/exceptions.js';

const SIZE = String.raw`([\d.]{1,12} [KMGT]iB)`;
const sized = (pattern: string): RegExp => new RegExp(pattern.replaceAll('#', SIZE));
const WANTED = sized('Tried to allocate #');
const FREE = sized('# (?:is )?free');
const TOTAL = sized('total capac\\w{2,3} of #|# total capacity');
const OWN = sized('this process has # memory');
const ALLOCATED = sized('# (?:is|already) allocated');
const UNUSED = sized('# is reserved by PyTorch but');
const RESERVED = sized('# reserved in total');

/** What PyTorch's allocator says of the device, in GB. NaN where it does not say. */
export interface DeviceMemory {
  wanted: number;
  free: number;
  total: number;
  /** Reserved by PyTorch, in pieces too small to use. */
  fragmented: number;
  /** Held outside this process's PyTorch allocator, or outside the process where the message tells them apart. */
  elsewhere: number;
}

export function deviceMemory(match: Match): DeviceMemory {
  const read = (pattern: RegExp): number => parseGigabytes(figures(match, pattern).find(Boolean) ?? '');
  const [free, total, allocated] = [read(FREE), read(TOTAL), read(ALLOCATED)];
  const fragmented = read(UNUSED) || read(RESERVED) - allocated;
  return {
    wanted: read(WANTED),
    free,
    total,
    fragmented,
    elsewhere: total - free - (read(OWN) || allocated + fragmented),
  };
}

export function describeGpuOom(match: Match): string {
  const [wanted] = figures(match, WANTED);
  const [device] = figures(match, /\b([GN]PU \d+)/);
  const [free] = figures(match, FREE);
  const [kind = 'GPU'] = figures(match, /\b([A-Z]{3,4}) out of memory/);
  return wanted
    ? `${kind} out of memory: ${wanted} wanted${device ? ` on ${device}` : ''}${free ? `, ${free} free` : ''}`
    : match.text;
}
