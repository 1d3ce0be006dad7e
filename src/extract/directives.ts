// The values that mean the same in a header and in a `<meta>`.

const DELAY = /^[\t\n\f\r ]*[\d.]+(?=[\t\n\f\r ;,])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*/;
const URL_KEYWORD = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;
/** The rules that take a value after a colon, and so look like the name of a crawler. */
const RULE_WITH_VALUE = /^(max-[a-z-]+|unavailable_after)$/;

/** The URL that a refresh leads to, by the HTML standard's "shared declarative refresh steps". */
export function refreshTarget(content: string): string | undefined {
  const delay = DELAY.exec(content);
  if (!delay || delay[0].length === content.length) return undefined;
  const target = content.slice(delay[0].length).replace(URL_KEYWORD, "");
  return target[0] === '"' || target[0] === "'" ? target.slice(1).split(target[0], 1)[0] : target;
}

/** Whether robots rules say `noindex`. Those after the name of another crawler, as in `googlebot: noindex`, do not. */
export function saysNoindex(rules: string): boolean {
  let applies = true;
  for (const part of rules.toLowerCase().split(",")) {
    const named = /^([a-z][\w-]*)\s*:(.*)/s.exec(part.trim());
    if (named && RULE_WITH_VALUE.test(named[1])) continue;
    if (named) applies = named[1] === "sitetrie" || named[1] === "robots";
    if (applies && /(^|[\s;])(noindex|none)($|[\s;])/.test(named?.[2] ?? part)) return true;
  }
  return false;
}
