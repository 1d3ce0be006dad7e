// What can be read in a Go or Liquid template without running it.
import { blank } from "./syntax.js";

const ID = /(?:[\s}]id|<a\s+name)=(?:(["'])((?:\{\{[^{}]*\}\}|\{%[^{}]*%\}|[^"'{<>])*)\1|(\{\{[^{}]*\}\}|[\w-]+))/g;
const ONE_OUTPUT = /^([^{]*)\{\{-?([^{}]*?)-?\}\}([^{]*)$/;

export const withoutComments = (template: string): string =>
  template.replace(
    /<!--(?:(?!<!--).)*?-->|\{\{-?\s*\/\*(?:(?!\{\{-?\s*\/\*).)*?\*\/\s*-?\}\}|\{%-?\s*comment\b(?:(?!\{%-?\s*comment).)*?endcomment\s*-?%\}/gs,
    blank,
  );

export const hasComputedId = (template: string): boolean =>
  Array.from(template.matchAll(ID)).some(([attribute]) => attribute.includes("{"));

export const hasComputedHeading = (template: string): boolean => /<h\d[^<>]*\sid=["']?[^"'<>]*\{\{/.test(template);

/** Returns the ids that a template is known to write. `valuesOf` gives the known values of an expression in one. */
export function idsWritten(
  template: string,
  valuesOf: (expression: string, offset: number) => string[] = () => [],
): string[] {
  return Array.from(template.matchAll(ID)).flatMap(({ 2: quoted, 3: bare, index }) => {
    const id = quoted ?? bare;
    if (!id.includes("{")) return [id];
    const [, before, expression, after] = ONE_OUTPUT.exec(id) ?? [];
    return expression ? valuesOf(expression, index).map((value) => before + value + after) : [];
  });
}

/** Returns these templates and all that they call. `undefined` stands for one that was not found. */
export function withCallees(
  paths: Iterable<string | undefined>,
  calleesOf: (path: string) => Iterable<string | undefined>,
): Set<string | undefined> {
  const all = new Set(paths);
  for (const path of all) for (const callee of path === undefined ? [] : calleesOf(path)) all.add(callee);
  return all;
}

/** Without a heading of its own, a page probably gets its content from its layout. */
export const lacksHeadings = (text: string): boolean => !/^#|^[-=]{4,}|<h\d/m.test(text);
