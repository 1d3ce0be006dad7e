// Tells a tick and a cross by their shape, because an icon that is drawn in place often has no name at all.

import { lazyRequire } from "../../util/lazy-require.js";
import { LruCache } from "../../util/lru-cache.js";
import { detached } from "../../util/text.js";
import { type Element, findOutermost } from "../tree.js";

const svgPath = lazyRequire<typeof import("svgpath")>("svgpath");

type Point = readonly [x: number, y: number];
type Stroke = readonly [from: Point, to: Point];

interface Shape {
  readonly sign: string;
  /** Its strokes in a square of size 1. */
  readonly strokes: readonly Stroke[];
  /** The least and the greatest ratio of its width to its height. */
  readonly aspects: readonly [number, number];
  /** It is its own mirror image both ways, which a percent sign and a pair of scissors are not. */
  readonly isSymmetric?: boolean;
}

// biome-ignore format: each shape reads best on one line
const SHAPES: readonly Shape[] = [
  { sign: "✓", strokes: [[[0, 0.52], [0.36, 1]], [[0.36, 1], [1, 0]]], aspects: [0.95, 1.7] },
  { sign: "✗", strokes: [[[0, 0], [1, 1]], [[0, 1], [1, 0]]], aspects: [0.9, 1.1], isSymmetric: true },
];
/** The outline of a bold stroke lies this far from its middle. */
const TOLERANCE = 0.2;
const MIRROR_TOLERANCE = 0.06;
/** A longer path, or one with more corners, draws more than a sign in a frame. */
const MAX_POINTS = 100;
const MAX_PATH_LENGTH = 2000;

/** Returns the corners of each closed or open line of a path. A curve counts as the straight line to its end. */
function outlinesOf(path: string): Point[][] {
  const outlines: Point[][] = [];
  const drawing = svgPath()(path).abs();
  drawing.iterate((segment, _, x, y) => {
    const [command, ...numbers] = segment;
    const [beforeLast, last] = [numbers.at(-2) as number, numbers.at(-1) as number];
    if (command === "M") outlines.push([]);
    const outline = outlines[outlines.length - 1];
    if (command === "Z") outline.push(outline[0]);
    else outline.push(command === "H" ? [last, y] : command === "V" ? [x, last] : [beforeLast, last]);
  });
  return outlines.filter(({ length }) => length > 1);
}

function distance([x, y]: Point, [[x1, y1], [x2, y2]]: Stroke): number {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const along = Math.min(1, Math.max(0, ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x - x1 - along * dx, y - y1 - along * dy);
}

/** Whether the ends and the middle of each stroke are near one of the others. */
const liesOn = (strokes: readonly Stroke[], others: readonly Stroke[], tolerance = TOLERANCE): boolean =>
  strokes
    .flatMap(([from, to]): Point[] => [from, to, [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]])
    .every((point) => others.some((other) => distance(point, other) <= tolerance));

const MIRRORS = [([x, y]: Point): Point => [1 - x, y], ([x, y]: Point): Point => [x, 1 - y]];
const areSymmetric = (strokes: readonly Stroke[]): boolean =>
  MIRRORS.every((mirror) =>
    liesOn(
      strokes.map(([from, to]) => [mirror(from), mirror(to)]),
      strokes,
      MIRROR_TOLERANCE,
    ),
  );

function boundsOf(outlines: readonly Point[][]): { left: number; top: number; width: number; height: number } {
  const [xs, ys] = [0, 1].map((axis) => outlines.flat().map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

function sizeOf(outlines: readonly Point[][]): number {
  const { width, height } = boundsOf(outlines);
  return Math.max(width, height);
}

function signOfOutlines(outlines: readonly Point[][]): string | undefined {
  const { left, top, width, height } = boundsOf(outlines);
  const strokes = outlines
    .map((outline) => outline.map(([x, y]): Point => [(x - left) / width, (y - top) / height]))
    .flatMap((outline) => outline.slice(1).map((to, at): Stroke => [outline[at], to]));
  const fits = ({ aspects: [least, most], strokes: own, isSymmetric }: Shape) =>
    width >= least * height &&
    width <= most * height &&
    liesOn(strokes, own) &&
    liesOn(own, strokes) &&
    (!isSymmetric || areSymmetric(strokes));
  return strokes.length > 0 ? SHAPES.find(fits)?.sign : undefined;
}

/** A frame, such as a circle, ends where it starts and is wider than this share of the icon. */
const MIN_FRAME_SHARE = 0.7;

function signOfPaths(paths: readonly string[]): string | undefined {
  const outlines = paths.flatMap(outlinesOf);
  if (outlines.flat().length > MAX_POINTS) return undefined;
  const size = sizeOf(outlines);
  const isFrame = (outline: Point[]) =>
    sizeOf([outline]) > MIN_FRAME_SHARE * size &&
    distance(outline[0], [outline[outline.length - 1], outline[outline.length - 1]]) < TOLERANCE * size;
  return signOfOutlines(outlines) ?? signOfOutlines(outlines.filter((outline) => !isFrame(outline)));
}

function pathOf(part: Element): string {
  if (part.name === "line") return `M${["x1", "y1", "x2", "y2"].map((name) => part.attribute(name) ?? 0).join()}`;
  return part.attribute("d") ?? `M${part.attribute("points")}`;
}

/** A site has few icons, and draws each many times. */
const signs = new LruCache<string>(500, () => 1);

/** Returns the sign that an `<svg>` draws, with or without a frame around it. */
export function drawnSignOf(svg: Element): string | undefined {
  const parts = findOutermost(svg, ({ name }) => /^(path|polyline|polygon|line)$/.test(name));
  const paths = parts.map(pathOf);
  const key = paths.join("\n");
  if (key === "" || key.length > MAX_PATH_LENGTH) return undefined;
  let sign = signs.get(key);
  if (sign === undefined) {
    sign = signOfPaths(paths) ?? "";
    signs.set(detached(key), sign);
  }
  return sign || undefined;
}
