import { runBundle } from "../../bundle.js";

runBundle("worker.bundle.cjs");
