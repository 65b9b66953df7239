import { InvalidArgumentError, Option, type Command } from 'commander';
import { wholeSeconds } from '../../cli/duration-option.js';
import { examples, withInputOptions } from '../../cli/input-options.js';
import { withStoreOptions } from '../../cli/store-options.js';
import type { PlanFlags } from './run.js';

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text.replace(/[,_](?=\d{3})/g, '')))
    throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text.replace(/[,_]/g, ''));
}

function multiple(text: string): number {
  const [, factor] = /^(\d{1,4}(?:\.\d{1,4})?) ?[x×]?$/i.exec(text.trim()) ?? [];
  if (!factor) throw new InvalidArgumentError('Give a multiple such as 2x or 0.5x.');
  return Number(factor);
}

function address(text: string): string {
  if (!/^(?:[\w.*-]{1,253}|\[[\da-f:]{2,45}\]):\d{1,5}$/i.test(text))
    throw new InvalidArgumentError('Give a host and a port, such as 127.0.0.1:8000.');
  return text;
}

export function define(program: Command): void {
  const whatIf = [
    'maxInFlight',
    'longPrompt',
    'maxQueued',
    'maxRunning',
    'kvTokens',
    'prefillWorkers',
    'decodeWorkers',
    'retries',
    'load',
    'timeout',
  ];
  const command = program
    .command('plan')
    .summary('try a setting, a limit, more workers or new flags on the logged load')
    .description("Rebuilds the load from the log, and replays it through a model of SGLang's queues.")
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .option('--max-in-flight <count>', 'what if a proxy allowed this many requests at once', count)
    .option('--long-prompt <tokens>', 'count only prompts this long against that limit', count)
    .option('--max-queued <count>', 'what if --max-queued-requests were this', count)
    .option('--max-running <count>', 'what if --max-running-requests were this', count)
    .option('--kv-tokens <count>', "what if each scheduler's KV pool held this many tokens", count)
    .option('--prefill-workers <count>', 'what if there were this many; outside PD mode, whole servers', count)
    .option('--decode-workers <count>', 'what if there were this many, in PD mode', count)
    .option('--retries <count>', 'what if callers tried again this often after a time-out or a 429', (text) =>
      text === '0' ? 0 : count(text),
    )
    .option('--load <multiple>', 'what if the load were higher or lower: 2x', multiple)
    .option('--timeout <time>', "the callers' patience, when the log cannot show it: 60s", wholeSeconds)
    .addOption(
      new Option('--emit <proxy>', 'print a configuration for the limit')
        .choices(['nginx', 'haproxy'])
        .conflicts('format'),
    )
    .option('--listen <address>', 'where that proxy listens (default: 127.0.0.1:8080)', address)
    .option('--upstream <address>', 'the router or server behind it', address)
    .addOption(
      new Option('--flags <flags>', "check new server flags before a restart: --flags='--page-size 64'").conflicts([
        ...whatIf,
        'emit',
      ]),
    );
  withStoreOptions(withInputOptions(command))
    .addHelpText(
      'after',
      `${examples(
        'sgltriage plan prefill.log decode.log',
        'sgltriage plan logs/ --timeout 60s --max-in-flight 9 --long-prompt 4000',
        'sgltriage plan logs/ --emit nginx --upstream 127.0.0.1:8000 > nginx.conf',
        "sgltriage plan logs/ --host-memory 480G --flags='--hicache-size 150'",
      )}\n\nExit status: 0 planned, 1 --flags drew an objection, 2 wrong call or unreadable\ninput, 3 the log is too thin or the model does not fit it. With --emit, a limit\nthat you give is always written.`,
    )
    .action(async (paths: string[], flags: PlanFlags) => (await import('./run.js')).runPlan(paths, flags));
}
