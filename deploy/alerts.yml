# Prometheus alert rules for `sgltriage watch`. They expect its scrape job to be named sgltriage.
groups:
  - name: sgltriage
    rules:
      # The advice changes with the figures. It is looked up, and is no label of the alert, so that a change pages no one.
      # The range carries the alert over a restart of the watch.
      - alert: SglangIncident
        expr: max without (title, action, restart, team, runbook) (max_over_time(sgltriage_incident_info[2m]))
        labels:
          severity: critical
        annotations:
          summary: 'SGLang incident on {{ $labels.worker }} ({{ $labels.instance }}): {{ $labels.cause }}'
          description: |-
            {{ $info := printf "sgltriage_incident_info{instance=%q,worker=%q,cause=%q}" $labels.instance $labels.worker $labels.cause -}}
            {{ with printf "%s or max_over_time(%s[2m])" $info $info | query | first -}}
            {{ .Labels.title }}.
            Do: {{ .Labels.action }}
            {{ with .Labels.team }}Your team: {{ . }}
            {{ end }}{{ with .Labels.runbook }}Runbook: {{ . }}
            {{ end }}{{ with .Labels.restart }}Restart? {{ . }}
            {{ end }}{{ end -}}
            For the evidence, run there: sgltriage -u 'sglang-*' --since -1h

      # No `for`: callers give up within a minute. The range keeps it from flapping around the threshold.
      - alert: SglangBacklog
        expr: max_over_time(sgltriage_backlog_seconds[1m]) >= 30
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.worker }} has {{ $value | printf "%.0f" }} s of prefill work waiting'
          description: Callers will soon time out. Shed load in front of the router.

      # Answers can starve or slow down with hardly any backlog.
      - alert: SglangOverload
        expr: sgltriage_warning_active{cause=~"unbounded-queue|decode-saturated|request-slots-full"} > 0
        labels:
          severity: warning
        annotations:
          summary: 'SGLang is overloaded: {{ $labels.cause }}'
          description: Callers may soon time out. sgltriage plan shows what would help.

      # Five tokens a second is about as fast as people read. Put your own target here.
      - alert: SglangSlowTokens
        expr: rate(sgltriage_decode_request_seconds_total[5m]) / rate(sgltriage_decode_timed_tokens_total[5m]) > 0.2
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'An output token takes {{ $value | humanizeDuration }} on {{ $labels.worker }}'
          description: Pauses for prefill count. sgltriage speed shows what limits it.

      - alert: SglangWorkerDown
        expr: sgltriage_worker_health{health="down"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.worker }} is down'
          description: Its process died or stopped making progress, and it has not started again.

      - alert: SglangWorkerSilent
        expr: sgltriage_worker_silent == 1
        for: 30s
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.worker }} has work waiting and prints no batch'
          description: It may be hung. Call its /health, and take stacks with py-spy before a restart.

      - alert: SglangCrashLoop
        expr: sgltriage_restarts_total - min_over_time(sgltriage_restarts_total[15m]) >= 3
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.worker }} restarted {{ $value }} times in 15 minutes'
          description: Another restart will not help. The incident's cause says what kills each start.

      - alert: SglangRequestsFailing
        expr: rate(sgltriage_failed_requests_total[5m]) > 0.05 * rate(sgltriage_requests_total[5m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'More than 5% of requests fail on {{ $labels.worker }}'
          description: Aborts by callers count as failures.

      - alert: SgltriageNoInput
        expr: sgltriage_last_line_age_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: 'sgltriage on {{ $labels.instance }} has read no line for 15 minutes'
          description: Either the servers are idle and unprobed, or their logs no longer reach it.

      - alert: SgltriageDown
        expr: up{job="sgltriage"} == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'sgltriage watch on {{ $labels.instance }} does not answer'
          description: No other alert of this group can fire. See systemctl status sgltriage-watch.
