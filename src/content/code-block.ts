import { type Element, isElement } from "./tree.js";

/** Returns the text of a preformatted element, with every space. */
export function codeText(pre: Element): string {
  const parts: string[] = [];
  const endLine = () => {
    if (parts.length > 0 && !parts[parts.length - 1].endsWith("\n")) parts.push("\n");
  };
  // Some highlighters put each line in a block of its own, and some of those add a line break as well.
  let afterBlock = false;
  const collect = (element: Element) => {
    for (const child of element.children) {
      if (typeof child === "string") {
        const text = afterBlock && child[0] === "\n" ? child.slice(1) : child;
        if (text !== "") parts.push(text);
        afterBlock = false;
      } else if (child.name === "br") parts.push("\n");
      else if (child.isBlock && child.name !== "td") {
        endLine();
        collect(child);
        endLine();
        afterBlock = true;
      } else collect(child);
    }
  };
  collect(pre);
  // A terminal that shows the text would obey control characters.
  const text = parts.join("").replace(/[^\P{Cc}\t\n\r]/gu, "\ufffd");
  // HTML ignores a line break after the start tag, and the one before the end tag only ends the last line.
  return text.slice(text[0] === "\n" ? 1 : 0, text.endsWith("\n") ? -1 : undefined);
}

const LANGUAGE_CLASS =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode (?!sourceCode))([\w+#.-]+)/;
const NO_LANGUAGE = /^(default|none|plain|plaintext|text|undefined|wrapper|container)$/;

function declaredLanguage(element: Element | undefined): string | undefined {
  if (!element) return undefined;
  const attribute = element.attribute("data-language") ?? element.attribute("data-lang");
  const name = attribute ?? LANGUAGE_CLASS.exec(element.attribute("class")?.slice(0, 500) ?? "")?.[1];
  return name !== undefined && /^[\w+#.-]{1,32}$/.test(name) ? name.toLowerCase() : undefined;
}

/** Returns the language that a highlighter declared on the block, on its `<code>` or on a wrapper, or an empty string. */
export function codeLanguage(pre: Element): string {
  const code = pre.children.filter(isElement).find(({ name }) => name === "code");
  let language = declaredLanguage(code) ?? declaredLanguage(pre);
  // With line numbers, the block is in a table inside its wrapper.
  let levels = pre.parent?.name === "td" || pre.parent?.parent?.name === "td" ? 7 : 2;
  for (let wrapper = pre.parent; wrapper && wrapper.name !== "body" && levels-- > 0; wrapper = wrapper.parent) {
    if (wrapper.name !== "html") language ??= declaredLanguage(wrapper);
  }
  return language === undefined || NO_LANGUAGE.test(language) ? "" : language;
}
