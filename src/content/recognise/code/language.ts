// The language that the markup of a block of code names.

import type { Element } from "../../tree.js";

const LANGUAGE_CLASS =
  /(?:^|\s)(?:language-|(?:\S*highlight-)?lang-|highlight-(?:source-)?|brush: ?|src src-|(?:sourceCode|highlight) (?!sourceCode|\S*(?:tab-|highlight|wrap|line))(?:hl-)?)([\w+#.-]+)/;
/** These are taken for a language even where nothing says that they are one, as in `<pre class="rust">`. */
const COMMON_LANGUAGE =
  /(?:^|\s)(bash|c|cpp|csharp|css|go|haskell|html|java|javascript|js|json|julia|kotlin|lua|perl|php|python|r|ruby|rust|scala|sh|sql|swift|toml|ts|typescript|xml|yaml)(?!\S)/;
export const NO_LANGUAGE =
  /^(auto|default|none|plain|plaintext|text|txt|undefined|wrap|wrapper|container|notranslate)$/;

export function declaredLanguage(element: Element): string | undefined {
  const attribute =
    element.attribute("data-language") ?? element.attribute("data-lang") ?? element.attribute("language");
  const classes = element.attribute("class")?.slice(0, 500) ?? "";
  const bare = element.name === "pre" || element.name === "code" ? `${element.attribute("lang") ?? ""} ${classes}` : "";
  const name = attribute ?? LANGUAGE_CLASS.exec(classes)?.[1] ?? COMMON_LANGUAGE.exec(bare)?.[1];
  return name !== undefined && /^[\w+#.-]{1,32}$/.test(name) ? name.toLowerCase() : undefined;
}
