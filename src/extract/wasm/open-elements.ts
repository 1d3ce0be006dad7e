// The open elements decide where `<svg>` and `<math>` end, and therefore whether a `<style>` holds text or markup. A
// stack is only kept inside those two. Elsewhere a count for each name is enough, and needs no branch.
import { MAX_DEPTH } from "./limits";
import { Element, lookUp, SLOTS, slotOf } from "./names";

export enum Content {
  Html = 0,
  Svg = 1,
  Math = 2,
  /** The content of an HTML integration point, which is a foreign element whose children are HTML. */
  HtmlInForeign = 3,
  /** The content of a MathML text integration point such as `<mi>`, which allows two MathML elements besides HTML. */
  HtmlInMathText = 4,
}

@unmanaged
class Open {
  key: u64;
  content: Content;
  /** How many templates were open around it. */
  templates: u32;
}

const STACK = memory.data(MAX_DEPTH * 16, 16);
const COUNTS = memory.data(SLOTS * 2, 16);
export let depth: u32 = 0;
export let templates: u32 = 0;

export function resetOpen(): void {
  depth = 0;
  templates = 0;
  memory.fill(COUNTS, 0, SLOTS * 2);
}

/** Counts an HTML tag that is not on the stack. */
export function countTag(key: u64, closing: bool): void {
  const at = COUNTS + 2 * inline.always(slotOf(key));
  const count = i32(load<u16>(at)) + 1 - 2 * i32(closing);
  store<u16>(at, count & ~(count >> 31));
}

/** Whether more start tags than end tags of this name were counted. */
export function seemsOpen(key: u64): bool {
  return load<u16>(COUNTS + 2 * slotOf(key)) !== 0;
}

function openAt(level: u32): Open {
  return changetype<Open>(STACK + 16 * (level - 1));
}

/** A template hides the elements around it. */
function isVisible(level: u32): bool {
  return level > 0 && openAt(level).templates === templates;
}

export function isStacking(): bool {
  return isVisible(depth);
}

export function currentContent(): Content {
  return isVisible(depth) ? openAt(depth).content : Content.Html;
}

export function currentElement(): Element {
  return isVisible(depth) ? lookUp(openAt(depth).key).element : Element.Other;
}

/** Whether text and tags here belong to SVG or MathML. */
export function inForeign(): bool {
  const content = currentContent();
  return content === Content.Svg || content === Content.Math;
}

export function push(key: u64, content: Content): void {
  if (depth === MAX_DEPTH) return;
  const open = openAt(++depth);
  open.key = key;
  open.content = content;
  open.templates = templates;
}

export function leaveForeign(): void {
  while (inForeign()) depth--;
}

export function closeAll(): void {
  while (isVisible(depth)) depth--;
}

export function openTemplate(): void {
  templates++;
}

export function closeTemplate(): void {
  closeAll();
  templates--;
}

/** Closes the foreign element of this name, if no HTML element is open inside it. */
export function closeForeign(key: u64): bool {
  for (let level = depth; isVisible(level) && openAt(level).content !== Content.Html; level--) {
    if (openAt(level).key === key) {
      depth = level - 1;
      return true;
    }
  }
  return false;
}

/** Returns the level of the innermost HTML element of this name: 0 if it is not on the stack, -1 if out of scope. */
export function findHtml(key: u64, scoped: bool): i32 {
  for (let level = depth; isVisible(level); level--) {
    const open = openAt(level);
    if (open.content === Content.Html && open.key === key) return level;
    if (scoped && (open.content >= Content.HtmlInForeign || lookUp(open.key).element === Element.AnnotationXml))
      return -1;
  }
  return 0;
}

export function closeFrom(level: i32): void {
  depth = level - 1;
}
