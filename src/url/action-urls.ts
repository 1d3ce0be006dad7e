// Recognises the links that change something on a site, by their anti-forgery tokens and by the verbs in their URLs and labels.

import { unescape as percentDecoded } from "node:querystring";
import { squeezed } from "../util/text.js";
import { routeAsUrl } from "./routes.js";
import { ACTION_EXTENSION, ARTICLES, isLogoutName, MANUALS, PAGE_EXTENSION, RETURN_PARAM } from "./session-urls.js";

/** The set is built on demand, because a plain crawl needs none. */
function setOf(words: string): Pick<ReadonlySet<string>, "has"> {
  let set: Set<string> | undefined;
  return {
    has(word) {
      set ??= new Set(words.trim().split(/\s+/).map(squeezed));
      return set.has(word);
    },
  };
}

/** These are hardly ever the name of a page, so any object makes them an action. */
const DESTRUCTIVE = setOf(`delete del destroy remove erase purge wipe revoke uninstall deactivate unsubscribe unpublish
  untrash unspam unapprove unfollow unwatch löschen loeschen entfernen supprimer effacer eliminar borrar excluir apagar
  remover elimina cancella verwijder verwijderen usuń smazat radera slett slet poista удалить 删除 削除 삭제`);
/** These may also name a form, as in `/password/reset`, so they need an object that is clearly one. */
const CHANGING =
  setOf(`cancel reset clear empty flush truncate kill discard dismiss disable enable activate toggle approve
  reject accept decline publish rollback revert restore duplicate clone ban unban unblock suspend terminate unlock close
  reopen unarchive leave join follow subscribe unflag upvote downvote like unlike hide unhide refund resend retry restart
  regenerate impersonate unlink disconnect`);
/** These are as often nouns, as in `/archive/3` and `/watch/12`. */
const NOUNS = setOf("archive trash spam block lock flag mark watch vote drop stop install upgrade");
/** With another word, these only change a view, as in "Hide bots" and "Clear filters". */
const VIEWING = setOf("hide clear reset toggle close");
/** What an account owns. A name such as `delete-account` is an action, whereas `delete-key` may be any article. */
const OBJECTS =
  setOf(`account address all attachment cache cart category comment customer data entry file issue item member
  membership message order page plugin post product profile project record selected session subscription theme topic user`);
/** These may stand beside a verb, as in `doDelete`, `massDelete` and `delete_my_account`. */
const FILLERS = setOf("do mass bulk force ajax admin my confirm action permanently from as");
/** These may stand beside a verb in a label, as in "Yes, remove this from the list". */
const LABEL_FILLERS = setOf("yes this that these the it me to now move for good");
/** With one of these, a verb is the subject of a text, as in "The delete operator". */
const TOPICS = setOf("operator statement keyword clause command method function syntax query request key api vs");

/**
 * The anti-forgery tokens of WordPress, Django, Rails, Laravel, Symfony, Moodle, Magento, Jira, ASP.NET, TYPO3, SMF,
 * vBulletin, XenForo, phpBB, DokuWiki, Discuz and others.
 */
const FORGERY_NAMES = String.raw`(?:authenticity|atl|form|security|(?:request)?verification|antiforgery|xf|request)[_-]?token|sesskey|form[_-]?(?:key|hash)|sectok|\bsesc\b|my_?post_?key`;
/** The name of such a token in a URL, as `squeezed` leaves it. */
const FORGERY_TOKEN = new RegExp(`[cx]srf|nonce$|^(?:${FORGERY_NAMES})$`);
/** Such a token in a form's field, a `<meta>` element or a script. */
const TOKEN_IN_HTML = new RegExp(
  String.raw`(?:[cx]srf|nonce|\b_token|${FORGERY_NAMES})[\w-]{0,20}["']?(?:\s?[:=]\s?|[^<>]{0,80}?\b(?:value|content)=)["']([\w+/=.:-]{10,500})["']`,
  "gi",
);
/**
 * The forms of a token whose name says nothing: those of Laravel and Symfony, Drupal, MediaWiki, Joomla and phpBB. Any other
 * `token` may well be for a download or the next page, and PrestaShop and OpenCart add theirs to every link.
 */
