const PANELS = [
  ["wall", "Wall time, s", 2],
  ["cpu", "CPU time, s", 2],
  ["mb", "Peak memory, MB", 0],
];
const [LABELS, PANEL, BAR, ROW, TOP] = [120, 220, 160, 28, 36];

/**
 * Draws wall time, CPU time and memory as SVG bars. `results` maps a name to a measurement; the first is highlighted.
 */
export function chart(results) {
  const rows = Object.entries(results);
  const text = (x, y, words, more = "") => `<text x="${x}" y="${y}"${more}>${words}</text>`;
  const parts = rows.map(([name], row) => text(LABELS - 8, TOP + ROW * row + 14, name, ' text-anchor="end"'));
  PANELS.forEach(([key, heading, decimals], panel) => {
    const x = LABELS + PANEL * panel;
    const maximum = Math.max(...rows.map(([, result]) => result[key]));
    parts.push(text(x, 22, heading, ' font-weight="bold"'));
    rows.forEach(([, result], row) => {
      const [y, width] = [TOP + ROW * row, Math.round((BAR * result[key]) / maximum)];
      parts.push(`<rect x="${x}" y="${y}" width="${width}" height="20" fill="${row === 0 ? "#2f62b5" : "#a9b4c4"}"/>`);
      parts.push(text(x + width + 6, y + 14, result[key].toFixed(decimals)));
    });
  });
  const size = `width="${LABELS + PANEL * PANELS.length}" height="${TOP + ROW * rows.length + 6}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1c2a40">`;
  return `${head}\n<rect ${size} fill="#fff"/>\n${parts.join("\n")}\n</svg>\n`;
}
