// Word processors write "5 µg" as "5 mg" with the "m" in the font Symbol, and a tick as "ü" in Wingdings.

import { lazyRequire } from "../../util/lazy-require.js";
import { type Element, isElement, textOf } from "../tree.js";

const dingbats = lazyRequire<typeof import("dingbat-to-unicode")>("dingbat-to-unicode");

const fontOf = (element: Element): string | undefined =>
  /(?:^|[;\s])font(?:-family)? ?:\s*([^;]*)/.exec(element.attribute("style") ?? "")?.[1] ?? element.attribute("face");

/** Word moves the characters of these fonts to the private use area, from this code on. */
const PRIVATE_START = 0xf000;
/** An editor may leave a pasted word in the font of the bullet before it. */
const WORD = /[a-z]{4}/i;

/** Replaces the letters of an element by the signs that its font draws for them. */
export function recogniseSymbols(element: Element): void {
  const font = /^["']?(symbol|wingdings(?: [23])?|webdings)["']?\s*(?:,|$)/i.exec(fontOf(element) ?? "")?.[1];
  if (font === undefined || WORD.test(textOf(element))) return;
  const signOf = (letter: string): string =>
    dingbats().codePoint(font, letter.charCodeAt(0) % PRIVATE_START)?.string ?? letter;
  function replaceIn({ children }: Element): void {
    for (const [at, child] of children.entries()) {
      // A micro sign was typed as what it is.
      if (!isElement(child)) children[at] = child.replace(/(?!µ)[!-~¡-þ\uf021-\uf0fe]/g, signOf);
      else if (fontOf(child) === undefined) replaceIn(child);
    }
  }
  replaceIn(element);
}
