import { unescape as percentDecoded } from "node:querystring";

/** Each level of nesting, as in `?next=%2Fa%3Ftoken%3D1`, escapes a URL once more. */
const MAX_NESTING = 5;
/** A parameter of a query, a path or a fragment. Its value is not consumed, as it may hold parameters of its own. */
const PARAMETER = /(?<=[?&;#/~=,])([\w.[\]-]+)=(?=([^&;#]{1,200}))/g;
const SECRET_NAME =
  /token|secret|passw|pwd|jwt|cred|signature|hmac|nonce|[cx]srf|sess|ticket|saml|assertion|auth(?!or(?!i[sz]))|(?:key|sig|sid|pass|otp)\]?$|^(?:access|invite|login|reset|verification|oob|pass)?[_-]?code$/i;
/** No word has this many letters and digits mixed, so such a value is a key under whatever name. */
const RANDOM_VALUE = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}/i;
/** A login before a host, a JSON Web Token, and the session that ASP.NET puts in a path. */
const SECRET_TEXT = /\/\/[^/?#@]+@|\beyJ[\w-]{8,500}\.[\w-]{8}|\/\((?:[A-Z]\([\w-]+\))+\)/;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
export const isRandom = (value: string): boolean => RANDOM_VALUE.test(value);

/** Whether a URL may grant access to whoever has it, so that it must not be written to a file that others read. */
export function holdsSecret(url: string): boolean {
  for (let text = url, level = 0; level <= MAX_NESTING; level++, text = percentDecoded(text)) {
    if (SECRET_TEXT.test(text)) return true;
    for (const [, name, value] of text.matchAll(PARAMETER)) if (SECRET_NAME.test(name) || isRandom(value)) return true;
    if (!text.includes("%")) break;
  }
  return false;
}
