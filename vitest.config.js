import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Tests run the built package, as threads and WebAssembly need real files.
const shared = { testTimeout: 60_000, hookTimeout: 60_000, server: { deps: { external: [/\/dist\//] } } };

export default defineConfig({
  test: {
    // Most tests wait for a server or a child process, so two files run at once even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      {
        test: {
          ...shared,
          name: "product",
          include: ["test/**/*.test.js"],
          exclude: ["test/{suites,install,servers,generators}/**"],
        },
      },
      { test: { ...shared, name: "install", include: ["test/install/**/*.test.js"] } },
      { test: { ...shared, name: "servers", include: ["test/servers/**/*.test.js"] } },
      {
        test: {
          ...shared,
          name: "generators",
          include: ["test/generators/**/*.test.js"],
          globalSetup: "test/generators/setup.js",
          // A hook installs a generator and builds a site with it.
          hookTimeout: 600_000,
        },
      },
      // Public conformance data, read from the folder that SITETRIE_SUITES names.
      { test: { ...shared, name: "suites", include: ["test/suites/**/*.test.js"] } },
    ],
  },
});
