/**
 * Header names and values in turn, in the order they were received, like Node's `rawHeaders`. Names are in lower case
 * and values are Latin-1 text. A flat array is cheap to build and crosses threads as it is.
 */
export type HeaderList = readonly string[];

/** What a transport received for one request. It is never stored. */
export interface Response {
  readonly status: number;
  readonly headers: HeaderList;
  /** The decompressed body. It is only present when `keepBody` or the crawl's `pageTypes` asked for it. */
  readonly body?: Uint8Array;
}

export interface TimedResponse extends Response {
  /** With the option `facts`: the milliseconds from sending an HTTP request to the head of its response. */
  readonly timeMs?: number;
}

/** The values of every header line with this name. */
export function headerValues(headers: HeaderList, name: string): string[] {
  const values: string[] = [];
  for (let at = 0; at < headers.length; at += 2) if (headers[at] === name) values.push(headers[at + 1]);
  return values;
}

/** The first value of a header that may only be sent once. */
export function firstHeader(headers: HeaderList, name: string): string | undefined {
  for (let at = 0; at < headers.length; at += 2) if (headers[at] === name) return headers[at + 1];
  return undefined;
}

/** All values of a header joined by commas, as in RFC 9110 section 5.3. */
export function combinedHeader(headers: HeaderList, name: string): string | undefined {
  let combined: string | undefined;
  for (let at = 0; at < headers.length; at += 2) {
    if (headers[at] === name) combined = combined === undefined ? headers[at + 1] : `${combined}, ${headers[at + 1]}`;
  }
  return combined;
}

export function withoutHeader(headers: HeaderList, name: string): HeaderList {
  return headers.filter((_, at) => headers[at - (at % 2)] !== name);
}

/** The `Location` of a 3xx response, as written. Without one the response is not a redirect. */
export function redirectLocation({ status, headers }: Response): string | undefined {
  return status >= 300 && status <= 399 ? headerValues(headers, "location").find(Boolean) : undefined;
}
