// Builds sites with real generators. Those from npm are installed on first use, in the folder that setup.js provides.

import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { needs } from "../support/needs.js";

/**
 * `command` runs in the root of the sources, and writes the site to `output`. A generator has the npm `packages` or
 * the `conda` package to install, or the `debian` packages that provide it.
 */
const GENERATORS = {
  docusaurus: {
    packages: {
      "@docusaurus/core": "3.10.2",
      "@docusaurus/faster": "3.10.2",
      "@docusaurus/preset-classic": "3.10.2",
      react: "19.2.0",
      "react-dom": "19.2.0",
      "rehype-katex": "7.0.1",
      "remark-math": "6.0.0",
    },
    command: ["docusaurus", "build", "--no-minify"],
    output: "build",
  },
  vitepress: {
    packages: { vitepress: "1.6.4", "markdown-it-footnote": "4.0.0", "markdown-it-mathjax3": "4.3.2" },
    command: ["vitepress", "build"],
    output: ".vitepress/dist",
  },
  starlight: {
    packages: { astro: "5.18.1", "@astrojs/starlight": "0.37.7", "rehype-katex": "7.0.1", "remark-math": "6.0.0" },
    command: ["astro", "build"],
    output: "dist",
  },
  docsify: { packages: { docsify: "4.13.1" } },
  hugo: { debian: "hugo", command: ["hugo"], output: "public" },
  "hugo-conda": { conda: "hugo=0.162.1", command: ["hugo"], output: "public" },
  mkdocs: { debian: "mkdocs mkdocs-material", command: ["mkdocs", "build"], output: "site" },
  // The scripts of a Python installation stop working when its folder is renamed.
  mkdocstrings: { conda: "mkdocstrings-python=2.0.2", command: ["python", "-m", "mkdocs", "build"], output: "site" },
  jekyll: {
    debian: "jekyll ruby-jekyll-redirect-from ruby-jekyll-relative-links",
    command: ["jekyll", "build"],
    output: "_site",
  },
  mdbook: { conda: "mdbook=0.5.2", command: ["mdbook", "build"], output: "book" },
  sphinx: { debian: "python3-sphinx", command: ["sphinx-build", "-b", "html", ".", "_build"], output: "_build" },
};

/** No generator reports its use, looks for updates or fetches anything. */
const OFFLINE = {
  ASTRO_DISABLE_UPDATE_CHECK: "true",
  ASTRO_TELEMETRY_DISABLED: "1",
  DO_NOT_TRACK: "1",
  HUGO_MODULE_PROXY: "off",
  HUGO_SECURITY_HTTP_URLS: "none",
  JEKYLL_NO_BUNDLER_REQUIRE: "true",
  NO_UPDATE_NOTIFIER: "1",
};

async function run([program, ...args], cwd, more = {}) {
  // A generator must not see the variables by which vitest announces a test run.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(NODE_ENV|VITEST.*|TEST|MODE|DEV|PROD|SSR|BASE_URL)$/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), ...OFFLINE, ...more };
  try {
    await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 });
  } catch (error) {
    throw new Error(`${program} failed in ${cwd}: ${error.message}\n${error.stdout}`);
  }
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Returns the generator's own folder. It gets its name only once the installation is complete. */
async function install(name) {
  const { packages, conda } = GENERATORS[name];
  const home = join(process.env.SITETRIE_GENERATORS, name);
  if (existsSync(home)) return home;
  mkdirSync(dirname(home), { recursive: true });
  const draft = mkdtempSync(`${home}-`);
  if (packages) {
    writeFiles(draft, { "package.json": JSON.stringify({ private: true, dependencies: packages }) });
    await run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], draft);
  }
  if (conda)
    await run(
      ["micromamba", "create", "-qy", "-p", join(draft, "conda"), "--override-channels", "-c", "conda-forge", conda],
      draft,
    );
  // Another run that shares the folder may have been faster.
  if (existsSync(home)) rmSync(draft, { recursive: true });
  else renameSync(draft, home);
  return home;
}

/** Writes `files`, which maps paths to contents, into a new folder from which the generator's packages resolve. */
export async function writeSources(name, files) {
  const sources = mkdtempSync(join(await install(name), "site-"));
  writeFiles(sources, files);
  return sources;
}

/** Builds a folder that `writeSources` made, and returns the built folder. It can be called again after an edit. */
export async function buildSources(name, sources) {
  const { command, output, conda } = GENERATORS[name];
  rmSync(join(sources, output), { recursive: true, force: true });
  const installed = ["node_modules/.bin", "conda/bin"].map((folder) => join(sources, "..", folder));
  // A program from conda-forge would look for its libraries in the folder's first name.
  const libraries = conda && { LD_LIBRARY_PATH: join(sources, "../conda/lib") };
  await run(command, sources, { PATH: [...installed, process.env.PATH].join(":"), ...libraries });
  return join(sources, output);
}

/** Builds a site from `files`, its configuration included, and returns the built folder. */
export const buildSite = async (name, files) => buildSources(name, await writeSources(name, files));

/** Returns a `describe` for the tests of a generator. */
export function withGenerator(name) {
  const { debian, conda, command } = GENERATORS[name];
  const program = conda ? "micromamba" : debian && command[0];
  const isAvailable = !program || spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;
  return needs(isAvailable, `${program} is not installed${debian ? ` (Debian: ${debian})` : ""}.`, 600_000);
}
