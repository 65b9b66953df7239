# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: an incident is one alert with the latest advice, and outlasts a restart of the watch
    interval: 30s
    input_series:
      - series: sgltriage_incident_info{instance="gpu01", worker="prefill", cause="gpu-oom", title="GPU OOM", restart="Yes.", action="Do this.", team="Drain it.", runbook="https://wiki.example.com/oom"}
        values: _ 1 stale
      - series: sgltriage_incident_info{instance="gpu01", worker="prefill", cause="gpu-oom", title="GPU OOM", restart="Yes.", action="Try that."}
        values: _ _ 1 1 1 1 1 1 stale _ 1 stale
    alert_rule_test:
      - { eval_time: 0s, alertname: SglangIncident, exp_alerts: [] }
      - eval_time: 30s
        alertname: SglangIncident
        exp_alerts:
          - exp_labels: { severity: critical, instance: gpu01, worker: prefill, cause: gpu-oom }
            exp_annotations:
              summary: 'SGLang incident on prefill (gpu01): gpu-oom'
              description: |-
                GPU OOM.
                Do: Do this.
                Your team: Drain it.
                Runbook: https://wiki.example.com/oom
                Restart? Yes.
                For the evidence, run there: sgltriage -u 'sglang-*' --since -1h
      - eval_time: 1m
        alertname: SglangIncident
        exp_alerts:
          - exp_labels: { severity: critical, instance: gpu01, worker: prefill, cause: gpu-oom }
            exp_annotations:
              summary: 'SGLang incident on prefill (gpu01): gpu-oom'
              description: |-
                GPU OOM.
                Do: Try that.
                Restart? Yes.
                For the evidence, run there: sgltriage -u 'sglang-*' --since -1h
      - eval_time: 4m30s
        alertname: SglangIncident
        exp_alerts:
          - exp_labels: { severity: critical, instance: gpu01, worker: prefill, cause: gpu-oom }
            exp_annotations:
              summary: 'SGLang incident on prefill (gpu01): gpu-oom'
              description: |-
                GPU OOM.
                Do: Try that.
                Restart? Yes.
                For the evidence, run there: sgltriage -u 'sglang-*' --since -1h
      - { eval_time: 7m30s, alertname: SglangIncident, exp_alerts: [] }

  - name: an overload fires without a backlog, and another warning does not
    interval: 30s
    input_series:
      - series: sgltriage_warning_active{cause="decode-saturated"}
        values: 0 1
      - series: sgltriage_warning_active{cause="client-abort"}
        values: 1 1
    alert_rule_test:
      - { eval_time: 0s, alertname: SglangOverload, exp_alerts: [] }
      - eval_time: 30s
        alertname: SglangOverload
        exp_alerts:
          - exp_labels: { severity: warning, cause: decode-saturated }
            exp_annotations:
              summary: 'SGLang is overloaded: decode-saturated'
              description: Callers may soon time out. sgltriage plan shows what would help.

  - name: a backlog fires at once and outlasts a dip
    interval: 30s
    input_series:
      - series: sgltriage_backlog_seconds{worker="prefill"}
        values: 29 65.9 20 0x4
    alert_rule_test:
      - { eval_time: 0s, alertname: SglangBacklog, exp_alerts: [] }
      - eval_time: 30s
        alertname: SglangBacklog
        exp_alerts:
          - exp_labels: { severity: warning, worker: prefill }
            exp_annotations:
              summary: 'prefill has 66 s of prefill work waiting'
              description: 'Callers will soon time out. Shed load in front of the router.'
      - eval_time: 1m
        alertname: SglangBacklog
        exp_alerts:
          - exp_labels: { severity: warning, worker: prefill }
            exp_annotations:
              summary: 'prefill has 66 s of prefill work waiting'
              description: 'Callers will soon time out. Shed load in front of the router.'
      - { eval_time: 2m, alertname: SglangBacklog, exp_alerts: [] }

  - name: a worker that stays down fires, and one that starts again does not
    interval: 30s
    input_series:
      - series: sgltriage_worker_health{worker="prefill", health="down"}
        values: 1x4
      - series: sgltriage_worker_health{worker="decode", health="down"}
        values: 1 0x3
      - series: sgltriage_worker_health{worker="decode", health="serving"}
        values: 0 1x3
    alert_rule_test:
      - eval_time: 2m
        alertname: SglangWorkerDown
        exp_alerts:
          - exp_labels: { severity: critical, worker: prefill, health: down }
            exp_annotations:
              summary: 'prefill is down'
              description: 'Its process died or stopped making progress, and it has not started again.'

  - name: silence fires when it lasts
    interval: 30s
    input_series:
      - series: sgltriage_worker_silent{worker="prefill"}
        values: 0 1 1
    alert_rule_test:
      - { eval_time: 30s, alertname: SglangWorkerSilent, exp_alerts: [] }
      - eval_time: 1m
        alertname: SglangWorkerSilent
        exp_alerts:
          - exp_labels: { severity: warning, worker: prefill }
            exp_annotations:
              summary: 'prefill has work waiting and prints no batch'
              description: 'It may be hung. Call its /health, and take stacks with py-spy before a restart.'

  - name: three restarts are a crash loop, and one is not
    interval: 30s
    input_series:
      - series: sgltriage_restarts_total{worker="prefill"}
        values: 4 5 6 7x40
      - series: sgltriage_restarts_total{worker="decode"}
        values: 0 1x42
    alert_rule_test:
      - eval_time: 2m
        alertname: SglangCrashLoop
        exp_alerts:
          - exp_labels: { severity: critical, worker: prefill }
            exp_annotations:
              summary: 'prefill restarted 3 times in 15 minutes'
              description: "Another restart will not help. The incident's cause says what kills each start."
      - { eval_time: 20m, alertname: SglangCrashLoop, exp_alerts: [] }

  - name: one failure in ten fires, and one in a hundred does not
    interval: 30s
    input_series:
      - series: sgltriage_requests_total{worker="prefill"}
        values: 0+100x20
      - series: sgltriage_failed_requests_total{worker="prefill"}
        values: 0+10x20
      - series: sgltriage_requests_total{worker="decode"}
        values: 0+100x20
      - series: sgltriage_failed_requests_total{worker="decode"}
        values: 0+1x20
    alert_rule_test:
      - eval_time: 10m
        alertname: SglangRequestsFailing
        exp_alerts:
          - exp_labels: { severity: warning, worker: prefill }
            exp_annotations:
              summary: 'More than 5% of requests fail on prefill'
              description: 'Aborts by callers count as failures.'

  - name: slow tokens fire, and a fast or an idle worker does not
    interval: 30s
    input_series:
      - { series: 'sgltriage_decode_request_seconds_total{worker="slow"}', values: 0+300x30 }
      - { series: 'sgltriage_decode_timed_tokens_total{worker="slow"}', values: 0+1200x30 }
      - { series: 'sgltriage_decode_request_seconds_total{worker="fast"}', values: 0+300x30 }
      - { series: 'sgltriage_decode_timed_tokens_total{worker="fast"}', values: 0+2000x30 }
      - { series: 'sgltriage_decode_request_seconds_total{worker="idle"}', values: 300x30 }
      - { series: 'sgltriage_decode_timed_tokens_total{worker="idle"}', values: 100x30 }
    alert_rule_test:
      - { eval_time: 4m, alertname: SglangSlowTokens, exp_alerts: [] }
      - eval_time: 10m
        alertname: SglangSlowTokens
        exp_alerts:
          - exp_labels: { severity: warning, worker: slow }
            exp_annotations:
              summary: 'An output token takes 250ms on slow'
              description: 'Pauses for prefill count. sgltriage speed shows what limits it.'

  - name: a watch without input fires
    interval: 30s
    input_series:
      - series: sgltriage_last_line_age_seconds{instance="gpu01"}
        values: 0+30x40
    alert_rule_test:
      - { eval_time: 14m, alertname: SgltriageNoInput, exp_alerts: [] }
      - eval_time: 16m
        alertname: SgltriageNoInput
        exp_alerts:
          - exp_labels: { severity: warning, instance: gpu01 }
            exp_annotations:
              summary: 'sgltriage on gpu01 has read no line for 15 minutes'
              description: 'Either the servers are idle and unprobed, or their logs no longer reach it.'

  - name: a watch that does not answer fires, and other jobs do not
    interval: 30s
    input_series:
      - series: up{job="sgltriage", instance="gpu01"}
        values: 1 0x6
      - series: up{job="node", instance="gpu01"}
        values: 0x7
    alert_rule_test:
      - { eval_time: 1m, alertname: SgltriageDown, exp_alerts: [] }
      - eval_time: 3m
        alertname: SgltriageDown
        exp_alerts:
          - exp_labels: { severity: warning, job: sgltriage, instance: gpu01 }
            exp_annotations:
              summary: 'sgltriage watch on gpu01 does not answer'
              description: 'No other alert of this group can fire. See systemctl status sgltriage-watch.'
