import { expect, onTestFinished } from "vitest";
import { Broker } from "../../dist/cluster/broker.js";
import { Partition } from "../../dist/cluster/partition.js";
import { allPartitions } from "../../dist/cluster/protocol.js";
import { RequestSlots } from "../../dist/cluster/request-slots.js";
import { SharedGate } from "../../dist/cluster/shared-gate.js";
import { startBroker, withBroker } from "../support/cluster.js";
import { gateContract } from "../support/gate-contract.js";

const ignore = () => {};

withBroker("the shared gate", () => {
  gateContract(async (settings, signal) => {
    const broker = await Broker.open((await startBroker()).url, ignore, Infinity);
    const errors = [];
    const fail = (error) => errors.push(error);
    const context = { broker, crawl: "test", worker: "worker", leaseMs: 600_000, signal, fail };
    const gate = new SharedGate(context, new RequestSlots(128), settings, ignore, ignore);
    onTestFinished(async () => {
      await gate.close();
      broker.close();
      expect(errors).toEqual([]);
    });
    await Promise.all(allPartitions().map((number) => new Partition({ ...context, window: 1 }, number).create()));
    return gate;
  });
});
