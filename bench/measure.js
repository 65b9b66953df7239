import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export function has(program) {
  return spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;
}

export function timed([program, ...args], options = {}) {
  const start = performance.now();
  const { stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  if (error) throw error;
  return { seconds: (performance.now() - start) / 1000, stdout, stderr };
}

/** The best time of each command. They take turns, and other load on the machine only ever adds time. */
export function race(commands, rounds) {
  const results = commands.map(() => []);
  for (let round = 0; round < rounds; round++) commands.forEach((run, index) => results[index].push(run()));
  return results.map((runs) => runs.sort((a, b) => a.seconds - b.seconds)[0]);
}

/** Runs the diagnosis and fails unless it is right: a fast wrong answer is no result. */
export function diagnose(args, { cause, failedTransfers }, options) {
  const { seconds, stdout, stderr } = timed(
    [process.execPath, '--import', REPORT_MEMORY, CLI, '-f', 'json', ...args],
    options,
  );
  const { incidents, totals } = JSON.parse(stdout);
  const found = incidents.map(({ rootCause }) => rootCause.id).join();
  if (found !== cause || totals.failedTransfers !== failedTransfers) {
    throw new Error(`Wrong answer for ${args}: ${found} with ${totals.failedTransfers} failed transfers`);
  }
  return { seconds, megabytes: (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6, totals };
}
