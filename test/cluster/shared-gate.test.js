import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Broker } from "../../dist/cluster/broker.js";
import { Partition } from "../../dist/cluster/partition.js";
import { allPartitions } from "../../dist/cluster/protocol.js";
import { RequestSlots } from "../../dist/cluster/request-slots.js";
import { SharedGate } from "../../dist/cluster/shared-gate.js";
import { startBroker, withBroker } from "../support/cluster.js";
import { gateContract } from "../support/gate-contract.js";

const ignore = () => {};

/** `onReply` may return a promise, which delays that reply of the broker as a network might. */
async function openGate(settings, signal, onReply = ignore) {
  const broker = await Broker.open((await startBroker()).url, ignore, Infinity);
  const errors = [];
  const fail = (error) => errors.push(error);
  const context = { broker, crawl: "test", worker: "worker", leaseMs: 600_000, signal, fail };
  const network = { run: (...call) => broker.run(...call).finally(onReply) };
  const gate = new SharedGate({ ...context, broker: network }, new RequestSlots(128), settings, ignore, ignore);
  onTestFinished(async () => {
    await gate.close();
    broker.close();
    expect(errors).toEqual([]);
  });
  await Promise.all(allPartitions().map((number) => new Partition({ ...context, window: 1 }, number).create()));
  return gate;
}

withBroker("the shared gate", () => {
  gateContract(openGate);

  test("asks again when a permit arrives late", async () => {
    const { signal } = new AbortController();
    let replies = 0;
    const gate = await openGate({ concurrency: 1, rateLimit: 10 }, signal, () => ++replies === 1 && sleep(1100));
    await gate.acquire("host", signal, false);
    expect(replies).toBeGreaterThan(1);
    expect(gate.active).toBe(1);
  });
});
