// What a maintainer needs to see of an incident, beyond its chain.
import { deploymentOf } from '../deployment/deployment.js';
import { releaseName } from '../deployment/setting.js';
import type { Incident } from '../model/analysis.js';
import { timeOf, type Mark } from '../model/entry.js';
import type { Frame } from '../model/neighbourhood.js';
import type { Sighting } from '../model/observed.js';
import type { Story } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { sightingsOf } from '../rules/shared/findings.js';
import { safeText } from '../text/safe-text.js';
import { toEvidence } from './evidence.js';

type Details = NonNullable<Incident['details']>;

function indented(text: string): string {
  return (/^ {0,20}/.exec(text)?.[0] ?? '') + safeText(text);
}

/** The frame as it was printed, with its line number and without the envelope. */
function frameLine({ mark: { text }, function: name }: Frame): string {
  const start = text.search(/File "|frame #/);
  return safeText(text.slice(start >= 0 ? start : Math.max(text.indexOf(name), 0)));
}

function errorLines({ scene, first, text, exception, above, below }: Sighting): string[] {
  // A message of several lines goes on directly under its first.
  const rest = below.filter(({ line }, index) => line === first.line + index + 1).map((mark) => mark.text);
  const lines =
    scene.traceback.length > 1 ? scene.traceback : [...(exception ? [] : above.map((mark) => mark.text)), text];
  return [...lines, ...rest].map(indented);
}

function stacksOf(story: Story, rule: Rule, sightings: readonly Sighting[]): Details['stacks'] {
  const [crash] = sightings.flatMap(({ stacks }) => stacks).filter(({ kind, frames }) => kind !== 'dump' && frames[0]);
  const groups = rule.detector.stacks?.(story) ?? (crash ? [{ ranks: [crash.rank], stack: crash }] : []);
  return groups.map(({ ranks, stack }) => ({ ranks: ranks.filter(Boolean), frames: stack.frames.map(frameLine) }));
}

function lastBatches({ root, worker, end }: Story, sightings: readonly Sighting[]): readonly Mark[] {
  const seen = sightings.find(({ scene }) => scene.batches.length > 0);
  if (seen) return seen.scene.batches;
  if (root.episode) return root.episode.rises.map(({ reading }) => reading.mark);
  return root.run === worker.runs.at(-1) ? worker.lastBatches().filter((mark) => timeOf(mark) <= end) : [];
}

export function detailsOf(story: Story, rule: Rule): Details {
  const { root, worker, findings } = story;
  const own = findings.filter((finding) => finding.worker === worker);
  const { run } = own.includes(root) ? root : (own[0] ?? root);
  const sightings = [...new Set(sightingsOf(own.filter((finding) => finding.run === run)))];
  const { release, vendor, mode, resolved, flags } = deploymentOf(worker, run, root.sighting);
  // A cause that printed no traceback, such as a hardware fault, may have raised one further on.
  const raised = root.sighting?.exception
    ? undefined
    : sightings.find(({ scene, matcher }) => scene.traceback.length > 1 && matcher.strength !== 'echo');
  const quoted = [...new Set([root.sighting ?? sightings[0], raised])].filter((each) => each !== undefined);
  return {
    release: { from: releaseName(release.from), to: release.to < Infinity ? releaseName(release.to) : null },
    vendor,
    mode,
    gpuMemoryGb: resolved.freeAtStartGb ?? null,
    modelClass: resolved.modelClass ?? null,
    flags: Object.fromEntries(flags),
    errors: quoted.map((sighting) => ({ rank: sighting.rank || null, lines: errorLines(sighting) })),
    stacks: stacksOf(story, rule, sightings),
    lastBatches: lastBatches(story, sightings).map(toEvidence),
  };
}
