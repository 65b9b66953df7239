// Configurations that hold a limit on inference requests in flight, and pass streams on as they come.

export interface ProxyLimit {
  maxInFlight: number;
  longPromptTokens: number | null;
  listen: string;
  upstream: string;
}

/** Of English text in JSON. A proxy sees bytes, not tokens. */
const BYTES_PER_TOKEN = 4;
/** Whole paths: below them are calls that must pass, such as /v1/responses/ID/cancel. */
const COUNTED_PATH =
  '/(v1/(chat/completions|completions|embeddings|responses|messages|rerank|score|classify)|generate|encode|rerank|classify|invocations|vertex_generate)/?$';
const REFUSAL = '{"error":{"message":"Too many requests in flight. Retry shortly.","code":429}}';
/** Short, because a refusal costs the server nothing and a place may come free at any moment. */
const RETRY_AFTER_SECONDS = 1;
/** Four million tokens of text, so only images or video outgrow it. The buffer has room for headers too. */
const HAPROXY = { body: 16_000_000, buffer: 2 ** 24 };

function heading({ maxInFlight, longPromptTokens }: ProxyLimit): string {
  const size = longPromptTokens
    ? ` of ${longPromptTokens * BYTES_PER_TOKEN} bytes or more (about ${longPromptTokens} tokens)`
    : '';
  return `# Written by sgltriage plan. At most ${maxInFlight} inference requests${size} are in flight.
# The rest get 429. Aborts, cancels, probes and admin calls always pass.
# Callers must use this proxy, and only one copy of it may run: each copy counts for itself.`;
}

/** A pattern for the numbers from `least` up, since nginx cannot compare numbers. */
function atLeast(least: number): string {
  const digits = String(least);
  const greater = [...digits].flatMap((digit, at) =>
    digit === '9' ? [] : `${digits.slice(0, at)}[${Number(digit) + 1}-9][0-9]{${digits.length - at - 1}}`,
  );
  return `(${[digits, ...greater, `[1-9][0-9]{${digits.length},}`].join('|')})`;
}

function nginx(limit: ProxyLimit): string {
  const { maxInFlight, longPromptTokens, listen, upstream } = limit;
  const long = longPromptTokens ? ` 0*${atLeast(longPromptTokens * BYTES_PER_TOKEN)}$` : ' ';
  return `${heading(limit)}
events {
  worker_connections 4096;
}

http {
  # A request whose key is empty is not counted.
  map "$request_method $content_length" $counted {
    "~^POST${long}" sglang;
    default "";
  }
  limit_conn_zone $counted zone=in_flight:1m;
  limit_conn_status 429;

  server {
    listen ${listen};
    client_max_body_size 0;
    proxy_http_version 1.1;
    proxy_buffering off;
    proxy_read_timeout 1h;
    recursive_error_pages on;

    location / {
      proxy_pass http://${upstream};
    }

    # The whole body is read first, so a chunked one has a length and no caller is refused while it is still sending.
    # mirror reads it. empty_gif then turns the POST down with a 405, which hands it to @limited.
    location ~ ^${COUNTED_PATH} {
      error_page 405 = @limited;
      if ($request_method != POST) {
        return 405;
      }
      mirror /body-is-read;
      empty_gif;
    }

    location = /body-is-read {
      internal;
      return 204;
    }

    location @limited {
      limit_conn in_flight ${maxInFlight};
      error_page 429 @refused;
      proxy_pass http://${upstream};
    }

    location @refused {
      default_type application/json;
      add_header Retry-After ${RETRY_AFTER_SECONDS} always;
      return 429 '${REFUSAL}';
    }
  }
}
`;
}

function haproxy(limit: ProxyLimit): string {
  const { maxInFlight, longPromptTokens, listen, upstream } = limit;
  const counted = `METH_POST inference${longPromptTokens ? ' long' : ''}`;
  const long = longPromptTokens ? `\n  acl long req.body_size ge ${longPromptTokens * BYTES_PER_TOKEN}` : '';
  return `${heading(limit)}
global
  maxconn 4096
  # With several threads, two requests could take the last place at once.
  nbthread 1
  # Room for a whole body. Only the part of a buffer that has been filled takes memory.
  tune.bufsize ${HAPROXY.buffer}

defaults
  mode http
  option abortonclose
  option http-no-delay
  timeout connect 10s
  timeout client 1h
  timeout server 1h

frontend sglang
  bind ${listen}
  acl inference path_reg '^${COUNTED_PATH}'${long}
  acl full be_conn(counted) ge ${maxInFlight}
  # The whole body is read first, so a chunked one has a length and no caller is refused while it is still sending.
  # One of ${HAPROXY.body} bytes or more does not fit. Refusing it would reset its connection, so it passes even when full.
  acl whole req.body_len lt ${HAPROXY.body}
  http-request wait-for-body time 1h at-least ${HAPROXY.body} if METH_POST inference
  http-request return status 429 content-type application/json string '${REFUSAL}' hdr Retry-After ${RETRY_AFTER_SECONDS} if ${counted} full whole
  use_backend counted if ${counted}
  default_backend uncounted

backend counted
  server sglang ${upstream}

backend uncounted
  server sglang ${upstream}
`;
}

export const PROXIES = { nginx, haproxy };
