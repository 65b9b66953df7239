// The range queries of Prometheus's HTTP API, which Thanos, Mimir and VictoriaMetrics answer too.
import { Login } from '../privacy/login.js';
import { formatDuration } from '../text/wording.js';
import { UsageError } from '../util/errors.js';
import { parseJson } from '../util/parse-json.js';

export interface PrometheusOptions {
  /** The base of the API, with any path prefix: what stands before `/api/v1`. */
  url: string;
  /** Label matchers that narrow the series: `job="sglang"`. */
  match?: string;
  /** How long to wait for each answer. */
  timeoutSeconds?: number;
}

export interface Series {
  metric: Record<string, string>;
  /** Unix seconds and a value. */
  values: [number, string][];
}

/** In Unix seconds. */
export interface Range {
  start: number;
  end: number;
  step: number;
}

interface Answer {
  status?: string;
  error?: string;
  warnings?: string[];
  isPartial?: boolean;
  data?: { result?: Series[] };
}

/** The API refuses a query for more than 11,000 points a series. */
export const MOST_POINTS = 10_000;
/** Someone is waiting for the log's diagnosis meanwhile. */
const USUAL_TIMEOUT = 20;
const NARROW = 'Narrow --since and --until, or add --prometheus-match';

/** No message here repeats the text, which may have a password in it. */
function baseOf(url: string): string {
  if (url.includes('@'))
    throw new UsageError(`Take the login out of the --prometheus URL, and set ${Login.variables('PROMETHEUS')}.`);
  const base = url.trim().replace(/(?:\/api\/v1(?:\/query(?:_range)?)?|\/graph)?\/?$/, '');
  if (!/^https?:\/\/[^?#\s]+$/i.test(base) || !URL.canParse(base))
    throw new UsageError('--prometheus takes the URL that stands before /api/v1, as in http://localhost:9090.');
  return base;
}

export class PrometheusApi {
  readonly base: string;
  /** What the store said of an answer that may lack series or points. */
  incomplete: string | null = null;
  private readonly login = new Login('PROMETHEUS');
  private readonly timeoutSeconds: number;

  constructor(
    { url, timeoutSeconds = USUAL_TIMEOUT }: PrometheusOptions,
    private readonly signal?: AbortSignal,
  ) {
    this.base = baseOf(url);
    this.timeoutSeconds = timeoutSeconds;
  }

  /** The error's message names the cause and the cure. */
  async range(query: string, { start, end, step }: Range): Promise<Series[]> {
    const { login, timeoutSeconds, signal } = this;
    const tenant = process.env.PROMETHEUS_TENANT;
    const timeout = AbortSignal.timeout(1000 * timeoutSeconds);
    const { status, text } = await fetch(`${this.base}/api/v1/query_range`, {
      method: 'POST',
      headers: { ...login.headers, ...(tenant && { 'x-scope-orgid': tenant }) },
      // The store is told of the limit too, so that it does not work on for nobody.
      body: new URLSearchParams({
        query,
        start: `${start}`,
        end: `${end}`,
        step: `${step}`,
        timeout: `${timeoutSeconds}`,
      }),
      // Only the address that was given is contacted.
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(({ message, cause }: Error & { cause?: NodeJS.ErrnoException }) => {
        if (timeout.aborted)
          throw new Error(
            `timed out after ${formatDuration(timeoutSeconds)} without an answer. ${NARROW}, or raise --prometheus-timeout.`,
          );
        const reason = cause?.message || cause?.code || message;
        const cure = /certificate/i.test(reason)
          ? 'Name the file of its CA in NODE_EXTRA_CA_CERTS.'
          : 'Check the host, the port, and whether it is http or https.';
        throw new Error(`no answer${login.quote(reason)}. ${cure}`);
      });
    const answer = (parseJson(text) ?? {}) as Answer;
    if (answer.status !== 'success' || !Array.isArray(answer.data?.result))
      throw new Error(this.explain(status, answer));
    if (answer.isPartial || answer.warnings?.length) this.incomplete ??= login.quote(answer.warnings?.[0]);
    return answer.data.result;
  }

  private explain(status: number, { error }: Answer): string {
    if (status === 401 || status === 403)
      return `access was refused (${status}). Check ${Login.variables('PROMETHEUS')}, and for Mimir PROMETHEUS_TENANT.`;
    const cure =
      status >= 422 || error
        ? `Try again. ${NARROW}.`
        : 'That is not the query API. Give the URL that stands before /api/v1, with any path prefix.';
    return `it answered ${status}${this.login.quote(error)}. ${cure}`;
  }
}
