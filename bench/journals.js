// Simulated journals for the benchmark, in journalctl's short form.
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import path from 'node:path';

const MELTDOWN = readFileSync(new URL('../fixtures/queue-meltdown/journal.log', import.meta.url), 'utf8');
const MELTDOWN_BEGINS = Date.UTC(2026, 5, 18, 20) / 1000;
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

let seed = 1;
const random = (below) => Math.floor(((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) / 2 ** 32) * below);
const digits = (count) => Array.from({ length: count }, () => random(10)).join('');
const hex = (count) =>
  Array.from({ length: count / 4 }, () => (65_536 + random(65_536)).toString(16).slice(1)).join('');

function stampsAt(second) {
  const iso = new Date(second * 1000).toISOString();
  return {
    journal: `${MONTHS[Number(iso.slice(5, 7)) - 1]} ${iso.slice(8, 10)} ${iso.slice(11, 19)}`,
    own: `${iso.slice(0, 10)} ${iso.slice(11, 19)}`,
  };
}

const OTHER_LINES = [
  () =>
    `[fused_moe] using 2stage default for (256, ${random(4096)}, 7168, 512, 257, 9, 'ActivationType.Silu', 'torch.bfloat16')`,
  () => `DeepGEMM JIT code generation <gemm_fp8_fp8_bf16_nt>: M=${random(8192)}, N=1536, K=7168. Please wait.`,
  () =>
    `Using configuration from /opt/sglang/configs/N=${random(8192)},K=7168,device_name=NVIDIA_H200.json for W8A8 Block FP8 kernel.`,
  () => `Registering detokenizer ipc_name='ipc:///tmp/tmp${hex(8)}' in SocketMapping...`,
];

/** One request through a PD pair: about 31% access lines, 28% batch lines, 28% router lines and 14% others. */
function request({ journal, own }, host, withRouter) {
  const by = (service, pid, rest) => `${journal} ${host} serve_${service}.sh[${pid}]: ${rest}\n`;
  const access = (path) =>
    `[${own}] INFO:     10.0.${random(4)}.${random(250)}:${32_768 + random(28_000)} - "${path} HTTP/1.1" 200 OK`;
  const span = `${own}  INFO http_request{method=POST uri=/v1/chat/completions version=HTTP/1.1 module="smg" request_id="chatcmpl-${hex(24)}"`;
  const usage = `full token usage: 0.${digits(1)}0`.replace('0.9', '0.1');
  const tokens = 100 + random(400);
  return [
    withRouter ? by('router', 31_200, `${span}}: smg::request: src/middleware.rs:357: started processing request`) : '',
    by('prefill', 32_000, access('POST /v1/chat/completions')),
    by('decode', 31_600, access('POST /v1/chat/completions')),
    withRouter
      ? by(
          'router',
          31_200,
          `${span} status_code=200 latency=${random(90_000)}}: smg::response: src/middleware.rs:402: finished processing request`,
        )
      : '',
    by(
      'prefill',
      32_110,
      `[${own} TP0] Prefill batch, #new-seq: 1, #new-token: ${tokens}, #cached-token: ${random(64)}, ${usage}, swa token usage: 0.0${digits(1)}, #running-req: 0, #queue-req: ${random(3)}, #pending-token: ${random(900)}, #bootstrap-req: ${random(2)}, #inflight-req: 1, cuda graph: False, input throughput (token/s): ${3200 + random(200)}.${digits(2)}`,
    ),
    by(
      'decode',
      31_710,
      `[${own} TP0] Decode batch, #running-req: ${16 + random(4)}, #full token: ${random(90_000)}, ${usage}, #swa token: ${random(9000)}, swa token usage: 0.0${digits(1)}, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: ${random(3)}, #retracted-req: 0, cuda graph: True, gen throughput (token/s): ${700 + random(90)}.${digits(2)}, #queue-req: 0`,
    ),
    random(4) === 0 ? by('prefill', 32_000, access('GET /health')) : '',
    // As in real logs, native libraries print without SGLang's stamp, and now and then a line is not ASCII.
    by(
      'prefill',
      32_111,
      `${random(4) === 0 ? '[aiter]' : `[${own} TP1]`} ${OTHER_LINES[random(OTHER_LINES.length)]()}`,
    ),
    random(100) === 0 ? by('decode', 31_710, `[${own} TP0] Kernel tuned in ${random(900)} µs`) : '',
  ].join('');
}

function write(file, produce) {
  seed = 1;
  const descriptor = openSync(file, 'w');
  let pending = '';
  produce((text) => {
    pending += text;
    if (pending.length < 2 ** 20) return;
    writeSync(descriptor, pending);
    pending = '';
  });
  writeSync(descriptor, pending);
  closeSync(descriptor);
  return file;
}

