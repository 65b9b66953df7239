// Configurations that hold a limit on requests in flight, and pass streams on as they come.

export interface ProxyLimit {
  maxInFlight: number;
  longPromptTokens: number | null;
  listen: string;
  upstream: string;
}

/** Of English text in JSON. A proxy sees bytes, not tokens. */
const BYTES_PER_TOKEN = 4;
const REFUSAL = '{"error":{"message":"Too many requests in flight. Retry shortly.","code":429}}';

/** With one significant digit, so that nginx, which cannot compare numbers, can match it. */
function longBodyBytes(tokens: number): number {
  return Number((tokens * BYTES_PER_TOKEN).toPrecision(1));
}

function heading({ maxInFlight, longPromptTokens }: ProxyLimit): string {
  const what = longPromptTokens
    ? `POST requests of ${longBodyBytes(longPromptTokens)} bytes or more (about ${longPromptTokens} tokens), or of unknown length,`
    : 'POST requests';
  return `# Written by sgltriage plan. At most ${maxInFlight} ${what} are in flight. The rest get 429.
# Callers must use this proxy, and only one copy of it may run: each copy counts for itself.`;
}

function shorterThan(bytes: number): string {
  const [lead, zeros] = [Number(String(bytes)[0]), String(bytes).length - 1];
  return `[0-${lead - 1}]?[0-9]{0,${zeros}}`;
}

function nginx(limit: ProxyLimit): string {
  const { maxInFlight, longPromptTokens, listen, upstream } = limit;
  const short = longPromptTokens ? `\n    "~^POST:(?=.)${shorterThan(longBodyBytes(longPromptTokens))}$" "";` : '';
  return `${heading(limit)}
events {
  worker_connections 4096;
}

http {
  # A request whose key is empty is not counted.
  map "$request_method:$content_length" $counted {${short}
    "~^POST:" sglang;
    default "";
  }
  limit_conn_zone $counted zone=in_flight:1m;
  limit_conn_status 429;

  server {
    listen ${listen};
    client_max_body_size 0;
    error_page 429 @refused;

    location / {
      limit_conn in_flight ${maxInFlight};
      proxy_pass http://${upstream};
      proxy_http_version 1.1;
      proxy_buffering off;
      proxy_read_timeout 1h;
    }

    location @refused {
      default_type application/json;
      return 429 '${REFUSAL}';
    }
  }
}
`;
}

function haproxy(limit: ProxyLimit): string {
  const { maxInFlight, longPromptTokens, listen, upstream } = limit;
  const counted = `METH_POST${longPromptTokens ? ' !short' : ''}`;
  const short = longPromptTokens
    ? `\n  acl short req.hdr_val(content-length) lt ${longBodyBytes(longPromptTokens)}`
    : '';
  return `${heading(limit)}
global
  maxconn 4096
  # With several threads, two requests could take the last place at once.
  nbthread 1

defaults
  mode http
  option abortonclose
  option http-no-delay
  timeout connect 10s
  timeout client 1h
  timeout server 1h

frontend sglang
  bind ${listen}${short}
  acl full be_conn(counted) ge ${maxInFlight}
  # A caller that is still sending a very long prompt may see the connection close, and not the 429.
  http-request deny deny_status 429 content-type application/json string '${REFUSAL}' if ${counted} full
  use_backend counted if ${counted}
  default_backend uncounted

backend counted
  server sglang ${upstream}

backend uncounted
  server sglang ${upstream}
`;
}

export const PROXIES = { nginx, haproxy };
