// Graphviz cannot be interrupted, so it runs on a thread that can be terminated.
import { parentPort, workerData } from "node:worker_threads";
import { Graphviz } from "@hpcc-js/wasm-graphviz";

Graphviz.load().then((graphviz) => parentPort?.postMessage(graphviz.dot(workerData as string, "svg")));
