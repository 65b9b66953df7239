# yaml-language-server: $schema=../../schemas/cause.json
id: partial-weight-update
title: A weight update stopped half way
explanation: An update of the model stopped half way, so answers may come from a mix of two versions.
kind: warning
source: python/sglang/srt/model_executor/model_runner_components/weight_updater.py
verify: The update returns success, and a known prompt gets its usual answer.
matches:
  # The reason lies between the two, and can run over several lines.
  - phrases: [Failed to update parameter online, weights of the ModelRunner are partially updated]
    inWarnings: true
    summary:
      use: describeMixedWeights
    advice: Stop sending it requests, and load all the weights again (POST /update_weights_from_disk) or restart it. Discard what it has answered since this line.
page:
  title: The server runs on mixed weights
  about: An online weight update failed part way. The server goes on answering, with some tensors old and some new.
  recognised: '`Failed to update parameter online`, or `partially updated` at the end of the same message.'
  mistakenFor: 'A healthy server: requests succeed, and only their answers are wrong.'
  todo: Stop sending it requests. Load all the weights again, or restart it, and discard what it answered in between.
