/** Spells out a tree, apart from white space and repeated attributes. */
export function shapeOf(node) {
  if (typeof node === "string") return node.replace(/\s/g, "");
  if (node.name.startsWith("#boundary")) return "";
  const names = new Set(node.attributes.filter((_, at) => at % 2 === 0));
  const attributes = Array.from(names, (name) => ` ${name}=${node.attribute(name)}`).join("");
  return `<${node.name}${attributes}>${node.children.map(shapeOf).join("")}</>`;
}
