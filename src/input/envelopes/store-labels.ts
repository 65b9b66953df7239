import type { Origin } from '../../model/entry.js';
import { namedOrigin, TextCache } from '../record/record.js';

export const HOST_LABELS = [
  'host.name',
  'host.hostname',
  'hostname',
  'host',
  'node_name',
  'nodename',
  'node',
  'instance',
];
export const POD_LABELS = [
  ...['kubernetes.pod.name', 'kubernetes.pod_name', 'k8s.pod.name', 'k8s_pod_name'],
  ...['pod_name', 'podName', 'podname', 'pod'],
];
export const CONTAINER_LABELS = ['kubernetes.container.name', 'kubernetes.container_name', 'container.name'];
export const SERVICE_LABELS = [
  ...['container_name', 'containerName', 'containername', 'container'],
  ...['logStreamName', 'logstreamname', 'logstream', '@logStream'],
  ...['systemd.unit', 'systemd_unit', 'unit', 'syslog_identifier'],
  ...['service.name', 'service_name', 'service', 'app', 'log.file.path', 'filename', 'job'],
];

/** Finds who wrote a line from the labels that a log store keeps beside it. */
export class StoreLabels {
  private readonly origins = new TextCache<Origin>();

  originOf(label: (name: string) => unknown, fallback: Origin): Origin {
    const first = (names: readonly string[]): string => {
      for (const name of names) {
        const value = label(name);
        if (typeof value === 'string' && value !== '') return value;
      }
      return '';
    };
    const host = first(HOST_LABELS);
    const pod = first(POD_LABELS);
    const service = first(CONTAINER_LABELS) || first(SERVICE_LABELS);
    if (!host && !pod && !service) return fallback;

    const key = `${host}/${pod}/${service}`;
    const known = this.origins.get(key);
    if (known) return known;
    const origin = namedOrigin(host, pod || (service === 'init.scope' ? 'systemd' : service) || host);
    // A pod's sidecars are other programs, though the pod is the name that people know.
    return this.origins.set(key, pod ? { ...origin, key: namedOrigin(host, `${pod}/${service}`).key } : origin);
  }
}
