// What is passed over in a folder or an archive. These sit beside logs, and may quote errors without being logs.
const NOT_A_LOG =
  /^\.|\.(?:md|html?|ya?ml|toml|ini|conf|py|sh|[cm]?[jt]s|png|jpe?g|svg|pdf|pkl|pth?|bin|np[yz]|safetensors|whl|jar|docx|xlsx|pptx)$/i;
/** A verdict or an analysis saved beside the logs. */
const OUR_OWN_OUTPUT = /^(?:ROOT CAUSE {2}|DEGRADED {4}|HEALTHY {5}|CAN'T TELL {2}|\{\s*"schemaVersion")/;

export const mayNameLog = (name: string): boolean => !NOT_A_LOG.test(name);
export const namesLog = (name: string): boolean => /(?:log|\.(?:out|err|txt)\b)[^/]*$/i.test(name);
export const isOurOwnOutput = (start: string): boolean => OUR_OWN_OUTPUT.test(start);
export const namesTable = (name: string): boolean => /\.[ct]sv(?:\.\w{2,3})?$/i.test(name);
