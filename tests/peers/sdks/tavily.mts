import { tavily } from "@tavily/core";
import { each, key, run, url } from "./calls.mjs";

const client = tavily({ apiKey: key, apiBaseURL: url });
const site = "https://a.example";
const walk = {
  limit: 5,
  instructions: "Only the guides",
  maxDepth: 2,
  selectPaths: ["/docs.*"],
  excludePaths: ["/old.*"],
  allowExternal: false,
};

await run(
  client.search("tides", { maxResults: 3, includeDomains: ["a.example"], excludeDomains: ["b.example"] }),
  each(["basic", "advanced"], (searchDepth) => client.search("tides", { searchDepth, includeAnswer: true })),
  each(["general", "news", "finance"], (topic) => client.search("tides", { topic })),
  each(["day", "week", "month", "year"], (timeRange) => client.search("tides", { timeRange })),
  each(["basic", "advanced"], (extractDepth) => client.extract([site], { extractDepth, query: "tides" })),
  client.map(site, walk),
  client.crawl(site, walk),
  each(["mini", "pro", "auto"], (model) => client.research("What moves the tides?", { model })),
  client.getResearch("r1"),
);
