import type { Analysis, Evidence } from '../../model/analysis.js';
import type { RecordedLine, Recording } from './recording.js';

/** Seconds kept on each side of the trouble. A slowdown shows only against the speed before it, so may need more. */
const MARGINS = [15, 60, 240, 1200, 7200];

export type KeptLines = (line: RecordedLine) => boolean;

interface KeptSpan {
  from: number;
  to: number;
}

/** Lines to keep together, and times that the span must also reach. */
interface CaptureSubject {
  evidence: Evidence[];
  times?: (string | null)[];
}

function subjectsOf({ incidents, warnings, workers }: Analysis): CaptureSubject[] {
  const ofIncidents = incidents.flatMap(({ chain, recovery, unexplained, start, end }): CaptureSubject[] => [
    {
      evidence: [...chain.filter(({ role }) => role !== 'contributing'), ...unexplained].flatMap(
        ({ evidence }) => evidence,
      ),
      times: [start, end, recovery?.time ?? null],
    },
    ...[...chain, ...(recovery ? [recovery] : [])].flatMap(({ evidence }) => evidence).map(alone),
  ]);
  // A warning can recur for a week, and the lines that it cites are enough to raise it.
  const ofWarnings = warnings.flatMap(({ evidence }) => evidence).map(alone);
  const busiest = workers.flatMap(({ peakQueue }) =>
    peakQueue && incidents.length === 0 ? alone(peakQueue.evidence) : [],
  );
  return [...ofIncidents, ...ofWarnings, ...busiest];
}

function alone(evidence: Evidence): CaptureSubject {
  return { evidence: [evidence] };
}

function placeOf({ source, line }: Pick<Evidence, 'source' | 'line'>): string {
  return `${line} ${source}`;
}

/** Ways to trim the recording, narrowest first. The last keeps every line that is safe to keep. */
export function* selections(recording: Recording, analysis: Analysis): Generator<KeptLines> {
  const subjects = subjectsOf(analysis);
  // Evidence has no time in a log without a clock, but a recorded line always has a position.
  const cited = new Map(subjects.flatMap(({ evidence }) => evidence).map((each) => [placeOf(each), NaN]));
  recording.forEach((line) => void (cited.has(placeOf(line)) && cited.set(placeOf(line), line.time)));
  const spans = subjects.map(({ evidence, times = [] }): KeptSpan => {
    const all = [
      ...evidence.map((each) => cited.get(placeOf(each)) ?? NaN),
      ...times.map((time) => Date.parse(time ?? '')),
    ];
    const known = all.filter(Number.isFinite);
    return { from: Math.min(...known), to: Math.max(...known) };
  });

  const isEarlierStart = ({ worth, time }: RecordedLine): boolean =>
    worth === 'lifecycle' && spans.some(({ to }) => time <= to);

  // Lines outside the window may hold another incident, so they are tried only when those inside are not enough.
  for (const beyondWindow of analysis.notes.some(({ id }) => id === 'outside-window') ? [false, true] : [false])
    for (const margin of [...MARGINS.map((seconds) => seconds * 1000), Infinity]) {
      const isNear = (time: number): boolean =>
        margin === Infinity || spans.some(({ from, to }) => time >= from - margin && time <= to + margin);
      // Lines that nothing recognises are the likeliest to hold something private, so they stay only when needed.
      for (const kept of [['known'], ['known', 'other']])
        yield (line) =>
          (!line.outside || (beyondWindow && (isNear(line.time) || isEarlierStart(line)))) &&
          (line.worth === 'lifecycle' ||
            line.worth === 'status' ||
            (isNear(line.time) && (kept.includes(line.worth) || cited.has(placeOf(line)))));
    }
}
