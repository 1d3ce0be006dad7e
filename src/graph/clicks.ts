export { ClickGraph, NO_PATH } from "../core/clicks.js";