const FORGERY_FORM = /^(?:_token=.|token=(?:[\w-]{43}|[\da-f]+[ +]\\)$|[\da-f]{32}=1$|hash=[\da-f]{8}$)/;
/** WordPress saves a user's preferences, and opens a second session, through links that show neither sign. */
const UNMARKED_ACTION = /\/wp-admin\/[\w.-]*\?(?:.*&)?(?:welcome|mode)=|\/wp-login\.php$/;
/**
 * DokuWiki, MoinMoin, Foswiki, Tiki, WordPress and Joomla lock a page when its editor is opened. MediaWiki, whose links have a
 * `title`, does not, and its links to missing pages are of this form.
 */
const EDITOR = /[?&;](?:do|action|task)=(?:\w+\.)?edit(?![^&;])|\/bin\/edit\/|\/tiki-editpage\.php/;
const TOKEN_IN_PATH = /(?<=\/(?:form_key|_?csrf\w{0,20})\/)\w{16,}/;
/** Redmine, GitLab and others put a key that never expires in the links to a user's feeds. */
const PERSONAL_FEED = /\.(?:atom|rss|ics)\?(?:.*&)?(?:key|\w*token)=[^&]{16}/;
const ANY_TOKEN = /token$|^(?:key|hash|sid)$/;
/** The value of such a parameter says what to do. That of `status=trash` or `q=delete` only says what to list. */
const COMMAND_PARAM =
  /action\d?$|^(?:a|act|do|op|operation|task|cmd|command|mode|method|func|function|event|handler|sa|route|r|controller)$/;
const ID_PARAM = /(?:^|_|[a-z](?=I))(?:id|Id|ID|uid|uuid|pk)s?(?:\[\d*\])?$|^id_/;
const ID = /^(?:\d+|[A-Z]+-\d+|(?=.*\d)[\da-f-]{8,})$/;
/** The date in the path of an article, which is no id. */
const DATE = /(?:^|\/(?:blog|news))\/(?:19|20)\d\d(?:\/\d\d?){0,2}(?=\/)|\/(?:19|20)\d\d(?:\/\d\d){1,2}(?=\/)/;
/** Whatever stands under these is a subject. */
const SUBJECTS = /^(?:tags?|category|search|wiki)$/;
/** These folders hold nothing but texts, whereas `/posts/22` may be a record of an application. */
const TEXTS = /^(?:blog|news|wiki|tags?|search|questions)$/;
const VERB_LAST = /^(?:loe?schen|entfernen|verwijderen|删除|削除)$/;
const MAX_LABEL_WORDS = 4;
const FILE_EXTENSION = /\.[a-z][a-z\d]{1,4}$/i;
const FILE = "/file";

/** The path without its page extension and path parameters. The name of a file such as `delete.png` is replaced. */
function routeOf({ pathname }: URL): string {
  const path = percentDecoded(pathname).replace(/;[^/]*/g, "");
  const route = path.replace(ACTION_EXTENSION, "").replace(PAGE_EXTENSION, "");
  return route === path && FILE_EXTENSION.test(path) ? path.slice(0, path.lastIndexOf("/")) + FILE : route;
}

const parametersOf = ({ search }: URL): [string, string][] => [...new URLSearchParams(search.replaceAll(";", "&"))];

/** Whether a URL has a token against request forgery, which an application only asks for where a request has an effect. */
export function hasForgeryToken(url: string): boolean {
  const parsed = new URL(url);
  const route = routeOf(parsed);
  const isDownload = route.endsWith(FILE) || /download/i.test(route);
  return (
    TOKEN_IN_PATH.test(parsed.pathname) ||
    parametersOf(parsed).some(
      ([name, value]) =>
        (value !== "" && FORGERY_TOKEN.test(squeezed(name))) || (!isDownload && FORGERY_FORM.test(`${name}=${value}`)),
    )
  );
}

/** Returns the anti-forgery tokens in a page. A name such as `csrfMiddlewareToken` is no token, and has no digit. */
export const tokensInHtml = (html: string): string[] =>
  Array.from(html.matchAll(TOKEN_IN_HTML), ([, token]) => token).filter((token) => /\d/.test(token));

