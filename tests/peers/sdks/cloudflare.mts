import Cloudflare from "cloudflare";
import { each, key, run, url } from "./calls.mjs";

const cloudflare = new Cloudflare({ apiToken: key, baseURL: url, maxRetries: 0 });
const { accounts, cache, d1, dns, kv, pages, r2, workers, zones } = cloudflare;
const [account_id, zone_id, page, per_page] = ["a1", "z1", 2, 5];
const record = { zone_id, name: "a.example", ttl: 1, comment: "Ours" };
const records: Cloudflare.DNS.RecordCreateParams[] = [
  ...(["A", "AAAA", "CNAME", "NS", "PTR", "TXT"] as const).map((type) => ({ ...record, type, content: "x" })),
  { ...record, type: "MX", content: "x", priority: 10, proxied: false },
  { ...record, type: "CAA", data: { flags: 0, tag: "issue", value: "ca.example" } },
  { ...record, type: "SRV", data: { priority: 1, weight: 1, port: 443, target: "b.example" } },
];

await run(
  accounts.list({ page, per_page }),
  zones.list({ name: "a.example", page, per_page }),
  zones.settings.get("ssl", { zone_id }),
  zones.settings.edit("always_use_https", { zone_id, value: "on" }),
  dns.records.list({ zone_id, name: { exact: "a.example" }, search: "a", type: "A", page, per_page }),
  each(records, (it) => dns.records.create(it)),
  each(records, (it) => dns.records.edit("r1", it)),
  dns.records.delete("r1", { zone_id }),
  cache.purge({ zone_id, files: ["https://a.example/a.css"] }),
  cache.purge({ zone_id, prefixes: ["a.example/images"] }),
  cache.purge({ zone_id, tags: ["styles"] }),
  cache.purge({ zone_id, purge_everything: true }),
  workers.scripts.list({ account_id }),
  pages.projects.list({ account_id, page }),
  each(["production", "preview"], (env) => pages.projects.deployments.list("site", { account_id, env, page })),
  r2.buckets.list({ account_id, name_contains: "logs", cursor: "c" }),
  kv.namespaces.list({ account_id, page, per_page }),
  kv.namespaces.keys.list("n1", { account_id, prefix: "a", limit: 10, cursor: "c" }),
  kv.namespaces.bulkGet("n1", { account_id, keys: ["a"] }),
  kv.namespaces.bulkUpdate("n1", { account_id, body: [{ key: "a", value: "b", expiration_ttl: 60 }] }),
  kv.namespaces.bulkDelete("n1", { account_id, body: ["a"] }),
  d1.database.list({ account_id, name: "shop", page }),
  d1.database.query("d1", { account_id, sql: "SELECT ?", params: ["1"] }),
);
