import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, inputPaths } from '../../cli/read-logs.js';
import { complain, complainOfUnreadable, EXIT, exitStatusOf, terminalOptions } from '../../cli/terminal.js';
import { openSession } from '../../session/inputs.js';
import { renderTerminal } from '../../print/verdict.js';
import type { Analysis } from '../../model/analysis.js';
import { UsageError } from '../../util/errors.js';
import { changeLine, endingJson, endingSummary } from './changes.js';
import { LiveScreen } from './live-screen.js';
import { renderLiveView } from './live-view.js';
import type { MetricsServer } from './metrics-server.js';
import { CatchUp } from './replay.js';
import type { WatchEvent } from './status.js';
import { sourcesToFollow, watch } from './watch.js';
import { Watcher } from './watcher.js';

export interface WatchFlags extends InputFlags {
  format: 'text' | 'json';
  silence: number;
  keep: number;
  metricsPort?: number;
  metricsHost?: string;
}

const LOOPBACK = '127.0.0.1';
const DEFAULT_HEIGHT = 24;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

async function startMetrics(watcher: Watcher, { metricsPort, metricsHost }: WatchFlags): Promise<MetricsServer | null> {
  if (metricsPort === undefined) {
    if (metricsHost !== undefined) throw new UsageError('--metrics-host has no effect alone. Add --metrics-port.');
    return null;
  }
  const { serveMetrics } = await import('./metrics-server.js');
  // An empty host, as from an unset variable, would mean every interface.
  const server = await serveMetrics(watcher, metricsPort, metricsHost || LOOPBACK);
  complain(`Serving metrics at ${server.url}`);
  return server;
}

function conclude(analysis: Analysis, stopped: boolean, { format }: WatchFlags): void {
  const unreadable = complainOfUnreadable(analysis);
  // Being told to stop is no failure, to systemd or to anyone else.
  process.exitCode = stopped ? EXIT.ok : unreadable ? EXIT.usage : exitStatusOf(analysis);
  if (unreadable && analysis.totals.lines === 0) return;
  if (format === 'json') process.stdout.write(endingJson(analysis, stopped));
  else process.stdout.write(`${endingSummary(stopped)}\n\n${renderTerminal(analysis, terminalOptions())}`);
}

export async function runWatch(paths: string[], flags: WatchFlags): Promise<void> {
  const { stdout } = process;
  const options = analyseOptions(flags);
  const inputs = inputPaths(paths, flags);
  const session = await openSession(options);
  const stop = new AbortController();
  const sources = await sourcesToFollow(inputs, options, session, stop.signal);
  const live = flags.format === 'text' && stdout.isTTY && process.env.TERM !== 'dumb';

  const print = (change: WatchEvent): void => {
    if (flags.format === 'json') stdout.write(`${JSON.stringify(change)}\n`);
    else if (!live) stdout.write(changeLine(change, watcher.clock));
  };
  const watcher = new Watcher(session, {
    silenceSeconds: flags.silence,
    keepSeconds: flags.keep,
    wallClock: () => performance.now(),
    replay: new CatchUp(Date.now),
    onChange: print,
  });
  let stopped = false;
  const interrupt = (): void => {
    stopped = true;
    stop.abort();
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);
  const server = await startMetrics(watcher, flags);
  const screen = live ? new LiveScreen(stdout) : null;
  const draw = (): void =>
    screen?.draw(renderLiveView(watcher.status(), { ...terminalOptions(), height: stdout.rows || DEFAULT_HEIGHT }));

  let analysis: Analysis;
  try {
    draw();
    analysis = await watch(sources, watcher, stop, draw);
  } finally {
    screen?.close();
    server?.close();
    for (const signal of SIGNALS) process.off(signal, interrupt);
    // A pipe that is still open would keep the process alive.
    if (inputs.includes('-')) process.stdin.destroy();
  }
  // The live view has gone with its screen, and its history should stay.
  if (live)
    for (const change of watcher.status().recentChanges)
      stdout.write(changeLine({ ...change, action: undefined, team: undefined }, analysis.clock));
  conclude(analysis, stopped, flags);
}
