// Graphviz cannot be interrupted, so it runs on a thread that can be terminated.
import { parentPort, workerData } from "node:worker_threads";
import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { withTextLengths } from "./text-lengths.js";

Graphviz.load().then((graphviz) => {
  const svg = graphviz.dot(workerData as string, "svg");
  parentPort?.postMessage(withTextLengths(svg, (dot, format) => graphviz.dot(dot, format)));
});
