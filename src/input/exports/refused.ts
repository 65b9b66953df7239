// Exports that are not read. As plain text they would give lines that are folded, escaped and newest first.
const SERVER_LINE = String.raw`\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`;

/** A pod's status is YAML too, and may quote the end of a log. */
const POD_STATUS = /^[- ]{0,2}apiVersion: /m;
const YAML_OPENING = /^(?:---\r?\n|(?:- )?\w{1,40}:\s)/;
const YAML_RECORD = new RegExp(`^[- ]{0,2}(?:insertId: |(?:textPayload|message|log|line): ['"]?${SERVER_LINE})`, 'm');
/** A test report may hold a server's output as it was printed. */
const XML_OPENING = /^\s*(?:<\?xml[^>]*>\s*)?<(?!testsuite)\w/;
const XML_RECORD = new RegExp(String.raw`(?:>|CDATA\[|=["'])${SERVER_LINE}`);

/** Why a source that begins like this is not read, and what to export instead. */
export function refusalOf(start: string): { name: string; reason: string } | null {
  if (YAML_OPENING.test(start) && YAML_RECORD.test(start) && !POD_STATUS.test(start)) {
    const reason = 'it is a YAML export. Export JSON instead: gcloud logging read --format=json, or aws --output json';
    return { name: 'yaml', reason };
  }
  if (XML_OPENING.test(start) && XML_RECORD.test(start))
    return { name: 'xml', reason: 'it is an XML export. Export CSV, JSON or the raw lines instead' };
  return null;
}
