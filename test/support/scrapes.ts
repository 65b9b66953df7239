// The recorded scrapes, and command lines that ask a store for them.
import { recording, ROOT, sgltriage } from './cli.js';
import { readScrapes, shifted } from './prometheus.js';

export const scrapesOf = (name: string) => readScrapes(`${ROOT}/test/prometheus/recorded/${name}.txt.gz`);

export const target = (job: string, scrapes, labels = {}) => ({
  labels: { job, instance: '127.0.0.1:30000', ...labels },
  scrapes,
});

/** The flags for the time of these scrapes, and some minutes more. */
export const around = (scrapes, minutes = 0) => [
  `--since=@${Math.floor(scrapes[0].time)}`,
  `--until=@${Math.ceil(scrapes.at(-1).time) + 60 * minutes}`,
];

export const logOf = (name: string) =>
  name === 'burst-level-warning' ? `test/prometheus/recorded/${name}.log` : recording(name)[0];

/** `store` gives the URL, which is known only once the store runs. */
export function asking(store: () => string) {
  const run = (job: string, args: string[], call = {}) =>
    sgltriage([...args, '--prometheus', store(), '--prometheus-match', `job="${job}"`], call);
  const json = async (job: string, args: string[], call = {}) =>
    JSON.parse((await run(job, [...args, '--format', 'json'], call)).stdout);
  return { run, json };
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ');

const valueOf = (line: string) => Number(line.slice(line.lastIndexOf(' ')));
const seriesOf = (line: string) => line.slice(0, line.lastIndexOf(' '));
const isCounter = (line: string) => /_(?:total|count|sum|bucket)\{/.test(line);

export const plus = (line: string, more: number) => `${seriesOf(line)} ${valueOf(line) + more}`;
export const zeroed = (line: string) => `${seriesOf(line)} 0`;

/** More scrapes, 5 s apart, in which nothing has moved. */
export const standing = (scrapes, count: number) =>
  Array.from({ length: count }, (_, index) => ({ ...scrapes.at(-1), time: scrapes.at(-1).time + 5 * (index + 1) }));

/** `next` on a new process, some seconds later. */
export const restarted = (scrapes, next, seconds: number) => [
  ...scrapes,
  ...shifted(next, scrapes.at(-1).time + seconds - next[0].time),
];

/** `next` on the same process, whose counters go on from where they were. */
export function continued(scrapes, next) {
  const counted = scrapes
    .at(-1)
    .lines.filter(isCounter)
    .map((line) => [seriesOf(line), valueOf(line)]);
  const added = next.map(({ time, lines }) => {
    const values = new Map<string, number>(counted);
    for (const line of lines) values.set(seriesOf(line), valueOf(line) + (values.get(seriesOf(line)) ?? 0));
    return { time, lines: [...values].map((each) => each.join(' ')) };
  });
  return restarted(scrapes, added, 5);
}
