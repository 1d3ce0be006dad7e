const DELAY = /^[\t\n\f\r ]*[\d.]+(?=[\t\n\f\r ;,])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*/;
const URL_KEYWORD = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;

export interface Refresh {
  readonly target: string;
  /** The delay is 0. Browsers drop its fraction. */
  readonly immediate: boolean;
}

/** Parses a refresh that names a URL, by the HTML standard's "shared declarative refresh steps". */
export function parseRefresh(content: string): Refresh | undefined {
  const delay = DELAY.exec(content);
  if (!delay || delay[0].length === content.length) return undefined;
  const rest = content.slice(delay[0].length).replace(URL_KEYWORD, "");
  const target = rest[0] === '"' || rest[0] === "'" ? rest.slice(1).split(rest[0], 1)[0] : rest;
  return { target, immediate: !Number.parseInt(delay[0], 10) };
}
