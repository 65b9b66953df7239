import type { Note } from '../model/analysis.js';
import type { Config } from '../model/event.js';
import type { Worker } from '../model/observed.js';
import { listed } from '../text/wording.js';
import { isServer } from '../track/history/history.js';

function hasMode({ role }: Worker, { disaggregation_mode: mode }: Config): boolean {
  return role === 'unknown' || role === (mode === 'prefill' || mode === 'decode' ? mode : 'unified');
}

/** Saved replies of /server_info. Each gives its flags to the one server that it fits and whose log lacks them. */
export class ServerReplies {
  private readonly configs = new Map<string, Config>();

  add(source: string, config: Config): void {
    this.configs.set(source, config);
  }

  /** May be called again as the log grows. */
  apply(workers: readonly Worker[]): Note[] {
    return [...this.configs].map(([source, config]) => {
      const fitting = workers.filter(
        (worker) =>
          isServer(worker) && hasMode(worker, config) && worker.runs.every((run) => (run.config ?? config) === config),
      );
      const words = `-${source.replace(/[^a-z\d]+/gi, '-')}-`;
      const named = fitting.filter(({ name }) => words.includes(`-${name.replace(/[^a-z\d]+/gi, '-')}-`));
      const [worker, ...others] = named.length > 0 ? named : fitting;
      const note = (text: string): Note => ({ id: 'server-info', text });
      if (workers.length === 0) return note(`${source} holds a server's flags only. Pass its log as well.`);
      if (!worker) return note(`${source} was not used: no server of its mode lacks its flags in the log.`);
      if (others.length > 0) {
        const names = listed(fitting.slice(0, 3).map(({ name }) => name));
        return note(`${source} was not used: it fits several servers, such as ${names}. Name the file after its own.`);
      }
      for (const run of worker.runs) run.config = config;
      return note(`The flags of ${worker.name} are from ${source}, as they were when it was saved.`);
    });
  }
}
