/** How a kind of box is drawn, in every picture format. */
export interface BoxStyle {
  /** Its name in the legend, or "" to leave it out. */
  readonly legend: string;
  readonly fill: string;
  readonly border: string;
  readonly text: string;
  /** The colour of the counts that follow the name. */
  readonly note: string;
  readonly dashed?: boolean;
}

/** The keys appear in Mermaid output as class names. */
export const BOX_STYLES = {
  page: { legend: "page", fill: "#ffffff", border: "#8fa6c4", text: "#1c2b41", note: "#5b6b82" },
  start: { legend: "start", fill: "#1c2b41", border: "#1c2b41", text: "#ffffff", note: "#c5d3e8" },
  open: { legend: "open, with its share", fill: "#2f62b5", border: "#2f62b5", text: "#ffffff", note: "#d5e3fa" },
  large: { legend: "", fill: "#a9c8f7", border: "#5f8fd9", text: "#10294f", note: "#1f4580" },
  shut: { legend: "folded", fill: "#e1ecfd", border: "#9dbbe8", text: "#10294f", note: "#3d5f94" },
  rest: { legend: "", fill: "#f3f7fe", border: "#d3e0f4", text: "#3d5f94", note: "#3d5f94" },
  other: { legend: "", fill: "#fafafa", border: "#dddddd", text: "#6b6b6b", note: "#6b6b6b" },
  redirect: { legend: "redirect", fill: "#ffffff", border: "#5b6b82", text: "#1c2b41", note: "#5b6b82", dashed: true },
  broken: { legend: "broken", fill: "#fde3e1", border: "red", text: "#a31515", note: "#a31515" },
  blocked: { legend: "blocked", fill: "#fff3d1", border: "#d49a1a", text: "#6b4a00", note: "#6b4a00" },
  skipped: { legend: "not requested", fill: "#ffffff", border: "#d4d4d4", text: "#737373", note: "#737373" },
  outside: { legend: "outside", fill: "#eeeeee", border: "grey", text: "#404040", note: "#666666" },
} as const satisfies Record<string, BoxStyle>;

export type BoxStyleName = keyof typeof BOX_STYLES;

export const LINE_COLORS = { tree: "#6b8cbe", outside: "#bdbdbd", other: "#bccae060" };
export const BROKEN_COLOR = "#c81e1e";
