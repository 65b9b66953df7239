import { LIMITS } from '../../model/limits.js';
import type { Moment } from '../../model/entry.js';
import type { Episode } from '../../model/observed.js';
import { groupBy } from '../../util/group-by.js';
import { BACKLOG, checkedAgainstDrain } from '../load/backlog.js';
import { prune } from '../../util/prune.js';
import type { WorkerState } from './worker.js';

const checked = (episode: Episode): Episode =>
  episode.detectorId === BACKLOG.id ? checkedAgainstDrain(episode) : episode;

/** The episodes that are over. */
export class Episodes {
  private ended: Episode[] = [];

  add(episode: Episode): void {
    if (this.ended.length >= LIMITS.episodes)
      this.keepOnly(prune(this.ended, ({ peak, lines }) => peak.level * Math.sqrt(lines)));
    this.ended.push(episode);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    this.keepOnly(this.ended.filter(({ last }) => isRecent(last)));
  }

  /** With those still under way, and each backlog checked against its drain. The clocks must be aligned. */
  list(workers: readonly WorkerState[]): Episode[] {
    const all = [...this.ended, ...workers.flatMap((worker) => worker.schedulers.unfinishedEpisodes())];
    const pairs = all.map((estimated) => ({ estimated, checked: checked(estimated) }));
    const backlogs = groupBy(
      pairs.filter(({ estimated }) => estimated.detectorId === BACKLOG.id),
      ({ estimated }) => estimated.worker,
    );
    for (const worker of workers) worker.schedulers.settleBacklog(backlogs.get(worker) ?? []);
    return pairs.map((pair) => pair.checked);
  }

  private keepOnly(kept: Episode[]): void {
    const staying = new Set(kept);
    for (const episode of this.ended)
      if (!staying.has(episode)) (episode.worker as WorkerState).schedulers.keepPeakOf(checked(episode));
    this.ended = kept;
  }
}
