import { describe } from "vitest";
import { LocalGate } from "../../dist/fetch/politeness/host-gate.js";
import { gateContract } from "../support/gate-contract.js";

describe("the local gate", () => {
  gateContract((settings) => new LocalGate(settings, () => {}));
});
