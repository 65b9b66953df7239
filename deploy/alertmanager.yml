# Alertmanager: sends the alerts of alerts.yml to a chat's incoming webhook, in Slack's format.
route:
  receiver: chat
  group_by: [alertname, instance, worker]
  group_wait: 10s
  group_interval: 5m
  repeat_interval: 4h

receivers:
  - name: chat
    slack_configs:
      # The webhook's URL is a secret, so it has a file of its own.
      - api_url_file: /etc/prometheus/chat-webhook.url
        send_resolved: true
        # Names and advice can quote the log. Escaped, they cannot become a link or a mention.
        title: '{{ .Status | toUpper }}: {{ .GroupLabels.alertname }}'
        fallback: '{{ .Status | toUpper }}: {{ .GroupLabels.alertname }}'
        mrkdwn_in: [pretext]
        text: |-
          {{ range .Alerts -}}
          {{ if eq .Status "resolved" }}Over: {{ end -}}
          {{ .Annotations.summary | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
          {{ if eq .Status "firing" -}}
          {{ .Annotations.description | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}
          {{ end }}{{ end }}
