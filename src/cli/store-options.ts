import { InvalidArgumentError, type Command } from 'commander';
import type { StoreOptions } from '../opensearch/read.js';
import type { PrometheusOptions } from '../prometheus/api.js';
import { UsageError } from '../util/errors.js';
import { wholeSeconds } from './duration-option.js';

export interface StoreFlags {
  store?: string;
  storeAll?: boolean;
  storeField?: string[];
  storeFilter?: string;
  storeTimeout?: number;
  prometheus?: string;
  prometheusMatch?: string;
  prometheusTimeout?: number;
}

function namedField(text: string, earlier: string[] = []): string[] {
  const pairs = text.split(',').map((pair) => pair.trim());
  if (!pairs.every((pair) => /^\w+=\S/.test(pair)))
    throw new InvalidArgumentError('Give what the field holds and its name, as in message=msg.');
  return [...earlier, ...pairs];
}

export function withStoreOptions(command: Command): Command {
  return command
    .option('--store <url>', 'search an OpenSearch index, with --since: http://host:9200/INDEX')
    .option('--store-all', 'fetch every line, not only those around trouble')
    .option('--store-field <role=name>', 'name the field for message, time, host, pod, unit, pid or order', namedField)
    .option('--store-filter <query>', 'only documents that match: kubernetes.namespace_name:llm')
    .option('--store-timeout <time>', 'how long to wait for each answer (default: 60s)', wholeSeconds)
    .option('--prometheus <url>', "add the servers' metrics; with --since, no log is needed: http://host:9090")
    .option('--prometheus-match <labels>', `only the series that match: 'job="sglang"'`)
    .option('--prometheus-timeout <time>', 'how long to wait for each answer (default: 20s)', wholeSeconds);
}

export function storeOptions(flags: StoreFlags): StoreOptions | undefined {
  const { store: url, storeAll: all, storeField, storeFilter: filter, storeTimeout: timeoutSeconds } = flags;
  const fields = Object.fromEntries(storeField?.map((pair) => pair.split(/=(.*)/, 2) as [string, string]) ?? []);
  if (url !== undefined) return { url, all, fields, filter, timeoutSeconds };
  if ((all ?? storeField ?? filter ?? timeoutSeconds) === undefined) return undefined;
  throw new UsageError('The --store-… options are for a store. Add --store http://host:9200/INDEX.');
}

export function prometheusOptions(flags: StoreFlags): PrometheusOptions | undefined {
  const { prometheus: url, prometheusMatch: match, prometheusTimeout: timeoutSeconds } = flags;
  if (url !== undefined) return { url, match, timeoutSeconds };
  if ((match ?? timeoutSeconds) === undefined) return undefined;
  throw new UsageError('The --prometheus-… options are for metrics. Add --prometheus http://host:9090.');
}
