// Usage: npm run bench [-- NAME...]. Exits 1 when a target is missed. A comparison whose program is missing is skipped.
import {
  closeSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { hasOpenSearch, startOpenSearch } from '../test/support/opensearch.js';
import { journalOf, recordsOf, SHIPPERS, withCalm } from '../test/support/store-logs.js';
import {
  writeExport,
  writeGpuJournal,
  writeHugeLine,
  writeHugeTraceback,
  writeJournal,
  writeSmallFiles,
  writeStorm,
} from './journals.js';
import { CLI, diagnose, has, plan, race, speed as measureSpeed, timed, watchUntilRecovery } from './measure.js';

const MELTDOWN = { cause: 'unbounded-queue', failedTransfers: 22 };
const JOURNAL_REMOTE = '/lib/systemd/systemd-journal-remote';
const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-bench-'));
const file = path.join(folder, 'journal.log');

const sizeOf = ({ totals }) =>
  `${Math.round(statSync(file).size / 1e6)} MB, ${totals.lines.toLocaleString('en-US')} lines`;
const cost = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${Math.round(megabytes)} MB peak`;

function report(label, result, target = '', met = true) {
  console.log(`${label.padEnd(22)}${result}${target && `  [${met ? 'met' : 'MISSED'}: ${target}]`}`);
  if (!met) process.exitCode = 1;
}

/** Races lnav, mawk and rg on the journal in `file`. */
function againstRivals(label, mostOfLnav) {
  const formats = path.join(folder, 'formats/sglang');
  mkdirSync(formats, { recursive: true });
  copyFileSync(new URL('lnav-format.json', import.meta.url), path.join(formats, 'format.json'));
  const others = [
    ['lnav', '-n', '-I', folder, '-c', ';SELECT max(queue) FROM sglang_log', file],
    [
      'mawk',
      'match($0, /#queue-req: [0-9]+/) { q = substr($0, RSTART + 12, RLENGTH - 12) + 0; if (q > m) m = q } END { print m }',
      file,
    ],
    ['rg', '-c', '#queue-req', file],
  ].filter(([program]) => has(program) || report(program, 'skipped: not installed'));

  const options = { env: { ...process.env, HOME: folder, XDG_CONFIG_HOME: folder } };
  const [ours, ...theirs] = race(
    [() => diagnose([file], MELTDOWN), ...others.map((command) => () => timed(command, options))],
    11,
  );
  report(label, `${cost(ours)} on ${sizeOf(ours)}`);
  others.forEach(([program], index) => {
    const { seconds, stdout } = theirs[index];
    const { peakQueue, prefillBatches, decodeBatches } = ours.totals;
    const expected = program === 'rg' ? prefillBatches + decodeBatches : peakQueue;
    if (Number(stdout.match(/\d+/)) !== expected)
      throw new Error(`${program} says ${stdout}, but sgltriage says ${expected}`);
    const ratio = ours.seconds / seconds;
    const result = `${seconds.toFixed(2)} s; sgltriage takes ${ratio.toFixed(2)} times that`;
    if (program === 'lnav') report(program, result, `at most ${mostOfLnav}`, ratio <= mostOfLnav);
    else report(program, result);
  });
}

function rivals() {
  writeJournal(file, 350);
  againstRivals('PD journal', 0.8);
}

function gpu() {
  writeGpuJournal(file, 350);
  againstRivals('GPU-shaped journal', 1);
}

function scaling() {
  const [small, large] = [120, 1200].map((megabytes) => {
    writeJournal(file, megabytes);
    return race([() => diagnose([file], MELTDOWN)], 3)[0];
  });
  const ratio = large.seconds / small.seconds;
  report('1.2 GB', cost(large), 'under 200 MB', large.megabytes < 200);
  report('10 times the input', `${ratio.toFixed(1)} times the time`, 'at most 11', ratio <= 11);
}

function planning() {
  writeJournal(file, 350);
  const [diagnosed, planned] = race([() => diagnose([file], MELTDOWN), () => plan(file)], 3);
  const ratio = planned.seconds / diagnosed.seconds;
  const result = `${cost(planned)}, ${ratio.toFixed(1)} times the diagnosis`;
  report('plan', result, 'at most 3 times, under 300 MB', ratio <= 3 && planned.megabytes < 300);
}

function speed() {
  writeGpuJournal(file, 350);
  const [diagnosed, measured] = race([() => diagnose([file], MELTDOWN), () => measureSpeed(file)], 3);
  const ratio = measured.seconds / diagnosed.seconds;
  const result = `${cost(measured)}, ${ratio.toFixed(2)} times the diagnosis`;
  report('speed', result, 'at most 1.5 times, under 200 MB', ratio <= 1.5 && measured.megabytes < 200);
}

function pipes() {
  if (!has('journalctl') || !has(JOURNAL_REMOTE)) return report('journalctl', 'skipped: needs systemd-journal-remote');
  const journal = path.join(folder, 'bench.journal');
  timed([JOURNAL_REMOTE, '-o', journal, writeExport(path.join(folder, 'export'), writeJournal(file, 100))]);
  for (const mode of ['short', 'json']) {
    const print = () => {
      const output = openSync(file, 'w');
      const result = timed(['journalctl', '--file', path.join(folder, 'bench*.journal'), '-a', '-o', mode], {
        stdio: ['ignore', output, 'pipe'],
        env: { ...process.env, TZ: 'UTC' },
      });
      closeSync(output);
      return result;
    };
    const consume = () => timed(['sh', '-c', 'cat "$0" | "$1" "$2" -f json', file, process.execPath, CLI]);
    const [printed, consumed] = race([print, consume], 3);
    const { lines } = diagnose([file], MELTDOWN).totals;
    const rate = ({ seconds }) => Number((lines / seconds).toPrecision(2)).toLocaleString('en-US');
    const ratio = printed.seconds / consumed.seconds;
    report(
      `piped -o ${mode}`,
      `${rate(consumed)} lines/s, ${ratio.toFixed(1)} times journalctl's ${rate(printed)}`,
      'at least 2',
      ratio >= 2,
    );
  }
}

