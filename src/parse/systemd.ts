import type { UnitChange } from '../model/event.js';

const UNIT = String.raw`([\w@:.\\-]{1,255}\.service)`;
const ABOUT_UNIT = new RegExp(`^${UNIT}: (.*)`);
/** Before version 251 these lines give only the unit's description. */
const JOB = new RegExp(String.raw`^(Started|Starting|Stopping|Stopped) (?:${UNIT}|(?=\S))`);
const COUNTER = /^Scheduled restart job, restart counter is at (\d{1,9})/;

export function parseUnitChange(message: string, fromSystemd: boolean): UnitChange | null {
  const [, unit, news = ''] = ABOUT_UNIT.exec(message) ?? [];
  if (unit) {
    const restartCounter = Number(COUNTER.exec(news)?.[1] ?? 0);
    const exited = /^(?:Main process exited|Failed with result|Deactivated successfully|Succeeded)/.test(news);
    return { kind: 'unit', unit, action: restartCounter ? 'restarting' : exited ? 'exited' : 'other', restartCounter };
  }
  const [, verb, named = ''] = JOB.exec(message) ?? [];
  if (!verb || !(named || fromSystemd)) return null;
  const action = verb === 'Stopping' ? 'stopping' : verb === 'Stopped' ? 'other' : 'started';
  return { kind: 'unit', unit: named, action, restartCounter: 0 };
}
