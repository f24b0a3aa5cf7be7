import { Firecrawl, type ScrapeOptions } from "@mendable/firecrawl-js";
import { key, run, url } from "./calls.mjs";

const firecrawl = new Firecrawl({ apiKey: key, apiUrl: url });
const site = "https://a.example";
const options: ScrapeOptions = {
  formats: ["markdown", "summary", "links", "html"],
  onlyMainContent: false,
  waitFor: 500,
  maxAge: 0,
};

await run(
  firecrawl.search("tides", { limit: 5, sources: ["web", "news", "images"], tbs: "qdr:w", country: "DE" }),
  firecrawl.scrape(site, options),
  firecrawl.scrape(site, { formats: [{ type: "json", prompt: "The prices", schema: { type: "object" } }] }),
  firecrawl.map(site, { limit: 5, search: "docs", includeSubdomains: true }),
  firecrawl.startCrawl(site, {
    limit: 5,
    includePaths: ["^/docs"],
    excludePaths: ["^/docs/old"],
    maxDiscoveryDepth: 2,
    crawlEntireDomain: true,
    scrapeOptions: options,
  }),
  firecrawl.getCrawlStatus("c1"),
  firecrawl.getCrawlErrors("c1"),
  firecrawl.cancelCrawl("c1"),
  firecrawl.startBatchScrape([site], { options }),
  firecrawl.getBatchScrapeStatus("b1"),
  firecrawl.getBatchScrapeErrors("b1"),
  firecrawl.cancelBatchScrape("b1"),
  firecrawl.getCreditUsage(),
);