function storm() {
  writeStorm(file, 1_000_000);
  const result = diagnose([file], { cause: 'pd-peer-lost', failedTransfers: 1_000_000 });
  report('error storm', `${cost(result)} on ${sizeOf(result)}`, 'under 200 MB', result.megabytes < 200);
}

function fleet() {
  writeJournal(file, 350, 100);
  const result = diagnose([file], MELTDOWN);
  report('200 workers', `${cost(result)} on ${sizeOf(result)}`, 'under 200 MB', result.megabytes < 200);
}

async function files() {
  const logs = writeSmallFiles(path.join(folder, 'small'), 5000, 20);
  const [once, watched] = [diagnose([logs], MELTDOWN), await watchUntilRecovery([logs], MELTDOWN, 256)];
  const { lines } = once.totals;
  report(
    '5,000 files',
    `${cost(once)} on ${lines.toLocaleString('en-US')} lines`,
    'under 250 MB',
    once.megabytes < 250,
  );
  const met = watched.megabytes < 250 && watched.totals.lines === lines;
  report('watch on them', cost(watched), 'every line, under 250 MB and 256 descriptors', met);
}

function overlap() {
  const once = diagnose([writeJournal(file, 600)], MELTDOWN);
  copyFileSync(file, `${file}.copy`);
  const twice = diagnose([file, `${file}.copy`], MELTDOWN);
  rmSync(`${file}.copy`);
  const met = twice.totals.prefillBatches === once.totals.prefillBatches && twice.megabytes < 200;
  report('600 MB twice', cost(twice), 'counted once, under 200 MB', met);
}

async function store() {
  if (!hasOpenSearch) return report('OpenSearch', 'skipped: not installed (.ci/run installs it)');
  const minute = (number) => Date.UTC(2026, 5, 18, 20) + number * 60_000;
  const meltdown = recordsOf(readFileSync('fixtures/queue-meltdown/journal.log', 'utf8'));
  const records = withCalm(meltdown, minute(2), minute(4.5), 250_000);
  writeFileSync(file, journalOf(records));
  const server = await startOpenSearch(['-Xmx1g']);
  try {
    const flags = [
      '--store',
      await server.load('logs', records.map(SHIPPERS.fluentBitJournal)),
      '--since',
      '2026-05-01',
    ];
    const [whole, searched, all] = race(
      [[file], flags, [...flags, '--store-all']].map((args) => () => diagnose(args, MELTDOWN)),
      3,
    );
    const share = searched.fetched / records.length;
    const fetched = `${(100 * share).toFixed(1)}% of ${records.length.toLocaleString('en-US')} lines`;
    const met = share <= 0.1 && searched.incidents === whole.incidents;
    report('--store', `${cost(searched)}, ${fetched}`, "at most 10%, and the file's incident", met);
    report('--store-all', cost(all));
  } finally {
    await server.stop();
  }
}

function limits() {
  const check = (label, result) =>
    report(label, cost(result), 'under 10 s and 300 MB', result.seconds < 10 && result.megabytes < 300);
  check('200 MB line', diagnose([writeHugeLine(file, 200)], MELTDOWN));
  check(
    '2M-line traceback',
    diagnose([writeHugeTraceback(file, 2_000_000)], { cause: 'unhandled-exception', failedTransfers: 0 }),
  );
}

function startup() {
  const [bare, ours] = race(
    [
      () => timed([process.execPath, '-e', '0']),
      () => timed([process.execPath, CLI, 'fixtures/queue-meltdown/journal.log']),
    ],
    21,
  );
  const ratio = ours.seconds / bare.seconds;
  report(
    'small log',
    `${Math.round(ours.seconds * 1000)} ms, ${ratio.toFixed(1)} times node -e 0`,
    'at most 4',
    ratio <= 4,
  );
}

const parts = { rivals, gpu, scaling, planning, speed, pipes, storm, fleet, files, overlap, store, limits, startup };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
try {
  if (chosen.some((name) => !Object.hasOwn(parts, name))) {
    console.error(`The parts are ${Object.keys(parts).join(', ')}.`);
    process.exitCode = 2;
  } else {
    console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
    for (const name of chosen) await parts[name]();
  }
} finally {
  rmSync(folder, { recursive: true });
}