/** The meltdown begins with a start, and a start with no stop before it is a death. */
function stopOf(host) {
  const { journal, own } = stampsAt(MELTDOWN_BEGINS - 1);
  const stop = (service) => `${journal} ${host} serve_${service}: [${own}] INFO:     Shutting down\n`;
  return stop('prefill.sh[32000]') + stop('decode.sh[31600]');
}

/** Quiet traffic of about this size on `hosts` PD pairs, five requests a second on each, and then the meltdown. */
export function writeJournal(file, megabytes, hosts = 1) {
  const BYTES_PER_REQUEST = hosts === 1 ? 1690 : 1160;
  const seconds = Math.ceil((megabytes * 1e6) / (BYTES_PER_REQUEST * 5 * hosts));
  return write(file, (add) => {
    for (let second = MELTDOWN_BEGINS - seconds; second < MELTDOWN_BEGINS; second++) {
      const stamps = stampsAt(second);
      for (let turn = 0; turn < 5 * hosts; turn++)
        add(request(stamps, `gpu${String((turn % hosts) + 1).padStart(2, '0')}`, hosts === 1));
    }
    add(stopOf('gpu01') + MELTDOWN);
  });
}

const DP_RANKS = 8;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const tagsOf = (rank) => ` DP${rank} TP${rank} EP${rank}`;

/** A start on GPUs: its arguments, each rank's kernel builds in lines of 7 KB, and the bars of loading and capture. */
function gpuStart(say) {
  const settings = times(350, (index) => `setting_${index}=${['None', 'False', random(4096), "'auto'"][index % 4]}`);
  say(
    `server_args=ServerArgs(model_path='/models/moe', host='0.0.0.0', port=30000, api_key=None, tp_size=8, dp_size=8, enable_dp_attention=True, disaggregation_mode='null', decode_log_interval=40, ${settings.join(', ')})`,
  );
  for (let rank = 0; rank < DP_RANKS; rank++) {
    say('Load weight begin. avail mem=186.20 GB', rank);
    for (let kernel = 0; kernel < 6; kernel++) {
      const sources = times(130, () => `'/opt/kernels/csrc/attention/tile_${hex(12)}.cuh'`);
      say(`building kernel_${hex(32)} with options = {'dtype': 'bf16', 'sources': [${sources.join(', ')}]}`, rank);
    }
    for (let line = 0; line < 30; line++) say(OTHER_LINES[line % OTHER_LINES.length](), rank);
    say('Load weight end. type=MoeForCausalLM, dtype=torch.bfloat16, avail mem=104.31 GB, mem usage=81.89 GB.', rank);
  }
  for (let done = 0; done <= 100; done++)
    say(`Capturing batches (bs=${512 - 5 * done}): ${done}%|${'█'.repeat(done / 10).padEnd(10)}| ${done}/100`, 0);
  say('The server is fired up and ready to roll!');
}

/** One second of a DP server under load: each rank decodes, and two requests come and go. */
function gpuSecond(say) {
  const usage = `token usage: 0.${1 + random(3)}${digits(1)}`;
  for (let rank = 0; rank < DP_RANKS; rank++)
    say(
      `Decode batch, #running-req: ${30 + random(4)}, #token: ${90_000 + random(9000)}, ${usage}, accept len: 2.${digits(2)}, accept rate: 0.6${digits(1)}, cuda graph: True, gen throughput (token/s): ${1200 + random(90)}.${digits(2)}, #queue-req: 0`,
      rank,
    );
  for (let turn = 0; turn < 2; turn++) {
    say(
      `Prefill batch, #new-seq: 1, #new-token: ${900 + random(400)}, #cached-token: ${random(64)}, ${usage}, #running-req: ${30 + random(4)}, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): ${300 + random(40)}.${digits(2)}`,
      random(DP_RANKS),
    );
    say(`INFO:     10.0.0.${random(250)}:${32_768 + random(28_000)} - "POST /generate HTTP/1.1" 200 OK`);
  }
}

/** The shape of logs from real GPUs: a server with DP ranks that is started anew each hour. Then the meltdown. */
export function writeGpuJournal(file, megabytes) {
  const [HOUR, BYTES_PER_HOUR] = [3600, 10.6e6];
  return write(file, (add) => {
    for (let hour = Math.ceil((megabytes * 1e6) / BYTES_PER_HOUR); hour > 0; hour--) {
      const pid = 100_000 - 100 * hour;
      for (let second = 0; second < HOUR; second++) {
        const { journal, own } = stampsAt(MELTDOWN_BEGINS - hour * HOUR + second);
        const say = (message, rank = -1) =>
          add(`${journal} gpu02 serve_moe.sh[${pid + rank + 1}]: [${own}${rank < 0 ? '' : tagsOf(rank)}] ${message}\n`);
        if (second === 0) gpuStart(say);
        else if (second < HOUR - 1) gpuSecond(say);
        else say('INFO:     Shutting down');
      }
    }
    add(MELTDOWN);
  });
}