/** This takes the place of a token in a link that is not requested. */
export const HIDDEN_TOKEN = "HIDDEN-TOKEN";
const PARAMETER = /(?<=[?&;])([^?&;=#]+)=([^&;#]+)/g;
const PATH_TOKEN = new RegExp(`${TOKEN_IN_PATH.source}|(?<=/(?:key|token)/)\\w{16,}`, "g");

/** Returns an action link without its tokens, if it has any. A short `key` or `hash` names what the link acts on. */
export function hideTokens(link: string): { url: string; tokens: string[] } | undefined {
  const tokens: string[] = [];
  const hide = (token: string): string => (tokens.push(token, percentDecoded(token)) ? HIDDEN_TOKEN : token);
  const url = link.replace(PATH_TOKEN, hide).replace(PARAMETER, (pair, name: string, value: string) => {
    const plain = squeezed(percentDecoded(name));
    if (FORGERY_FORM.test(percentDecoded(pair)))
      return value === "1" && name.length === 32 ? `${hide(name)}=1` : `${name}=${hide(value)}`;
    const isToken =
      FORGERY_TOKEN.test(plain) || plain.endsWith("token") || (ANY_TOKEN.test(plain) && value.length >= 16);
    return isToken ? `${name}=${hide(value)}` : pair;
  });
  return tokens.length > 0 ? { url, tokens } : undefined;
}

export const isPersonalFeed = (url: string): boolean => PERSONAL_FEED.test(url);

export const opensEditor = (url: string): boolean =>
  url.includes("edit") && EDITOR.test(url) && !/[?&]title=/.test(url);

interface Command {
  readonly verb: string;
  /** The name says what it acts on, as `deleteUser` does. */
  readonly hasObject: boolean;
  /** The name has a further word that is not known, as `delete-key` has. */
  readonly hasOtherWord: boolean;
}

const namesTarget = (name: string): boolean => ID_PARAM.test(name) || ANY_TOKEN.test(squeezed(name));
const isObject = (word: string): boolean => OBJECTS.has(word) || OBJECTS.has(word.replace(/s$/, ""));

/** Reads a name such as `delete`, `DeleteIssue` or `user_remove`. A title such as `how-to-delete-a-user` is none. */
function commandOf(name: string): Command | undefined {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    // PrestaShop and others join the words, as in `deleteproduct`.
    .replace(/^(delete|remove)(?!d$|d_|r$)([a-z]{3})/, "$1 $2")
    .split(/[\s_.+-]+/)
    .map(squeezed)
    .filter((word) => word !== "" && !FILLERS.has(word));
  const verb =
    words.find((word) => DESTRUCTIVE.has(word)) ?? words.find((word) => CHANGING.has(word) || NOUNS.has(word));
  const rest = words.filter((word) => word !== verb);
  const others = rest.filter((word) => !isObject(word));
  if (verb === undefined || words.length > 3 || others.length > 1) return undefined;
  const hasObject = rest.length > others.length;
  return { verb, hasObject, hasOtherWord: others.length > 0 };
}

/** Whether a URL names a verb that changes something, and what it acts on. */
export function namesChange(url: string): boolean {
  if (UNMARKED_ACTION.test(url)) return true;
  const parsed = new URL(url);
  const parameters = parametersOf(parsed);
  const isAimed = parameters.some(([name]) => namesTarget(name));
  if (routeActs(routeOf(parsed), isAimed, parameters.length > 0)) return true;
  return parameters.some(([name, value]) => {
    if (/^(?:0|false|no)$/i.test(value) || RETURN_PARAM.test(name)) return false;
    if (/^add[-_]to[-_](?:cart|wishlist)$/.test(name)) return true;
    const named = commandOf(name);
    if (named && (DESTRUCTIVE.has(named.verb) || (isAimed && !named.hasOtherWord))) return true;
    const isRoute = /^(?:q|title|page|path|url|route|r)$/.test(name) && /^(?!.*\/\/).*[/:]/.test(value);
    if (isRoute) return routeActs(value, isAimed || name === "route" || name === "r");
    return COMMAND_PARAM.test(squeezed(name)) && value.split(/[/:]/).some(commandOf);
  });
}

const wordsOf = (label: string): string[] =>
  label
    .split(/[\s_/]+/)
    .map(squeezed)
    .filter((word) => word !== "" && !FILLERS.has(word) && !LABEL_FILLERS.has(word));
const isVerb = (word: string): boolean => DESTRUCTIVE.has(word) || CHANGING.has(word) || NOUNS.has(word);

/** Whether a label names a page, unlike "Remove it from the list for good" and "Yes". */
export function describesPage(label: string): boolean {
  const words = wordsOf(label);
  return words.length > 0 && !words.some(isVerb) && !/^(?:ok|here|clickhere)$/.test(words.join(""));
}

/**
 * Whether the label of a link is a command, such as "Delete", "Cancel order" or "Log out". A title such as "How to delete your
 * account" is none, and neither is a verb that leads to a text about itself.
 */
export function labelsChange(label: string, urlOf: () => string): boolean {
  const words = wordsOf(label);
  if (words.length === 0 || words.length > MAX_LABEL_WORDS || words.some((word) => TOPICS.has(word))) return false;
  // German and Japanese put the verb last, where English has "Soft delete".
  const last = words[words.length - 1];
  const verb = isVerb(words[0]) ? words[0] : words.length === 2 && VERB_LAST.test(last) ? last : undefined;
  if (verb === undefined && !isLogoutName(label)) return false;
  const url = URL.parse(routeAsUrl(urlOf()));
  if (!url) return false;
  const route = routeOf(url);
  const parts = route.replace(DATE, "/blog").split("/").filter(Boolean);
  const written = squeezed(percentDecoded(url.pathname + url.search));
  // The name of a list may end with its size, as in "Trash (2)".
  const name = squeezed(label).replace(/\d+$/, "");
  // The URL of an article repeats its title, and that of a list such as `?status=trash` or `/archive/3` its name.
  const [hasName, hasVerb] = [written.includes(name), written.includes(verb ?? name)];
  if (hasName && parametersOf(url).some(([, value]) => squeezed(value).endsWith(name))) return false;
  const idAt = parts.findIndex((part) => ID.test(part));
  const inTexts = parts.map(squeezed).some((folder) => MANUALS.test(folder) || TEXTS.test(folder));
  const isFile = route.endsWith(FILE) || /\.html?$/.test(url.pathname);
  if ((inTexts || isFile) && (hasVerb || (url.search === "" && (idAt < 0 || idAt === parts.length - 1)))) return false;
  if (verb === undefined) return true;
  const isAimed = url.search !== "" || idAt >= 0;
  const hasOtherWord = words.some((word) => word !== verb && !isObject(word) && !/^\d+$/.test(word));
  if (DESTRUCTIVE.has(verb)) {
    if (isAimed) return !(hasOtherWord && hasName);
    return !hasVerb || parts.some((part) => commandOf(part)?.hasOtherWord === false);
  }
  if (!isAimed || (hasName && (hasOtherWord || NOUNS.has(verb)))) return false;
  return (
    !hasOtherWord || /^(?:mark|flag)$/.test(verb) || (CHANGING.has(verb) && words.length === 2 && !VIEWING.has(verb))
  );
}

/** `isAimed` says that the query has an id or a token. */
function routeActs(route: string, isAimed: boolean, hasQuery = false): boolean {
  const parts = route
    .replace(DATE, "/blog")
    .split(/[/:]/)
    .filter((part) => part !== "");
  const folders = parts.map(squeezed);
  const manualAt = folders.findIndex((name) => MANUALS.test(name));
  return parts.some((part, at) => {
    const command = commandOf(part);
    if (!command) return false;
    const { verb, hasObject, hasOtherWord } = command;
    const [isDestructive, isNoun] = [DESTRUCTIVE.has(verb), NOUNS.has(verb)];
    const [grandparent = "", parent = "", next] = [folders[at - 2], folders[at - 1], parts.at(at + 1)];
    const isLast = next === undefined || next === "confirm";
    const idPrecedes = ID.test(parts[at - 1] ?? "");
    // Magento has parameters in the path, as in /delete/id/41/key/9f86.
    const idFollows = !isLast && (ID.test(next) || (namesTarget(next) && at + 2 < parts.length));
    const inManual = manualAt >= 0 && manualAt < at;
    const isTitle = inManual || ARTICLES.test(parent) || parent === "api";
    if (hasOtherWord) return isDestructive && (isAimed || idPrecedes || idFollows) && !isTitle;
    if ((isLast && (isAimed || idPrecedes)) || (idFollows && (idPrecedes || !isNoun))) return true;
    if (isDestructive && !isLast) return !inManual && !SUBJECTS.test(parent);
    if (isTitle || !isLast) return false;
    if (isDestructive) return hasObject || hasQuery || at > 0;
    return !isNoun && (hasObject || isObject(grandparent) || /^(?:account|cart|cache|subscription)$/.test(parent));
  });
}
