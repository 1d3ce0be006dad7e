import { relative, sep } from "node:path";

/** The path from one place to another, with forward slashes on every system. */
export const relativePath = (from: string, to: string): string => relative(from, to).replaceAll(sep, "/");
