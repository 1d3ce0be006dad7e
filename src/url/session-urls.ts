// Recognises the URLs that start and end a session, by the names that web applications give them.

import { unescape as percentDecoded } from "node:querystring";
import { squeezed } from "../util/text.js";
import { routeAsUrl } from "./routes.js";

const anyOf = (names: string): string => `(?:${names.trim().split(/\s+/).map(squeezed).join("|")})`;

/** These may stand before or after an action, as in `UserLogout`, `customer-logout` and `logout_all`. */
const ACCOUNT = `account accounts admin auth cas customer do j_spring_security member members my oauth oidc openid
  saml session sessions sso user users wp`;
const SUFFIX = "action all form now page redirect user";

type Names = Pick<RegExp, "test">;

/** Building a pattern takes milliseconds on each thread, and a plain crawl needs none of them. */
function onDemand(source: () => string): Names {
  let pattern: RegExp | undefined;
  return {
    test(name) {
      pattern ??= new RegExp(`^${source()}$`);
      return pattern.test(name);
    },
  };
}

const action = (names: string): Names => onDemand(() => `${anyOf(ACCOUNT)}?${anyOf(names)}${anyOf(SUFFIX)}?`);

const LOGOUT =
  action(`logout logoff signout signoff end-session destroy-session abmelden abmeldung ausloggen déconnexion
  déconnecter se-déconnecter salir cerrar-sesión desconectar salida-del-usuario sair terminar-sessão encerrar-sessão esci
  disconnetti uitloggen afmelden wyloguj wylogowanie odhlásit odhlášení logga-ut utloggning logg-ut log-ud kirjaudu-ulos
  kilépés kijelentkezés ieșire deconectare çıkış çıkış-yap cikis cikis-yap keluar keluar-log đăng-xuất dang-xuat выход выйти
  вихід завершение-сеанса ログアウト 로그아웃 退出 用户退出 退出登录 登出 使用者登出`);
const LOGIN = action(`login logon signin authorize authenticate sso anmelden anmeldung einloggen connexion se-connecter
  identification entrar iniciar-sesión acceder accedi entra inloggen aanmelden zaloguj logowanie přihlásit přihlášení
  logga-in inloggning logg-inn log-ind kirjaudu belépés bejelentkezés autentificare giriş masuk đăng-nhập dang-nhap вход
  войти вхід ログイン 로그인 登录 用户登录 登入 使用者登入`);

/** Under these folders and wiki namespaces, a page called "logout" is a text about logging out. */
export const MANUALS =
  /^(?:(?:doc|faq|guide|howto|manual|tutorial)s?|documentation|reference|glossary|help|hilfe|aide|ayuda|kb)$/;
/** The same goes for these, except that an application with its own accounts may be mounted under one. */
export const ARTICLES = /^(?:(?:article|blog|post|question|tag|topic)s?|category|news|search|talk|wiki|(?:19|20)\d\d)$/;
/** MediaWiki's namespace for its own pages, which are under /wiki/ like the articles. */
const SPECIAL = /^(?:e?spe(?:ci(?:aa?l|el)|cjal|zial|sial)|служебная|спеціальна|特別|特殊|istimewa|toiminnot)/;
const ACCOUNT_FOLDER = onDemand(() => anyOf(ACCOUNT));
export const PAGE_EXTENSION = /\.(?:php\d?|aspx?|ashx|jsp|jsf|cgi|pl|cfm|[sx]?html?|sso|json)$/i;
/** These name an action of a Java application, even under /wiki/. A method may come first, as in `Logout!default.jspa`. */
export const ACTION_EXTENSION = /(?:!\w+)?\.(?:action|do|jspa)$/i;
/** What may follow the action in a path: an id, a token, or Drupal's confirmation step. */
const TRAILER = /^(?:confirm|\d+|(?=.*\d)[\w-]{8,})$/;
/** These parameters hold a URL to go to later. */
export const RETURN_PARAM = /^(?:next|continue|destination|goto|back|from|came_?from|refer+er|.*(?:return|redir).*)$/i;
/** These hold text, unless it is a route as in `q=user/logout` or `title=Special:UserLogout`. */
const TEXT_PARAM = /^(?:q|s|k|query|search\w*|keywords?|term|text|tags?|title|highlight|utm_\w+)$/i;
/** The parameters of an OAuth and of a SAML request. */
const SINGLE_SIGN_ON = /[?&](?:response_type|SAMLRequest)=/;

export const isLogoutUrl = (url: string): boolean => namesAction(url, LOGOUT);
export const isLogoutName = (name: string): boolean => LOGOUT.test(squeezed(name));
export const isLoginUrl = (url: string): boolean => SINGLE_SIGN_ON.test(url) || namesAction(routeAsUrl(url), LOGIN);

/** Returns the part of a title that is one of `names`, reduced to its letters. A name is short, so a long part is none. */
export const nameInTitle = (title: string, names: Names = LOGIN): string | undefined =>
  title
    .split(/\s[-–—|‹›·•]\s|[:!]/)
    .flatMap((part) => (part.length > 50 ? [] : squeezed(part)))
    .find((part) => names.test(part));

/** Whether a page's title is that of a login form, as in "Log In ‹ My site". */
export const isLoginTitle = (title: string): boolean => nameInTitle(title) !== undefined;

function namesAction(url: string, names: Names): boolean {
  const parsed = URL.parse(url);
  if (!parsed) return false;
  const [path] = percentDecoded(parsed.pathname).split(";", 1);
  const route = path.replace(ACTION_EXTENSION, "").replace(PAGE_EXTENSION, "");
  const inAnyFolder = ACTION_EXTENSION.test(path) || /token|nonce|sesskey|csrf|auth=/i.test(parsed.search);
  if (isAction(route.split(/[/:]/), names, inAnyFolder)) return true;
  for (const [name, value] of new URLSearchParams(parsed.search.replaceAll(";", "&"))) {
    if (names.test(squeezed(name)) && !/^(?:0|false|no)$/i.test(value)) return true;
    if (RETURN_PARAM.test(name) || value.includes("//") || (TEXT_PARAM.test(name) && !/[/:]/.test(value))) continue;
    if (isAction(value.split(/[/:.]/), names, false)) return true;
  }
  return false;
}

/** Whether a route ends in one of `names`. A token against request forgery makes it an action `inAnyFolder`. */
function isAction(route: readonly string[], names: Names, inAnyFolder: boolean): boolean {
  const parts = route.filter((part) => part !== "");
  if (TRAILER.test(parts.at(-1) ?? "")) parts.pop();
  const name = squeezed(parts.pop() ?? "");
  const endsSession = (name === "destroy" || name === "end") && /^sessions?$/i.test(parts.at(-1) ?? "");
  if (!names.test(endsSession ? "logout" : name)) return false;
  const folders = parts.map(squeezed);
  const parent = folders.at(-1) ?? "";
  if (inAnyFolder || SPECIAL.test(parent)) return true;
  if (folders.some((one) => MANUALS.test(one))) return false;
  return ACCOUNT_FOLDER.test(parent) || !folders.some((one) => ARTICLES.test(one));
}
