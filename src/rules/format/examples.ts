import type { Example } from './schema.js';

const at = (second: number, message: string, rank = ''): string =>
  `[2026-06-18 20:00:${String(second).padStart(2, '0')}${rank && ` ${rank}`}] ${message}`;

function lightWork(second: number): string[] {
  const pool = 'token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False';
  return [
    at(
      second,
      `Prefill batch, #new-seq: 1, #new-token: 300, #cached-token: 0, ${pool}, input throughput (token/s): 150.00`,
      'TP0',
    ),
    at(
      second + 1,
      'Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0',
      'TP0',
    ),
    at(second + 1, 'INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 200 OK'),
  ];
}

function crash(exception: string, frames = ['sglang/srt/managers/scheduler.py:event_loop_normal']): string[] {
  return [
    at(22, 'Scheduler hit an exception: Traceback (most recent call last):', 'TP0'),
    ...['sglang/srt/managers/scheduler.py:run_scheduler_process', ...frames].flatMap((frame) => [
      `  File "/venv/site-packages/${frame.replace(':', '", line 7, in ')}`,
      '    step()',
    ]),
    exception,
  ];
}

/** The log that an example stands for. */
export function exampleLog(example: Example): string {
  if (typeof example === 'string') return example;
  const { flags, serving, line, raises, frames, log } = example;
  const settings = ["model_path='/models/tiny'", 'port=30000', flags].filter(Boolean).join(', ');
  return [
    flags === undefined ? [] : at(0, `server_args=ServerArgs(${settings})`),
    flags !== undefined && serving ? at(1, 'The server is fired up and ready to roll!') : [],
    serving ? Array.from({ length: 10 }, (_, turn) => lightWork(2 + 2 * turn)).flat() : [],
    line ? at(22, line) : [],
    raises ? crash(raises, frames) : [],
    log ?? [],
  ]
    .flat()
    .join('\n');
}
