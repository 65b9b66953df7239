import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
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

const peakMegabytes = (stderr) => (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6;

function verified(args, { incidents, totals, sources }, { cause, failedTransfers }, stderr) {
  const found = incidents.map(({ rootCause }) => rootCause.id).join();
  if (found !== cause || totals.failedTransfers !== failedTransfers) {
    throw new Error(`Wrong answer for ${args}: ${found} with ${totals.failedTransfers} failed transfers`);
  }
  return {
    megabytes: peakMegabytes(stderr),
    totals,
    fetched: sources.reduce((sum, { lines }) => sum + lines, 0),
    incidents: JSON.stringify(incidents.map(({ start, end, state, impact }) => [start, end, state, impact])),
  };
}

/** Runs the diagnosis and fails unless it is right: a fast wrong answer is no result. */
export function diagnose(args, expected, options) {
  const { seconds, stdout, stderr } = timed(
    [process.execPath, '--import', REPORT_MEMORY, CLI, '-f', 'json', ...args],
    options,
  );
  return { seconds, ...verified(args, JSON.parse(stdout), expected, stderr) };
}

/** Runs `plan`, and fails unless it replays the meltdown and finds a limit for it. */
export function plan(file) {
  const { seconds, stdout, stderr } = timed([
    process.execPath,
    '--import',
    REPORT_MEMORY,
    CLI,
    'plan',
    '-f',
    'json',
    file,
  ]);
  const { recommended, reason } = JSON.parse(stdout);
  if (!recommended?.maxInFlight) throw new Error(`No plan for ${file}: ${reason}`);
  return { seconds, megabytes: peakMegabytes(stderr) };
}

export function speed(file) {
  const { seconds, stdout, stderr } = timed([
    process.execPath,
    '--import',
    REPORT_MEMORY,
    CLI,
    'speed',
    '-f',
    'json',
    file,
  ]);
  const { tpotMs, needs } = JSON.parse(stdout);
  if (!tpotMs) throw new Error(`No speed for ${file}: ${needs}`);
  return { seconds, megabytes: peakMegabytes(stderr) };
}

/** Runs `watch` with few file descriptors until it announces a recovery, and then some seconds more while it idles. */
export async function watchUntilRecovery(args, expected, descriptors) {
  const start = performance.now();
  const command = [process.execPath, '--import', REPORT_MEMORY, CLI, 'watch', '-f', 'json', ...args];
  const child = spawn('sh', ['-c', `ulimit -n ${descriptors} && exec "$@"`, 'sh', ...command]);
  const [stderr, closed] = [child.stderr.toArray(), once(child, 'close')];
  const giveUp = setTimeout(() => child.kill(), 600_000);
  let [seconds, last] = [NaN, {}];
  for await (const line of createInterface(child.stdout)) {
    last = JSON.parse(line);
    if (last.event !== 'incident-recovered' || seconds > 0) continue;
    seconds = (performance.now() - start) / 1000;
    setTimeout(() => child.kill(), 10_000);
  }
  clearTimeout(giveUp);
  await closed;
  const complaints = (await stderr).join('');
  if (!(seconds > 0) || !last.diagnosis) throw new Error(`watch announced no recovery: ${complaints}`);
  return { seconds, ...verified(args, last.diagnosis, expected, complaints) };
}
