import path from 'node:path';
import type { Origin } from '../model/entry.js';

const COMPRESSED = /\.(?:gz|zst|xz)$/;
const ROTATED = /(?<=\.[a-z]{2,5})(?:\.(\d{1,4})|[.-]\d{4}-?\d\d-?\d\d[\d_T-]*|\.old)$|[.-]\d{4}-?\d\d-?\d\d(?=\.log$)/;

/** Higher is older, as logrotate counts. */
export function rotationNumber(file: string): number {
  return Number(ROTATED.exec(file.replace(COMPRESSED, ''))?.[1] ?? 0);
}

/** The writer of lines that name none. `server.log`, `server.log.1` and `server.log.2.gz` have the same one. */
export function fileOrigin(file: string): Origin {
  const key = file.replace(COMPRESSED, '').replace(ROTATED, '');
  const { name, dir } = path.parse(key);
  // Kubernetes numbers a container's files by its restarts, in a folder named after it.
  if (/^\d+$/.test(name) && dir.includes('pods'))
    return { key: dir, host: '', name: path.basename(path.dirname(dir)), pid: 0 };
  return {
    key,
    host: '',
    name: file === '-' || /^(?:input|output|out|log|logs|stdout|stderr|nohup|journal)$/.test(name) ? 'server' : name,
    pid: 0,
  };
}
