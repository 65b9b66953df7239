// A cause's page, for docs/causes and for `sgltriage explain`.
import { fill } from '../../text/template.js';
import type { CauseData } from './schema.js';

const SGLANG = 'https://github.com/sgl-project/sglang/blob/main/';

export function sourceLink({ source = '' }: Pick<CauseData, 'source'>): string {
  if (source.startsWith('https://')) return `[${source.replace(/^.*\/blob\/[^/]+\//, '')}](${source})`;
  return /^[\w.-]+\/\S+$/.test(source) ? `[${source}](${SGLANG}${source})` : source;
}

const placeholder = (name: string): string => (name.startsWith('now ') ? '' : name.toUpperCase());

export function pageOf(cause: CauseData): string {
  const { id, title = id, explanation, pattern, metric, matches = [], advice = [], page } = cause;
  const signs = [
    pattern ?? [],
    metric ? JSON.stringify(metric) : [],
    ...matches.map((each) => each.phrases ?? each.pattern ?? []),
  ];
  const steps = [...matches.map((each) => each.advice ?? []), advice]
    .flat()
    .flatMap((item) => (typeof item === 'string' ? item : 'text' in item ? (fill(item.text, placeholder) ?? []) : []));
  const sections = {
    'What it is': page?.about ?? explanation,
    'How it is recognised':
      page?.recognised ??
      signs
        .flat()
        .map((sign) => `- \`${sign}\``)
        .join('\n'),
    'What it is mistaken for': page?.mistakenFor,
    'What to do': page?.todo ?? steps.join('\n\n'),
    'Where it comes from': sourceLink(cause),
  };
  const filled = Object.entries(sections).flatMap(([heading, text]) =>
    text ? `## ${heading}\n\n${text.trim()}\n` : [],
  );
  return [`# ${id}: ${page?.title ?? title}\n`, ...filled].join('\n');
}
