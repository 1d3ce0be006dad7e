export interface Place {
  readonly origin: string;
  /** The hostname, without a port. */
  readonly host: string;
}

let last: Place = { origin: "", host: "" };

/** Where an identity points. Each layer asks on every visit, and nearly always about the origin of the last one. */
export function placeOf(url: string): Place {
  if (url.charCodeAt(last.origin.length) === 47 && url.startsWith(last.origin)) return last;
  const start = url.indexOf("//") + 2;
  const slash = url.indexOf("/", start);
  const origin = slash < 0 ? url : url.slice(0, slash);
  const colon = origin.lastIndexOf(":");
  last = { origin, host: origin.slice(start, colon > start && !origin.endsWith("]") ? colon : origin.length) };
  return last;
}
