// A `Subtree` follows one element to its end. It keeps a stack of the elements inside that one, and knows those around it
// only by their counts. That is exact for valid HTML, with or without its optional end tags.
import { MAX_DEPTH } from "./limits";
import { BOUNDS_SCOPE, CLOSES_NOTHING, Element, ENDS_PARAGRAPH, IN_HEAD, keyOf, Name, TABLE_PART } from "./names";
import { depth, seemsOpen } from "./open-elements";
import { tag } from "./tag";

@unmanaged
class Entry {
  key: u64;
  name: Name;
  /** The depth of the stack of foreign content while this element is open. */
  foreignDepth: u32;
}

const TABLE = keyOf("table");
const ADDRESS = keyOf("address");
const DIV = keyOf("div");
const FORM = keyOf("form");
const DD = keyOf("dd");
const DT = keyOf("dt");
const BLOCK = ENDS_PARAGRAPH | TABLE_PART | BOUNDS_SCOPE;

export const SUBTREE_BYTES = 16 + 16 * MAX_DEPTH;

@unmanaged
export class Subtree {
  /** The number of open elements, the root included. Their entries follow these fields in memory. */
  size: u32;
  /** It follows the whole document, so no element is open around it. */
  isDocument: bool;

  /** Opens the element of the current tag. The first one is the root. */
  push(): void {
    if (this.size === MAX_DEPTH) return;
    const entry = this.at(++this.size);
    entry.key = tag.key;
    entry.name = tag.name;
    entry.foreignDepth = depth;
  }

  /** Closes the elements that went with the SVG or MathML around them. */
  followForeign(): void {
    while (this.size > 0 && this.at(this.size).foreignDepth > depth) this.size--;
  }

  /** Closes the elements whose end the current HTML start tag implies. */
  closeImplied(): void {
    this.followForeign();
    if (this.size === 0) return;
    const element: Element = tag.name.element;
    if (isIn(tag.name, TABLE_PART)) this.closeTableParts();
    if (element === Element.Li || element === Element.Definition) this.closeListItem();
    if (element === Element.A) this.closeInScope(Element.A);
    if (isIn(tag.name, ENDS_PARAGRAPH)) this.closeInScope(Element.P);
    if (this.size === 0) return;
    const current: Element = this.at(this.size).name.element;
    const isSibling = current === element && (element === Element.Heading || element === Element.Annotation);
    if (isSibling || (current === Element.Head && !isIn(tag.name, IN_HEAD))) this.size--;
  }

  /** Closes what the current HTML end tag closes. It must be called before the tag is counted. */
  close(): void {
    const name = tag.name;
    const element: Element = name.element;
    if (isIn(name, CLOSES_NOTHING) && element !== Element.Head && tag.key !== FORM) return;
    const inTable = isIn(name, TABLE_PART) || element === Element.Table;
    let mayCloseOuter = !isIn(name, CLOSES_NOTHING) || element === Element.Head;
    for (let level = this.size; level > 0; level--) {
      const entry = this.at(level);
      const open: Element = entry.name.element;
      if (entry.key === tag.key || (element === Element.Heading && open === element)) {
        // A block outlives the end tag of an inline element around it, unless that element is the root.
        if (mayCloseOuter || level === 1 || level === this.size) this.size = level - 1;
        return;
      }
      if (element === Element.Template) continue;
      if (inTable ? open === Element.Table || open === Element.Template : isIn(entry.name, BOUNDS_SCOPE)) return;
      if (element === Element.Li && open === Element.List) return;
      if (isIn(entry.name, BLOCK) && (element === Element.P || !isIn(name, BLOCK))) mayCloseOuter = false;
    }
    if (!this.isDocument && (element === Element.Template || (mayCloseOuter && seemsOpen(tag.key)))) this.size = 0;
  }

  at(level: u32): Entry {
    return changetype<Entry>(changetype<usize>(this) + 16 * level);
  }

  closeInScope(element: Element): void {
    for (let level = this.size; level > 0; level--) {
      const name = this.at(level).name;
      if (i32(name.element) === element) this.size = level - 1;
      if (i32(name.element) === element || isIn(name, BOUNDS_SCOPE)) return;
    }
  }

  closeListItem(): void {
    for (let level = this.size; level > 0; level--) {
      const entry = this.at(level);
      if (entry.name.element === tag.name.element) {
        this.size = level - 1;
        return;
      }
      const isTransparent = entry.key === DIV || entry.key === ADDRESS || i32(entry.name.element) === Element.P;
      if (isIn(entry.name, BLOCK) && !isTransparent) return;
    }
    if (this.isDocument) return;
    // A `<div>` may group the items of a `<dl>`, so only another root can be inside an earlier item.
    if (i32(tag.name.element) === Element.Li ? seemsOpen(tag.key) : this.at(1).key !== DIV && seemsDefinition())
      this.size = 0;
  }

  closeTableParts(): void {
    let level = this.size;
    while (level > 0 && !holdsTablePart(this.at(level).name.element, tag.name.element)) level--;
    if (level > 0 || (!this.isDocument && seemsOpen(TABLE))) this.size = level;
  }
}

function isIn(name: Name, groups: u32): bool {
  return (name.groups & groups) !== 0;
}

function seemsDefinition(): bool {
  return seemsOpen(DD) || seemsOpen(DT);
}

function holdsTablePart(parent: Element, part: Element): bool {
  if (parent === Element.RowGroup) return part === Element.Row || part === Element.Cell;
  if (parent === Element.Row) return part === Element.Cell;
  if (parent === Element.Colgroup) return part === Element.Col;
  return parent === Element.Table || parent === Element.Template;
}
