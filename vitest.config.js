import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// Tests run the built package, as threads and WebAssembly need real files.
const shared = { testTimeout: 60_000, hookTimeout: 60_000, server: { deps: { external: [/\/dist\//] } } };

/** Starts the files that mostly wait first, while others can use the cores. */
class WaitingFirst extends BaseSequencer {
  async sort(files) {
    const waits = ({ moduleId }) => Number(/\/cluster\/|outage|own-trouble|\.property\./.test(moduleId));
    return (await super.sort(files)).sort((one, other) => waits(other) - waits(one));
  }
}

export default defineConfig({
  test: {
    // Many tests wait for a server or a child process, so it takes more files than cores to keep those busy.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: WaitingFirst },
    projects: [
      {
        test: {
          ...shared,
          name: "product",
          // A worker keeps the package loaded and compiled from file to file, so a test must undo what it stubs.
          isolate: false,
          restoreMocks: true,
          // These tests trust no outside server, and Node would read that file at the start of every command.
          env: { NODE_EXTRA_CA_CERTS: "" },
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
