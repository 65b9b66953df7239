import { complain, EXIT, terminalOptions } from '../../cli/terminal.js';
import { EXPECTED_FILE } from '../../gate/cases.js';
import { describeDiagnosis } from '../../gate/expectation.js';
import { diffLines } from '../../gate/print/phrases.js';
import { printable } from '../../privacy/safe-text.js';
import { Screen } from '../../text/screen.js';
import { formatNumber, plural, shellWord } from '../../text/wording.js';
import type { Captured } from './capture.js';

/** Says what `capture` did, and sets the exit status. */
export function finishCapture(captured: Captured, folder: string): void {
  if (captured.outcome === 'inconclusive') {
    process.exitCode = EXIT.inconclusive;
    return complain('Nothing written: the input shows too little to diagnose. Run sgltriage on it to see why.');
  }
  if (captured.outcome === 'differs') {
    process.exitCode = EXIT.failed;
    const why = 'Nothing written: without its private parts the log gives another diagnosis (- original, + redacted).';
    const cure =
      'Narrow the input with --since and --until, or copy the lines into a folder and run sgltriage test --update.';
    return complain([why, ...diffLines(captured.differences), cure].join('\n'));
  }
  const { original, replayed, files } = captured;
  const screen = new Screen(terminalOptions());
  screen.section('CAPTURED', [printable(`${folder}: ${[...files, EXPECTED_FILE].join(', ')}`)]);
  screen.section('KEPT', [`${formatNumber(replayed.totals.lines)} of ${plural(original.totals.lines, 'line')}`]);
  screen.section('VERIFIED', [`Same diagnosis: ${describeDiagnosis(replayed)}`]);
  screen.section('NEXT', [
    'Read the logs before you share them: redaction goes by patterns.',
    printable(`sgltriage test ${shellWord(folder)}`),
  ]);
  process.stdout.write(screen.toString());
}
