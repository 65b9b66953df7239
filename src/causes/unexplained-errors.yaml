# yaml-language-server: $schema=../../schemas/cause.json
id: unexplained-errors
title: Errors that no rule knows
explanation: The log has errors that no rule knows, with no sign that they did harm.
kind: warning
source: Any line of a server or router
verify: The warning is gone or has a name.
detector: unexplainedErrorsDetector
advice: Read these lines (--verbose lists them). If they matter to you, teach them to sgltriage with --rules.
page:
  about: Lines were logged at error level while a server was up, and no rule recognises them.
  recognised: They are folded by wording, with numbers and ids taken out. Errors during a start that succeeded, or after a stop, are left out.
  mistakenFor: An incident. No harm was seen with them.
  todo: Read them with `--verbose`. If they matter to you, name them in a rule file.