/** A file of `requests` quiet requests for each of 50 PD pairs and each span of time, and then one with the meltdown. */
export function writeSmallFiles(folder, files, requests) {
  const HOSTS = 50;
  seed = 1;
  mkdirSync(folder);
  for (let number = 0; number < files - 1; number++) {
    const begins = MELTDOWN_BEGINS - requests * (1 + Math.floor(number / HOSTS));
    const host = `node${number % HOSTS}`;
    const lines = Array.from({ length: requests }, (_, turn) => request(stampsAt(begins + turn), host, false));
    writeFileSync(path.join(folder, `${host}-${begins}.log`), lines.join(''));
  }
  writeFileSync(path.join(folder, 'last.log'), MELTDOWN);
  return folder;
}

/** Every request fails, and each of eight ranks says so. */
export function writeStorm(file, requests) {
  return write(file, (add) => {
    for (let number = 0; number < requests; number++) {
      const { journal, own } = stampsAt(MELTDOWN_BEGINS + Math.floor(number / 200));
      const room = `${1 + random(8)}${digits(11)}${String(number).padStart(7, '0')}`;
      const rest = `decode_req.req.rid='${hex(32)}' decode_req.req.bootstrap_room=${room} with exception KVTransferError(bootstrap_room=${room}): Lost connection with prefill instance (bootstrap_addr: 10.0.0.2:8998)`;
      for (let rank = 0; rank < 8; rank++)
        add(
          `${journal} gpu01 serve_decode.sh[${41_710 + rank}]: [${own} TP${rank}] Decode transfer failed for request rank=${rank} ${rest}\n`,
        );
    }
  });
}

export function writeHugeLine(file, megabytes) {
  return write(file, (add) => {
    for (let written = 0; written < megabytes; written++) add('x'.repeat(1e6));
    add(`\n${MELTDOWN}`);
  });
}

export function writeHugeTraceback(file, lines) {
  return write(file, (add) => {
    add('[2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):\n');
    for (let frame = 0; frame < lines / 2; frame++)
      add(`  File "/opt/sglang/srt/layers/moe.py", line ${frame}, in forward\n    return self.forward(x)\n`);
    add('RecursionError: maximum recursion depth exceeded\n');
  });
}

/** What journald adds to every line that a service prints. */
function trustedFields(ident) {
  const unit = `sglang-${ident.replace(/^serve_|\.sh$/g, '')}.service`;
  const fields = {
    ...{ PRIORITY: 6, SYSLOG_FACILITY: 3, _UID: 0, _GID: 0, _CAP_EFFECTIVE: '1ffffffffff', _RUNTIME_SCOPE: 'system' },
    ...{
      _COMM: 'python3',
      _EXE: '/usr/bin/python3.12',
      _CMDLINE: 'python3 -m sglang.launch_server --model-path /models/DeepSeek-V4-Flash --tp-size 4',
    },
    ...{ _SYSTEMD_UNIT: unit, _SYSTEMD_CGROUP: `/system.slice/${unit}`, _SYSTEMD_SLICE: 'system.slice' },
    ...{ _MACHINE_ID: '2'.repeat(32), _STREAM_ID: '3'.repeat(32), _SYSTEMD_INVOCATION_ID: '4'.repeat(32) },
  };
  return Object.entries(fields)
    .map(([key, value]) => `${key}=${value}\n`)
    .join('');
}

/** A short-form journal in the export format, which systemd-journal-remote turns into a journal file. */
export function writeExport(file, shortForm) {
  return write(file, (add) => {
    let number = 0;
    for (const [, clock, host, ident, pid, message] of readFileSync(shortForm, 'utf8').matchAll(
      /^(.{15}) (\S+) ([^[]+)\[(\d+)\]: (.*)$/gm,
    )) {
      const micros = Date.parse(`${clock} 2026 UTC`) * 1000 + (number++ % 1000);
      add(
        `__REALTIME_TIMESTAMP=${micros}\n__MONOTONIC_TIMESTAMP=${number}\n_BOOT_ID=${'1'.repeat(32)}\n_TRANSPORT=stdout\n_HOSTNAME=${host}\nSYSLOG_IDENTIFIER=${ident}\n_PID=${pid}\n${trustedFields(ident)}MESSAGE=${message}\n\n`,
      );
    }
  });
}
