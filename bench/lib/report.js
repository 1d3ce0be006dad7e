/** Prints rows as a Markdown table. The first row is the header. */
export function table(rows) {
  const cells = rows.map((row) => row.map(String));
  const widths = cells[0].map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  console.log(
    [line(cells[0]), line(widths.map((width) => "-".repeat(width))), ...cells.slice(1).map(line), ""].join("\n"),
  );
}

/** Prints a table of wall time, CPU time and peak memory. `results` maps a name to a measurement. */
export function costs(results) {
  const rows = Object.entries(results).map(([name, { wall, cpu, mb }]) => [
    name,
    wall.toFixed(2),
    cpu.toFixed(2),
    mb.toFixed(0),
  ]);
  table([["", "wall, s", "CPU, s", "peak MB"], ...rows]);
}

/** Prints a figure beside its target, which is `{ most }` or `{ least }`. A miss is a result, not a failure. */
export function verdict(what, value, { most, least, unit = "" }) {
  const met = most === undefined ? value >= least : value <= most;
  const target = most === undefined ? `at least ${least}` : `at most ${most}`;
  console.log(
    `- ${what}: ${value.toFixed(value < 10 ? 2 : 0)}${unit} (target: ${target}${unit}; ${met ? "met" : "MISSED"})`,
  );
}

/** Throws unless `condition` is true, because a run that did different work from its peers cannot be compared. */
export function insist(condition, fault) {
  if (!condition) throw new Error(`The runs are not comparable: ${fault}`);
}
