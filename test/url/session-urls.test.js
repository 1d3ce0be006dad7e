import { expect, test } from "vitest";
import { isLoginTitle, isLoginUrl, isLogoutUrl } from "../../dist/url/session-urls.js";

const at = (path) => new URL(path, "http://h").href;
const list = (text) => text.trim().split(/\s+/);

test.each(
  list(`/logout /log-out/ /accounts/logout/?next=/ /admin/logout/ /users/sign_out /user/logout?token=abc /user/logout/confirm
  /?q=user/logout /wp-login.php?action=logout&_wpnonce=1a2b /blog/wp-login.php?action=logout /my-account/customer-logout/
  /ucp.php?mode=logout&sid=9f86 /wiki/Special:UserLogout /w/index.php?title=Special%3AUserLogout&returnto=Main_Page
  /wiki/Spezial:Abmelden /wiki/Spécial:Déconnexion /wiki/Служебная:Выход /wiki/特別:ログアウト /wiki/Especial:Salida_del_usuario
  /Account/LogOff /Logout.aspx /login/logout.php?sesskey=x /index.php?option=com_users&task=user.logout /?mylogout=
  /index.php?route=account/logout /?logintype=logout /index.php?action=logout;sesc=1 /index.cgi?logout=1 /logout.html
  /j_spring_security_logout /logout;jsessionid=1A /logout/9f86d081884c /connect/endsession /Shibboleth.sso/Logout
  /blog/accounts/logout/ /help/logout.php?auth=9f86 /de/abmelden /cerrar-sesion /uitloggen /wyloguj /se-deconnecter /sair
  /wiki/logout.action /secure/Logout!default.jspa /logout.json /logout/12 /session/destroy /session/end`),
)("%s is a logout link", (path) => {
  expect(isLogoutUrl(at(path))).toBe(true);
});

test.each(
  list(`/ /how-to-log-out/ /blog/why-logout-matters /logout-guide /blog/logout /2024/05/logout/ /tag/logout/ /docs/auth/logout.html
  /help/account/sign-out /wiki/Logout /wiki/Help:Logout /w/index.php?title=Logout /search?q=logout /?s=log+out /img/logout.png
  /js/logout.js /logout/tips /login?next=/logout /login?redirect_to=http://h/logout /wp-login.php?loggedout=true /?logout=0
  /blogout /posts/destroy /catalog-outlet /signoffs /%E0%A4%A`),
)("%s is not a logout link", (path) => {
  expect(isLogoutUrl(at(path))).toBe(false);
});

test("recognises a login page by its URL or its title", () => {
  const logins = list(`/wp-login.php?redirect_to=x /accounts/login/?next=/a /users/sign_in /ucp.php?mode=login /anmelden
    /index.php?title=Special:UserLogin /realms/x/auth?client_id=1&response_type=code`);
  const others = list("/ /blog/login /login-tips /authors /new-home?from=/login");
  expect([...logins, ...others].filter((path) => isLoginUrl(at(path)))).toEqual(logins);
  const titles = ["Log In ‹ My site — WordPress", "Shop | Sign in", "How to log in", "Home"];
  expect(titles.map(isLoginTitle)).toEqual([true, true, false, false]);
});
