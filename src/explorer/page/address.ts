// The view is kept in the fragment of the page's address, so that Back, a reload and a pasted link all restore it.
import type { Model } from "./model.js";
import { wide } from "./tabs.js";
import { ALL_TOPICS, VIEW_KEYS, type View } from "./view.js";

function fragmentOf(view: View): string {
  const parameters = new URLSearchParams(VIEW_KEYS.filter((key) => view[key]).map((key) => [key, view[key]]));
  return `#${String(parameters).replace(/%2F|%3A|%2C/g, decodeURIComponent)}`;
}

export function addressOf(view: View): string {
  return new URL(fragmentOf(view), location.href).href;
}

function record(view: View, isNewStep: boolean): void {
  try {
    history[isNewStep ? "pushState" : "replaceState"](true, "", fragmentOf(view));
  } catch {
    // Safari limits the rate of these calls, and a sandboxed frame refuses them. The page works without.
  }
}

/** `tabOf` turns the tab that an address names, which may be none or unknown, into one that the page has. */
export function followAddress(model: Model, tabOf: (wanted: string) => string): void {
  let last = { hadDetails: false, from: "" };
  model.on(ALL_TOPICS, (from) => {
    const hasDetails = model.selected >= 0;
    // The letters of one search are a single step. On a phone, so are the details, from opening to closing.
    const isTyping = from === "search" && last.from === "search";
    const staysInDetails = !wide.matches && last.hadDetails;
    if (from !== "address") record(model.view, !isTyping && !staysInDetails && from !== "layout");
    last = { hadDetails: hasDetails, from };
  });
  const read = () => {
    const parameters = new URLSearchParams(location.hash.slice(1));
    const view = Object.fromEntries(VIEW_KEYS.map((key) => [key, parameters.get(key)?.trim() ?? ""])) as View;
    model.update({ ...view, tab: tabOf(view.tab) }, "address");
  };
  addEventListener("hashchange", read);
  read();
  // A link that opens with details needs a step before it, or Back would leave the page instead of closing them.
  if (!wide.matches && model.selected >= 0 && history.state === null) {
    record({ ...model.view, url: "", finding: "" }, false);
    record(model.view, true);
  }
}
