/** Graphviz's `render`, from DOT to the text of an output format. */
type Render = (dot: string, format: "svg" | "plain") => string;

const TEXT = /<text ([^>]*)>([^<]*)<\/text>/g;
const POINTS_PER_INCH = 72;

/** A node that is exactly as wide as the text. The text is already escaped for XML. */
function rulerOf(attributes: string, text: string): string {
  const size = /font-size="([\d.]+)"/.exec(attributes)?.[1];
  const label = text.replaceAll("\\", "\\\\");
  return `[fontsize=${size}, label=<${attributes.includes('font-weight="bold"') ? `<b>${label}</b>` : label}>]`;
}

/**
 * Graphviz lays text out in Arial, and a viewer without it picks a font that may be a fifth wider. So each text gets the
 * length that Graphviz made room for. The SVG does not have these lengths, so a second graph measures them.
 */
export function withTextLengths(svg: string, render: Render): string {
  const rulers = new Map<string, number>();
  for (const [, attributes, text] of svg.matchAll(TEXT)) {
    const ruler = rulerOf(attributes, text);
    if (text.trim() !== "" && !rulers.has(ruler)) rulers.set(ruler, rulers.size);
  }
  const nodes = Array.from(rulers, ([ruler, number]) => `${number} ${ruler}`).join("\n");
  const plain = render(`graph { layout=nop2; node [shape=plain, fontname=Arial, pos="0,0"];\n${nodes} }`, "plain");
  const lengths: string[] = [];
  for (const [, number, inches] of plain.matchAll(/^node (\d+) \S+ \S+ (\S+)/gm)) {
    lengths[Number(number)] = (POINTS_PER_INCH * Number(inches)).toFixed(1);
  }
  return svg.replace(TEXT, (_, attributes: string, text: string) => {
    const number = rulers.get(rulerOf(attributes, text));
    if (number === undefined) return "";
    const font = attributes.replace('font-family="Arial"', 'font-family="Arial,Helvetica,sans-serif"');
    return `<text ${font} textLength="${lengths[number]}" lengthAdjust="spacingAndGlyphs">${text}</text>`;
  });
}
