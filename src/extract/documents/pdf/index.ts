import { fileURLToPath } from "node:url";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { assetUrl } from "../../../assets.js";
import { SitetrieError } from "../../../core/errors.js";
import { messageOf } from "../../../util/errors.js";
import type { Bookmark, Converted, Line } from "../types.js";
import { toHtml } from "./blocks.js";
import { withHeadings } from "./headings.js";
import { linesOf } from "./lines.js";
import { withoutRunningLines } from "./running-lines.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Outline = Awaited<ReturnType<Pdf["getOutline"]>>;

/** The titles that programs fill in by themselves. */
const NO_TITLE = /^\W*(untitled|unknown|anonymous|document\d*|)\W*$|^Microsoft \w+ - |\.(docx?|dvi|indd|odt|pdf|tex)$/i;
/** Where each kind of destination has its top edge (ISO 32000-1, table 151). */
const TOP_AT: Record<string, number> = { XYZ: 3, FitH: 2, FitBH: 2, FitR: 5 };
const MAX_TITLE_LINES = 3;

/** PDF.js only runs the scripts of a PDF in its viewer, which is not loaded. */
export async function convertPdf(body: Uint8Array): Promise<Converted> {
  await getResolvedPDFJS().catch((error) => {
    throw new SitetrieError("LOCAL_ERROR", `Cannot read PDFs: ${messageOf(error)}. Install sitetrie again.`);
  });
  // PDF.js reads this as a path, and demands a forward slash at its end.
  const cMapUrl = `${fileURLToPath(assetUrl("cmaps"))}/`;
  let pdf: Pdf;
  try {
    pdf = await getDocumentProxy(new Uint8Array(body), { cMapUrl, isEvalSupported: false, verbosity: 0 });
  } catch (error) {
    return { obstacle: (error as Error).name === "PasswordException" ? "encrypted" : "damaged" };
  }
  try {
    return await read(pdf);
  } finally {
    await pdf.destroy();
  }
}

async function read(pdf: Pdf): Promise<Converted> {
  const pages: Line[][] = [];
  let isDamaged = false;
  for (let number = 1; number <= pdf.numPages; number++) {
    try {
      const page = await pdf.getPage(number);
      pages.push(linesOf(await page.getTextContent(), number, page.view));
      page.cleanup();
    } catch {
      pages.push([]);
      isDamaged = true;
    }
  }
  const bodies = withoutRunningLines(pages);
  const withText = bodies.filter((lines) => lines.length > 0);
  // A scan often has a cover sheet with text.
  const obstacle = isDamaged ? "damaged" : 2 * withText.length < pages.length ? "scanned" : undefined;
  if (withText.length === 0) return { obstacle: obstacle ?? "damaged" };
  const bookmarks: Bookmark[] = [];
  await addBookmarks(pdf, await pdf.getOutline().catch(() => []), 1, bookmarks);
  const info = (await pdf.getMetadata().catch(() => undefined))?.info as { Title?: string } | undefined;
  const title = NO_TITLE.test(info?.Title ?? "") ? largestText(withText[0]) : info?.Title;
  return { html: toHtml(withHeadings(bodies, bookmarks)), title, obstacle };
}

async function addBookmarks(pdf: Pdf, outline: Outline | null, level: number, bookmarks: Bookmark[]): Promise<void> {
  for (const { title, dest, items } of outline ?? []) {
    try {
      const place = (typeof dest === "string" ? await pdf.getDestination(dest) : dest) ?? [];
      const page = 1 + (Number.isInteger(place[0]) ? place[0] : await pdf.getPageIndex(place[0]));
      if (title.trim()) bookmarks.push({ title, level, page, y: -(place[TOP_AT[place[1]?.name]] ?? Infinity) });
    } catch {
      // The entry leads to another file, or nowhere.
    }
    await addBookmarks(pdf, items, level + 1, bookmarks);
  }
}

/** The lines of a page that stand out as its title, if there are any. */
function largestText(lines: readonly Line[]): string | undefined {
  const size = lines.reduce((largest, line) => Math.max(largest, line.size), 0);
  const largest = lines.filter((line) => line.size > 0.95 * size);
  if (largest.length > MAX_TITLE_LINES || largest.length === lines.length) return undefined;
  return largest.map(({ text }) => text).join(" ");
}
