import { LIMITS } from '../../model/limits.js';
import { momentOf, type Entry } from '../../model/entry.js';
import type { LogState } from '../../model/observed.js';

/** Which hosts and times the kernel's lines cover. They rule nothing out for any other. */
export class KernelLogs {
  private readonly byKey = new Map<string, LogState['kernelLogs'][number]>();

  add(entry: Entry): void {
    const {
      source,
      origin: { host },
    } = entry;
    const known = this.byKey.get(`${source}\n${host}`);
    const hasGpuDriver = known?.hasGpuDriver || /NVRM: |amdgpu/.test(entry.message);
    if (known) Object.assign(known, { last: momentOf(entry), hasGpuDriver });
    else if (this.byKey.size < LIMITS.workers)
      this.byKey.set(`${source}\n${host}`, {
        source,
        host,
        first: momentOf(entry),
        last: momentOf(entry),
        hasGpuDriver,
      });
  }

  list(): LogState['kernelLogs'] {
    return [...this.byKey.values()];
  }
}
