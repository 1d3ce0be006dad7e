import type { LinkList } from "../core/links.js";
import type { Outcome } from "../core/visitor.js";

/** What a crawl wants from a body. Plain data, as it crosses threads. */
export interface ReadSettings {
  /** Also `src`, `srcset`, `poster`, `data`, and `url()` and `@import` in CSS. */
  readonly assets: boolean;
  /** Also the place of each link, and the page's anchors. */
  readonly detail: boolean;
  /** Query parameters that are dropped from every URL. */
  readonly ignoreParams: readonly string[];
}

/** The headers of a 2xx answer that bear on reading its body, as Latin-1 text. */
export interface BodyHeaders {
  readonly contentType?: string;
  readonly refresh?: string;
  readonly robotsTag?: string;
}

export interface Reading extends Pick<Outcome, "type" | "title" | "canonical" | "noindex" | "detail" | "scriptsOnly"> {
  links: LinkList;
  /** The page holds more links than are kept: like one whose body was cut, it keeps the first. */
  reason?: "too-large";
}

/** Reads one body as it arrives. Many readers may be open at once on a thread; one that is dropped leaks nothing. */
export interface BodyReader {
  /** False once no further byte can matter: at once for a type that holds no links, later when sniffing shows it. */
  readonly wantsMore: boolean;
  /** The reader may keep `chunk` until `end`. */
  write(chunk: Uint8Array): void;
  /** `cut`: the body went on beyond what was written. */
  end(cut: boolean): Reading;
}
