import { ApifyClient } from "apify-client";
import { each, key, run, url } from "./calls.mjs";

const apify = new ApifyClient({ token: key, baseUrl: url, maxRetries: 0 });
const [actor, started, store] = [apify.actor("acme/shops"), apify.run("r1"), apify.keyValueStore("s1")];
const page = { limit: 5, offset: 10 };
const caps = { waitForFinish: 30, maxItems: 9, maxTotalChargeUsd: 0.5, timeout: 60 };

await run(
  apify.store().list({ search: "shops", ...page }),
  apify.actors().list({ desc: true, ...page }),
  actor.defaultBuild(),
  actor.start({ city: "Oslo" }, caps),
  apify.tasks().list({ desc: true, ...page }),
  apify.task("t1").start({ city: "Oslo" }, caps),
  each(["READY", "RUNNING", "SUCCEEDED", "FAILED", "ABORTED", "TIMED-OUT"], (status) =>
    apify.runs().list({ status, desc: true, ...page })),
  started.get({ waitForFinish: 30 }),
  started.log().get(),
  started.abort({ gracefully: true }),
  apify.datasets().list({ unnamed: true, desc: true, ...page }),
  apify.dataset("d1").listItems({ fields: ["name", "city"], clean: true, ...page }),
  apify.dataset("d1").delete(),
  store.listKeys({ limit: 5, exclusiveStartKey: "a" }),
  store.getRecord("OUTPUT"),
);
