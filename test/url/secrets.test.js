import { expect, test } from "vitest";
import { holdsSecret } from "../../dist/url/secrets.js";

const urls = (text) => text.split(/\s+/).map((path) => (path.startsWith("/") ? `https://h.test${path}` : path));

test.each(
  urls(`/a?token=1 /a?x=1&api_key=1 /a?accessToken=1 /a?user[password]=1 /store;jsessionid=1A /a;sid=1/b /?PHPSESSID=1
  /a#access_token=1 /#/callback?code=1 /consent?next=%2Freport%3Ftoken%3D1 /a?u=%2Fb%3Fv%3D%252Fc%253Fsig%253D1 /a?%74oken=1
  /f.zip?X-Amz-Signature=1 /f.zip?Expires=1&Signature=a&Key-Pair-Id=b /f?sv=2022&sig=a /exp=1~hmac=ab/v.mp4 /a?authorization=1
  https://ann:pw@h.test/ /a?u=https%3A%2F%2Fann%3Apw%40h.test /(S(lit3py55t21z5v55vlm25s55))/a.aspx
  /in/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln /a?s=9f86d081884c7d659a2feaa0c55ad015`),
)("%s holds a secret", (url) => expect(holdsSecret(url)).toBe(true));

test.each(
  urls(`/ /docs/tokens /docs/auth#api-key /a?author=ann&design=1&keywords=tea&side=left /a?q=token /a?token= /a?hl=en#page=2
  /a?country_code=de /@ann/post /a?next=%2Fb%3Fpage%3D2 /o/r/commit/9f86d081884c7d659a2feaa0c55ad015 /%E0%A4%A /a?view=net-8.0`),
)("%s holds none", (url) => expect(holdsSecret(url)).toBe(false));
