# yaml-language-server: $schema=../../schemas/cause.json
id: failed-probes
title: A liveness probe failed
explanation: The server did not answer Kubernetes' health check in time. Enough such failures in a row get it killed.
kind: warning
source: https://github.com/kubernetes/kubernetes/blob/master/pkg/kubelet/prober/prober.go
on: [pod]
verify: kubectl get events shows no new Unhealthy event under the same load.
matches:
  - when: podFailedProbe
    summary:
      use: podSummary
      with: pod {name} failed a probe, and is not seen to be killed for it{because}
    advice: If it was busy then, raise the probe's timeoutSeconds above the 20 s that /health may take. If it was starting, add a startupProbe. Enough failures in a row and the kubelet kills it.
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
    examples:
      fires:
        - '4m   Warning   Unhealthy   pod/llm-7d9f8c6b5-x2k4p   Liveness probe failed: Get "http://10.0.0.5:30000/health": context deadline exceeded'
page:
  about: The server did not answer Kubernetes' liveness probe, and was not killed for it. After `failureThreshold` failures in a row it will be.
  recognised: An `Unhealthy` event with `Liveness probe failed`, in `kubectl describe pod` or `kubectl get events`. A probe that did end the container is an `external-stop`. Readiness and startup probes fail during every start, and are passed over.
  mistakenFor: A hang. SGLang's `/health` may wait 20 s for a token, and a probe's default timeout is 1 s, so a busy server fails it too.
  todo: If the server was busy, raise `timeoutSeconds` above 20. If it was starting, add a `startupProbe` that outlasts the slowest start.
