# Vendors' own MCP servers, by slug. None has been contacted from here.
# A description says what the service is. Which tools a server has is known only once it is listed.

adisinsight:
  name: AdisInsight
  description: Springer's database of drugs in development.
  category: science
  capabilities: [drugs, clinical trials]
  docs_url: https://adisinsight-mcp.springer.com
  source: { mcp: { url: "https://adisinsight-mcp.springer.com/mcp" } }
  auth: { oauth: {} }

adobe-experience-manager:
  name: Adobe Experience Manager
  description: Adobe's content management system.
  category: websites
  capabilities: [site content]
  source: { mcp: { url: "https://mcp.adobeaemcloud.com/adobe/mcp/aem" } }
  auth: { oauth: {} }

adobe-for-creativity:
  name: Adobe for Creativity
  description: Adobe's creative tools.
  category: design
  capabilities: [creative work]
  docs_url: https://developer.adobe.com/adobe-for-creativity/
  source: { mcp: { url: "https://adobe-creativity.adobe.io/mcp" } }
  auth: { oauth: {} }

adobe-journey-optimizer:
  name: Adobe Journey Optimizer
  description: Adobe's tool for customer journeys and campaigns.
  category: marketing
  capabilities: [journeys, campaigns]
  docs_url: https://experienceleague.adobe.com/en/docs/journey-optimizer/using/content-management/combine/ajo-mcp
  source: { mcp: { url: "https://ajo-mcp.adobe.io/mcp" } }
  auth: { oauth: {} }

adobe-marketing-agent:
  name: Adobe Marketing Agent
  description: Adobe's assistant for marketing data.
  category: marketing
  capabilities: [marketing]
  docs_url: https://acrobat.adobe.com/id/urn:aaid:sc:AP:5799e952-be87-4829-b0c4-6f82ca8e8b8b
  source: { mcp: { url: "https://aep-ai-ama.adobe.io/mcp" } }
  auth: { oauth: {} }

agent365-calendar:
  name: Microsoft Agent 365 Calendar
  description: Microsoft 365 calendars, through Agent 365.
  category: calendar
  capabilities: [events]
  source: { mcp: { url: "https://agent365.svc.cloud.microsoft/agents/servers/mcp_CalendarTools" } }
  auth: { oauth: {} }

agent365-mail:
  name: Microsoft Agent 365 Outlook Mail
  description: Outlook mail, through Agent 365.
  category: email
  capabilities: [messages]
  source: { mcp: { url: "https://agent365.svc.cloud.microsoft/agents/servers/mcp_MailTools" } }
  auth: { oauth: {} }

agent365-teams:
  name: Microsoft Agent 365 Teams
  description: Microsoft Teams, through Agent 365.
  category: messaging
  capabilities: [chats, channels]
  source: { mcp: { url: "https://agent365.svc.cloud.microsoft/agents/servers/mcp_TeamsTools" } }
  auth: { oauth: {} }

ahrefs:
  name: Ahrefs
  description: Backlink and keyword data for search marketing.
  category: seo
  capabilities: [backlinks, keywords, rankings]
  docs_url: https://docs.ahrefs.com/docs/mcp/reference/introduction
  source: { mcp: { url: "https://api.ahrefs.com/mcp/mcp" } }
  auth: { oauth: {}, key: { hint: "An MCP key, which is not the same as an API key." } }

aiera:
  name: Aiera
  description: Earnings calls and other investor events.
  category: market data
  capabilities: [earnings calls, transcripts]
  docs_url: https://rest.aiera.com/docs/mcp
  source: { mcp: { url: "https://mcp-pub.aiera.com/" } }
  auth: { oauth: {} }

airops:
  name: AirOps
  description: Content workflows for marketing teams.
  category: marketing
  capabilities: [content]
  docs_url: https://docs.airops.com/mcp
  source: { mcp: { url: "https://app.airops.com/mcp" } }
  auth: { oauth: {} }

airtable:
  name: Airtable
  description: Tables and records in Airtable bases.
  category: databases
  capabilities: [bases, tables, records]
  service: airtable
  docs_url: https://support.airtable.com/using-the-airtable-mcp-server
  source: { mcp: { url: "https://mcp.airtable.com/mcp" } }
  auth:
    oauth: {}
    key: { hint: "A personal access token, which starts with `pat`." }

alltrails:
  name: AllTrails
  description: Trails for hiking and other outings.
  category: travel
  capabilities: [trails]
  docs_url: https://support.alltrails.com/hc/en-us/articles/47343827423764-AllTrails-integrations-with-AI-services
  source: { mcp: { url: "https://www.alltrails.com/mcp" } }
  auth: { optional: true }

alpha-vantage:
  name: Alpha Vantage
  description: Prices of stocks, currencies and other assets.
  category: market data
  capabilities: [prices, fundamentals]
  source: { mcp: { url: "https://mcp.alphavantage.co/mcp" } }
  auth: { key: { place: { header: apikey } } }

alphaxiv:
  name: alphaXiv
  description: Research papers from arXiv.
  category: science
  capabilities: [papers]
  source: { mcp: { url: "https://api.alphaxiv.org/mcp/v1" } }
  auth: { oauth: {} }

amplitude:
  name: Amplitude
  description: Product analytics in Amplitude.
  category: analytics
  capabilities: [events, charts]
  source: { mcp: { url: "https://mcp.amplitude.com/mcp" } }
  auth: { oauth: {} }

amplitude-eu:
  name: Amplitude EU
  description: Product analytics in Amplitude's EU region.
  category: analytics
  capabilities: [events, charts]
  source: { mcp: { url: "https://mcp.eu.amplitude.com/mcp" } }
  auth: { oauth: {} }

apify:
  name: Apify
  description: Hosted scrapers, which Apify calls actors.
  category: web scraping
  capabilities: [actors, runs, datasets]
  service: apify
  docs_url: https://docs.apify.com/platform/integrations/mcp
  source: { mcp: { url: "https://mcp.apify.com" } }
  auth: { oauth: {}, key: {} }

apollo-graphos:
  name: Apollo GraphOS
  description: Documentation for Apollo's GraphQL tools.
  category: documentation
  capabilities: [documentation]
  docs_url: https://www.apollographql.com/docs/graphos/platform/graphos-mcp-tools
  source: { mcp: { url: "https://mcp.apollographql.com" } }
  auth: { optional: true }

apollo-io:
  name: Apollo.io
  description: A database of sales prospects.
  category: sales
  capabilities: [people, companies]
  source: { mcp: { url: "https://mcp.apollo.io/mcp" } }
  auth: { oauth: {} }

asana:
  name: Asana
  description: Tasks and projects in Asana.
  category: projects
  capabilities: [tasks, projects]
  service: asana
  docs_url: https://developers.asana.com/docs/mcp-server
  setup: Register an "MCP app". Its tokens do not work on the REST API.
  source: { mcp: { url: "https://mcp.asana.com/v2/mcp" } }
  auth:
    provider: asana
    oauth: { resource: "https://mcp.asana.com/v2" }
    needs_client: true

ashby:
  name: Ashby
  description: Applicant tracking in Ashby.
  category: hiring
  capabilities: [candidates, jobs]
  source: { mcp: { url: "https://mcp.ashbyhq.com/mcp/v1" } }

astro-docs:
  name: Astro Docs
  description: Documentation for the Astro web framework.
  category: documentation
  capabilities: [documentation]
  docs_url: https://docs.astro.build/en/guides/build-with-ai/
  source: { mcp: { url: "https://mcp.docs.astro.build/mcp" } }
  auth: { optional: true }

astronomer-docs:
  name: Astronomer Docs
  description: Documentation for Astronomer's Airflow platform.
  category: documentation
  capabilities: [documentation]
  docs_url: https://www.astronomer.io/docs/_mcp/server
  source: { mcp: { url: "https://www.astronomer.io/docs/_mcp/server" } }

atlassian:
  name: Atlassian
  description: Jira issues and Confluence pages.
  category: projects
  capabilities: [Jira issues, Confluence pages]
  docs_url: https://developer.atlassian.com/cloud/rovo-mcp/guides/getting-started/
  source: { mcp: { url: "https://mcp.atlassian.com/v1/mcp/authv2" } }
  auth: { oauth: {} }

attio:
  name: Attio
  description: Customer records in Attio.
  category: crm
  capabilities: [people, companies, lists]
  docs_url: https://docs.attio.com/mcp/overview
  source: { mcp: { url: "https://mcp.attio.com/mcp" } }
  auth: { oauth: {} }

audible:
  name: Audible
  description: Audible's audiobooks.
  category: media
  capabilities: [audiobooks]
  source: { mcp: { url: "https://mcp.audible.com/mcp" } }
  auth: { optional: true }

audioscrape:
  name: Audioscrape
  description: The MCP server of Audioscrape, listed under media.
  category: media
  capabilities: [media]
  docs_url: https://www.audioscrape.com/docs/mcp
  source: { mcp: { url: "https://mcp.audioscrape.com" } }
  auth: { oauth: {} }

aura-intelligence:
  name: Aura Intelligence
  description: The MCP server of Aura Intelligence, listed under market data.
  category: market data
  capabilities: [market data]
  docs_url: https://docs.getaura.ai/
  source: { mcp: { url: "https://mcp.auraintelligence.com/mcp" } }
  auth: { oauth: {} }

autodesk-product-help:
  name: Autodesk Product Help
  description: Help pages for Autodesk's products.
  category: documentation
  capabilities: [documentation]
  docs_url: https://help.autodesk.com/view/ADSKMCP/ENU/
  source: { mcp: { url: "https://developer.api.autodesk.com/knowledge/public/v1/mcp" } }
  auth: { optional: true }

aws-knowledge:
  name: AWS Knowledge
  description: Documentation for Amazon Web Services.
  category: documentation
  capabilities: [documentation]
  docs_url: https://github.com/awslabs/mcp/tree/main/src/aws-knowledge-mcp-server
  source: { mcp: { url: "https://knowledge-mcp.global.api.aws" } }
  auth: { optional: true }

aws-marketplace:
  name: AWS Marketplace
  description: Software that is sold on AWS Marketplace.
  category: cloud
  capabilities: [listings]
  docs_url: https://docs.aws.amazon.com/marketplace/latest/APIReference/marketplace-mcp-server.html
  source: { mcp: { url: "https://marketplace-mcp.us-east-1.api.aws/mcp" } }
  auth: { oauth: {} }

axiom:
  name: Axiom
  description: Logs and events in Axiom.
  category: observability
  capabilities: [logs, datasets]
  source: { mcp: { url: "https://mcp.axiom.co/mcp" } }
  auth: { oauth: {} }

base44:
  name: Base44
  description: Apps that are built with Base44.
  category: websites
  capabilities: [apps]
  docs_url: https://docs.base44.com/developers/backend/overview/mcp-server
  source: { mcp: { url: "https://app.base44.com/mcp" } }
  auth: { oauth: {} }

benevity:
  name: Benevity
  description: Benevity's directory of nonprofits.
  category: nonprofit
  capabilities: [nonprofits]
  source: { mcp: { url: "https://mcp.benevity.org/general/v1/nonprofit" } }
  auth: { optional: true }

bgpt:
  name: BGPT
  description: The MCP server of BGPT, listed under science.
  category: science
  capabilities: [science]
  source: { mcp: { url: "https://bgpt.pro/mcp/sse", transport: sse } }
  auth: { optional: true }

bigdata-com:
  name: Bigdata.com
  description: Financial news and research.
  category: market data
  capabilities: [news, companies]
  docs_url: https://docs.bigdata.com/mcp-reference
  source: { mcp: { url: "https://mcp.bigdata.com/" } }
  auth: { oauth: {} }

biorender:
  name: BioRender
  description: Scientific illustration with BioRender.
  category: design
  capabilities: [figures]
  docs_url: https://help.biorender.com/hc/en-gb/articles/30870978672157-How-to-use-the-BioRender-MCP-connector
  source: { mcp: { url: "https://mcp.services.biorender.com/mcp" } }
  auth: { oauth: {} }

bitly:
  name: Bitly
  description: Short links with Bitly.
  category: marketing
  capabilities: [links, clicks]
  docs_url: https://dev.bitly.com/bitly-mcp/
  source: { mcp: { url: "https://api-ssl.bitly.com/v4/mcp" } }
  auth: { oauth: {} }

bitrise:
  name: Bitrise
  description: Builds of mobile apps on Bitrise.
  category: developer tools
  capabilities: [builds, apps]
  source: { mcp: { url: "https://mcp.bitrise.io" } }
  auth: { key: {} }

blackbaud:
  name: Blackbaud
  description: Blackbaud's software for nonprofits.
  category: nonprofit
  capabilities: [fundraising]
  source: { mcp: { url: "https://mcp.sky.blackbaud.com/" } }
  auth: { oauth: {} }

blockscout:
  name: Blockscout
  description: An explorer for Ethereum-compatible chains.
  category: blockchain
  capabilities: [addresses, transactions, tokens]
  docs_url: https://github.com/blockscout/mcp-server
  source: { mcp: { url: "https://mcp.blockscout.com/mcp" } }
  auth: { optional: true }

box:
  name: Box
  description: Files and folders in Box.
  category: files
  capabilities: [files, folders]
  docs_url: https://developer.box.com/guides/box-mcp
  source: { mcp: { url: "https://mcp.box.com" } }
  auth: { oauth: {} }

braintrust:
  name: Braintrust
  description: Evaluation and logging of model applications.
  category: ai platforms
  capabilities: [experiments, logs]
  source: { mcp: { url: "https://api.braintrust.dev/mcp" } }
  auth: { oauth: {} }

brex:
  name: Brex
  description: Company cards and spending in Brex.
  category: finance
  capabilities: [expenses, cards]
  docs_url: https://www.brex.com/support/using-brex-in-ai-apps
  source: { mcp: { url: "https://api.brex.com/mcp" } }
  auth: { oauth: {} }

bright-data:
  name: Bright Data
  description: Fetching web pages through Bright Data.
  category: web scraping
  capabilities: [scraping, search results]
  docs_url: https://docs.brightdata.com/ai/mcp-server/overview
  source: { mcp: { url: "https://mcp.brightdata.com/mcp" } }
  auth: { key: { place: { query: token } } }

browser-use-docs:
  name: Browser Use Docs
  description: Documentation for Browser Use.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://docs.browser-use.com/mcp" } }

builder-io:
  name: Builder.io
  description: Content in Builder.io's visual CMS.
  category: websites
  capabilities: [content]
  source: { mcp: { url: "https://cdn.builder.io/api/v1/mcp/builder-content" } }
  auth: { key: {} }

buildkite:
  name: Buildkite
  description: Build pipelines in Buildkite.
  category: developer tools
  capabilities: [pipelines, builds]
  source: { mcp: { url: "https://mcp.buildkite.com/mcp" } }
  auth: { oauth: {} }

calendly:
  name: Calendly
  description: Scheduling with Calendly.
  category: calendar
  capabilities: [meetings, availability]
  docs_url: https://help.calendly.com/hc/en-us/articles/36734570264855-Connect-Calendly-to-your-AI-tools-with-Calendly-MCP
  source: { mcp: { url: "https://mcp.calendly.com" } }
  auth: { oauth: {} }

campfire:
  name: Campfire
  description: The MCP server of Campfire, listed under finance.
  category: finance
  capabilities: [finance]
  docs_url: "https://docs.campfire.ai/guides/ai-integration#what-is-mcp"
  source: { mcp: { url: "https://api.meetcampfire.com/mcp" } }
  auth: { oauth: {} }

candid:
  name: Candid
  description: Candid's data on nonprofits and funders.
  category: nonprofit
  capabilities: [nonprofits, funders]
  source: { mcp: { url: "https://mcp.candid.org/mcp" } }
  auth: { oauth: {} }

canva:
  name: Canva
  description: Designs in Canva.
  category: design
  capabilities: [designs]
  docs_url: https://www.canva.dev/docs/connect/canva-mcp-server-setup/
  source: { mcp: { url: "https://mcp.canva.com/mcp" } }
  auth: { oauth: {} }

carbon-voice:
  name: Carbon Voice
  description: Voice messages in Carbon Voice.
  category: messaging
  capabilities: [voice messages]
  docs_url: https://www.getcarbon.app/mcp/get-started-with-mcp
  source: { mcp: { url: "https://mcp.carbonvoice.app" } }
  auth: { oauth: {} }

cb-insights:
  name: CB Insights
  description: Research on private companies and markets.
  category: market data
  capabilities: [companies, funding]
  docs_url: https://mcp.cbinsights.com
  source: { mcp: { url: "https://mcp.cbinsights.com" } }
  auth: { oauth: {} }

checkout-com-docs:
  name: Checkout.com Docs
  description: Documentation for Checkout.com's payments.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://docs.mcp.checkout.com/rpc" } }

chili-piper:
  name: Chili Piper
  description: Lead routing and meeting booking.
  category: sales
  capabilities: [leads, meetings]
  source: { mcp: { url: "https://fire.chilipiper.com/api/fire-edge/v1/org/mcp" } }
  auth: { oauth: {} }

chronograph:
  name: Chronograph
  description: Portfolio data for private capital.
  category: market data
  capabilities: [portfolios]
  docs_url: https://lp-help.chronograph.pe/article/735-chronograph-mcp
  source: { mcp: { url: "https://ai.chronograph.pe/mcp" } }
  auth: { oauth: {} }

circleback:
  name: Circleback
  description: Meeting notes from Circleback.
  category: meetings
  capabilities: [notes, transcripts]
  docs_url: https://circleback.ai/docs/mcp
  source: { mcp: { url: "https://app.circleback.ai/api/mcp" } }
  auth: { oauth: {} }

clarify:
  name: Clarify
  description: The MCP server of Clarify, listed under CRM.
  category: crm
  capabilities: [CRM]
  docs_url: https://docs.clarify.ai/en/articles/13367278-clarify-mcp
  source: { mcp: { url: "https://api.clarify.ai/mcp" } }
  auth: { oauth: {} }

clarity-ai:
  name: Clarity AI
  description: Sustainability data for investors.
  category: market data
  capabilities: [sustainability]
  docs_url: https://clarity-sfdr20-mcp.pro.clarity.ai/
  source: { mcp: { url: "https://clarity-sfdr20-mcp.pro.clarity.ai/mcp" } }
  auth: { optional: true }

clay:
  name: Clay
  description: Enrichment of sales leads in Clay.
  category: sales
  capabilities: [people, companies]
  source: { mcp: { url: "https://api.clay.com/v3/mcp" } }
  auth: { oauth: {} }

clerk:
  name: Clerk
  description: Help with building on Clerk's sign-in.
  category: identity
  capabilities: [authentication]
  docs_url: https://clerk.com/docs/guides/ai/mcp/clerk-mcp-server
  source: { mcp: { url: "https://mcp.clerk.com/mcp" } }
  auth: { optional: true }

clickup:
  name: ClickUp
  description: Tasks and documents in ClickUp.
  category: projects
  capabilities: [tasks, lists, documents]
  docs_url: https://help.clickup.com/hc/en-us/articles/33335772678423-What-is-ClickUp-MCP
  source: { mcp: { url: "https://mcp.clickup.com/mcp" } }
  auth: { oauth: {} }

close:
  name: Close
  description: Sales records in Close.
  category: crm
  capabilities: [leads, opportunities]
  docs_url: https://help.close.com/v1/docs/en/mcp-server
  source: { mcp: { url: "https://mcp.close.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare:
  name: Cloudflare API
  description: Cloudflare's API, as one MCP server.
  category: cloud
  capabilities: [zones, DNS, Workers]
  service: cloudflare
  docs_url: https://developers.cloudflare.com/agents/model-context-protocol/cloudflare/servers-for-cloudflare/
  source: { mcp: { url: "https://mcp.cloudflare.com/mcp" } }
  auth: { oauth: {} }

cloudflare-ai-gateway:
  name: Cloudflare AI Gateway
  description: Logs of Cloudflare's gateway for model calls.
  category: cloud
  capabilities: [gateway logs]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://ai-gateway.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-audit-logs:
  name: Cloudflare Audit Logs
  description: The audit log of a Cloudflare account.
  category: cloud
  capabilities: [audit logs]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://auditlogs.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-bindings:
  name: Cloudflare Bindings
  description: The storage and other resources that Workers use.
  category: cloud
  capabilities: [Workers, storage]
  docs_url: https://www.support.cloudflare.com/
  source: { mcp: { url: "https://bindings.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-browser:
  name: Cloudflare Browser
  description: Web pages, rendered by Cloudflare's browsers.
  category: cloud
  capabilities: [pages, screenshots]
  docs_url: https://developers.cloudflare.com/agents/model-context-protocol/
  source: { mcp: { url: "https://browser.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-builds:
  name: Cloudflare Builds
  description: Builds of Cloudflare Workers.
  category: cloud
  capabilities: [builds]
  docs_url: https://developers.cloudflare.com/agents/model-context-protocol/
  source: { mcp: { url: "https://builds.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-casb:
  name: Cloudflare CASB
  description: Cloudflare's security findings for SaaS apps.
  category: cloud
  capabilities: [security findings]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://casb.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-containers:
  name: Cloudflare Containers
  description: Sandboxes in Cloudflare's containers.
  category: cloud
  capabilities: [containers]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://containers.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-dex:
  name: Cloudflare DEX
  description: Cloudflare's monitoring of devices and networks.
  category: cloud
  capabilities: [experience monitoring]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://dex.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-dns-analytics:
  name: Cloudflare DNS Analytics
  description: DNS traffic of Cloudflare zones.
  category: cloud
  capabilities: [DNS analytics]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://dns-analytics.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-docs:
  name: Cloudflare Docs
  description: Documentation for Cloudflare.
  category: documentation
  capabilities: [documentation]
  docs_url: https://developers.cloudflare.com/agents/model-context-protocol/
  source: { mcp: { url: "https://docs.mcp.cloudflare.com/mcp" } }
  auth: { optional: true }

cloudflare-logpush:
  name: Cloudflare Logpush
  description: Cloudflare's jobs for exporting logs.
  category: cloud
  capabilities: [Logpush jobs]
  docs_url: https://github.com/cloudflare/mcp-server-cloudflare
  source: { mcp: { url: "https://logs.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudflare-observability:
  name: Cloudflare Observability
  description: Logs and metrics of Cloudflare Workers.
  category: cloud
  capabilities: [logs, metrics]
  docs_url: https://developers.cloudflare.com/agents/model-context-protocol/
  source: { mcp: { url: "https://observability.mcp.cloudflare.com/mcp" } }
  auth: { oauth: {}, key: {} }

cloudinary:
  name: Cloudinary
  description: Images and videos in Cloudinary.
  category: media
  capabilities: [assets]
  docs_url: "https://cloudinary.com/documentation/cloudinary_llm_mcp#available_mcp_servers"
  source: { mcp: { url: "https://asset-management.mcp.cloudinary.com/sse", transport: sse } }
  auth: { oauth: {} }

cogni-cortex:
  name: Cogni Cortex
  description: The MCP server of Cogni Cortex, listed under social media.
  category: social media
  capabilities: [social media]
  setup: It runs on a shared hosting domain, so confirm the URL with the vendor.
  source: { mcp: { url: "https://cogni-web-psi.vercel.app/api/mcp" } }
  auth: { key: { place: { header: x-api-key }, hint: It starts with `cog_`. } }

common-room:
  name: Common Room
  description: Buyer and community signals in Common Room.
  category: sales
  capabilities: [contacts, accounts]
  source: { mcp: { url: "https://mcp.commonroom.io/mcp" } }
  auth: { oauth: {} }

consensus:
  name: Consensus
  description: Search over research papers.
  category: science
  capabilities: [papers]
  docs_url: https://docs.consensus.app/docs/mcp
  source: { mcp: { url: "https://mcp.consensus.app/mcp" } }
  auth: { oauth: {} }

contentsquare:
  name: Contentsquare
  description: Analytics of how visitors use a site.
  category: analytics
  capabilities: [visitor behaviour]
  docs_url: https://support.contentsquare.com/hc/en-us/articles/41563169756945-Model-Context-Protocol-MCP
  source: { mcp: { url: "https://api.contentsquare.com/mcp" } }
  auth: { oauth: {} }

context7:
  name: Context7
  description: Current documentation for software libraries.
  category: documentation
  capabilities: [documentation, code examples]
  docs_url: https://context7.com/docs/overview
  source: { mcp: { url: "https://mcp.context7.com/mcp" } }
  auth: { optional: true, oauth: {}, key: { place: { header: CONTEXT7_API_KEY } } }

corestory:
  name: CoreStory
  description: The MCP server of CoreStory, listed under developer tools.
  category: developer tools
  capabilities: [developer tools]
  source: { mcp: { url: "https://c2s.corestory.ai/mcp" } }
  auth: { key: {} }

corridor:
  name: Corridor
  description: The MCP server of Corridor, listed under security.
  category: security
  capabilities: [security]
  source: { mcp: { url: "https://app.corridor.dev/api/mcp" } }
  auth: { key: {} }

cortellis-regulatory:
  name: Cortellis Regulatory
  description: Clarivate's information on drug regulation.
  category: science
  capabilities: [regulation]
  docs_url: https://api.clarivate.com/lifesciences/mcp-regulatory/documentation
  source: { mcp: { url: "https://api.clarivate.com/lifesciences/mcp-regulatory/mcp" } }
  auth: { oauth: {} }

cortex-io:
  name: Cortex.io
  description: Cortex's portal for internal services.
  category: developer tools
  capabilities: [services, scorecards]
  source: { mcp: { url: "https://mcp.cortex.io/mcp" } }

coupler-io:
  name: Coupler.io
  description: Business data that Coupler.io has gathered.
  category: data tools
  capabilities: [data flows]
  docs_url: https://help.coupler.io/article/592-coupler-local-mcp-server
  source: { mcp: { url: "https://mcp.coupler.io/mcp/" } }
  auth: { oauth: {} }

craft:
  name: Craft
  description: Documents in Craft.
  category: documents
  capabilities: [documents]
  docs_url: https://documents.craft.me/jWeCVJrSfxFRuA
  source: { mcp: { url: "https://mcp.craft.do/my/mcp" } }
  auth: { oauth: {} }

crossbeam:
  name: Crossbeam
  description: Accounts that you share with partners.
  category: sales
  capabilities: [partners, accounts]
  docs_url: https://help.crossbeam.com/en/articles/12601327-crossbeam-mcp-server-beta
  source: { mcp: { url: "https://mcp.crossbeam.com" } }
  auth: { oauth: {} }

crypto-com:
  name: Crypto.com
  description: Market data from Crypto.com.
  category: blockchain
  capabilities: [cryptocurrency prices]
  docs_url: https://mcp.crypto.com/docs
  source: { mcp: { url: "https://mcp.crypto.com/market-data/mcp" } }
  auth: { optional: true }

customer-io:
  name: Customer.io
  description: Customer messaging in Customer.io.
  category: marketing
  capabilities: [campaigns, segments]
  source: { mcp: { url: "https://mcp.customer.io/mcp" } }
  auth: { oauth: {} }

customgpt-ai:
  name: CustomGPT.ai
  description: Assistants that are built with CustomGPT.ai.
  category: ai platforms
  capabilities: [assistants]
  source: { mcp: { url: "https://mcp.customgpt.ai" } }

daloopa:
  name: Daloopa
  description: Figures from company filings.
  category: market data
  capabilities: [financial statements]
  docs_url: "https://docs.daloopa.com/docs/daloopa-mcp#/"
  source: { mcp: { url: "https://mcp.daloopa.com/server/mcp" } }
  auth: { oauth: {} }

dappier:
  name: Dappier
  description: The MCP server of Dappier, listed under web search.
  category: web search
  capabilities: [web search]
  docs_url: https://dappier.com/dappier-mcp-improving-ai-with-real-time-data
  source: { mcp: { url: "https://mcp.dappier.com/mcp" } }
  auth: { key: {} }

datadog:
  name: Datadog
  description: Monitoring data in Datadog.
  category: observability
  capabilities: [logs, metrics, monitors]
  docs_url: https://docs.datadoghq.com/mcp_server/setup/
  source: { mcp: { url: "https://mcp.datadoghq.com/v1/mcp" } }
  auth: { oauth: {} }

datahub:
  name: DataHub
  description: The DataHub catalog of data assets.
  category: data tools
  capabilities: [datasets, lineage]
  docs_url: https://github.com/acryldata/mcp-server-datahub
  source: { mcp: { url: "https://mcp.datahub.com/mcp" } }
  auth: { oauth: {} }

datasite:
  name: Datasite
  description: Data rooms for deals.
  category: finance
  capabilities: [data rooms]
  docs_url: https://app.global.datasite.com/dev-portal/guides/mcp-server
  source: { mcp: { url: "https://mcp.global.datasite.com/mcp" } }
  auth: { oauth: {} }

day-ai:
  name: Day AI
  description: The MCP server of Day AI, listed under CRM.
  category: crm
  capabilities: [CRM]
  docs_url: https://day.ai/mcp
  source: { mcp: { url: "https://day.ai/api/mcp" } }
  auth: { oauth: {} }

deepwiki:
  name: DeepWiki
  description: Generated documentation for public repositories.
  category: documentation
  capabilities: [documentation, repositories]
  docs_url: https://docs.devin.ai/work-with-devin/deepwiki-mcp
  source: { mcp: { url: "https://mcp.deepwiki.com/mcp" } }
  auth: { optional: true }

definite:
  name: Definite
  description: The MCP server of Definite, listed under analytics.
  category: analytics
  capabilities: [analytics]
  source: { mcp: { url: "https://api.definite.app/v3/mcp/http" } }

devexpress-docs:
  name: DevExpress Docs
  description: Documentation for DevExpress components.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://api.devexpress.com/mcp/docs" } }

devopness:
  name: Devopness
  description: The MCP server of Devopness, listed under cloud.
  category: cloud
  capabilities: [cloud]
  source: { mcp: { url: "https://mcp.devopness.com/mcp/" } }
  auth: { oauth: {} }

devrev:
  name: DevRev
  description: Support and product work in DevRev.
  category: support
  capabilities: [tickets, issues]
  docs_url: https://support.devrev.ai/en-US/devrev/article/ART-21859-remote-mcp-server
  source: { mcp: { url: "https://api.devrev.ai/mcp/v1" } }
  auth: { oauth: {} }

dialer:
  name: Dialer
  description: The MCP server of Dialer, listed under messaging.
  category: messaging
  capabilities: [messaging]
  docs_url: https://getdialer.app
  source: { mcp: { url: "https://getdialer.app/sse", transport: sse } }
  auth: { oauth: {} }

dice:
  name: Dice
  description: Technology jobs on Dice.
  category: hiring
  capabilities: [jobs]
  docs_url: https://www.dice.com/about/mcp
  source: { mcp: { url: "https://mcp.dice.com/mcp" } }
  auth: { optional: true }

digits:
  name: Digits
  description: Accounting in Digits.
  category: finance
  capabilities: [accounting]
  source: { mcp: { url: "https://api.digits.com/mcp" } }
  auth: { oauth: {} }

docker-docs:
  name: Docker Docs
  description: Documentation for Docker.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://mcp-docs.docker.com/mcp" } }
  auth: { optional: true }

docuseal:
  name: DocuSeal
  description: Document signing with DocuSeal.
  category: documents
  capabilities: [signatures, templates]
  docs_url: https://www.docuseal.com/guides/integrate-with-ai-agents-using-mcp
  source: { mcp: { url: "https://docuseal.com/mcp" } }
  auth: { oauth: {} }

docusign:
  name: Docusign
  description: Agreements and signing with Docusign.
  category: documents
  capabilities: [agreements, signatures]
  docs_url: https://developers.docusign.com/tools/mcp-server/
  source: { mcp: { url: "https://mcp.docusign.com/mcp" } }
  auth: { oauth: {} }

dodo-payments:
  name: Dodo Payments
  description: Payments and billing with Dodo Payments.
  category: payments
  capabilities: [payments, subscriptions]
  docs_url: https://docs.dodopayments.com/developer-resources/mcp-server
  source: { mcp: { url: "https://mcp.dodopayments.com/sse", transport: sse } }
  auth: { key: {} }

dovetail:
  name: Dovetail
  description: Customer research in Dovetail.
  category: customer research
  capabilities: [research, insights]
  docs_url: https://developers.dovetail.com/docs/mcp
  source: { mcp: { url: "https://dovetail.com/api/mcp" } }
  auth: { oauth: {} }

dryrun-security:
  name: DryRun Security
  description: The MCP server of DryRun Security, listed under security.
  category: security
  capabilities: [security]
  source: { mcp: { url: "https://insights-mcp.dryrun.security/insights/mcp" } }

ean-search:
  name: EAN-Search
  description: Products by their barcode.
  category: commerce
  capabilities: [barcodes, products]
  source: { mcp: { url: "https://www.ean-search.org/mcp" } }
  auth: { oauth: {} }

egnyte:
  name: Egnyte
  description: Files and folders in Egnyte.
  category: files
  capabilities: [files, folders]
  docs_url: https://developers.egnyte.com/docs/Remote_MCP_Server
  source: { mcp: { url: "https://mcp-server.egnyte.com/mcp" } }
  auth: { oauth: {} }

embrace:
  name: Embrace
  description: Monitoring of mobile apps.
  category: observability
  capabilities: [crashes, performance]
  source: { mcp: { url: "https://mcp.embrace.io/mcp" } }
  auth: { oauth: {} }

enterpret:
  name: Enterpret
  description: Analysis of customer feedback.
  category: customer research
  capabilities: [feedback]
  docs_url: https://helpcenter.enterpret.com/en/articles/12665166-wisdom-mcp-server
  source: { mcp: { url: "https://wisdom-api.enterpret.com/server/mcp" } }
  auth: { oauth: {} }

exa:
  name: Exa
  description: Web search that is made for models.
  category: web search
  capabilities: [web search, page contents]
  docs_url: https://docs.exa.ai/reference/exa-mcp
  source: { mcp: { url: "https://mcp.exa.ai/mcp" } }
  auth:
    optional: true
    oauth: {}
    key: { place: { header: x-api-key }, hint: The limits are lower without one. }

excalidraw:
  name: Excalidraw
  description: Diagrams in a hand-drawn style.
  category: design
  capabilities: [diagrams]
  docs_url: https://github.com/excalidraw/excalidraw-mcp
  source: { mcp: { url: "https://mcp.excalidraw.com/mcp" } }
  auth: { optional: true }

factset:
  name: FactSet
  description: FactSet's financial data.
  category: market data
  capabilities: [companies, prices]
  docs_url: https://developer.factset.com/mcp/factset-ai-ready-data-mcp
  source: { mcp: { url: "https://mcp.factset.com/content/v1" } }
  auth: { oauth: {} }

fathom:
  name: Fathom
  description: Meeting recordings and notes from Fathom.
  category: meetings
  capabilities: [transcripts, summaries]
  docs_url: https://help.fathom.video/en/articles/11497793
  source: { mcp: { url: "https://api.fathom.ai/mcp" } }
  auth: { oauth: {} }

fellow:
  name: Fellow
  description: Meeting notes from Fellow.
  category: meetings
  capabilities: [notes, action items]
  docs_url: https://help.fellow.ai/en/articles/12622641-fellow-s-mcp-server
  source: { mcp: { url: "https://fellow.app/mcp" } }
  auth: { oauth: {} }

ferryhopper:
  name: Ferryhopper
  description: Ferry routes and timetables.
  category: travel
  capabilities: [ferries]
  source: { mcp: { url: "https://mcp.ferryhopper.com/mcp" } }
  auth: { optional: true }

fever:
  name: Fever
  description: Live events that are listed on Fever.
  category: events
  capabilities: [events]
  docs_url: https://developer.feverup.com/
  source: { mcp: { url: "https://data-search.apigw.feverup.com/mcp" } }
  auth: { oauth: {} }

figma:
  name: Figma
  description: Design files in Figma.
  category: design
  capabilities: [designs, components]
  docs_url: https://help.figma.com/hc/en-us/articles/32132100833559
  source: { mcp: { url: "https://mcp.figma.com/mcp" } }
  auth: { oauth: {} }

find-a-domain:
  name: Find-A-Domain
  description: Whether a domain name is free.
  category: domains
  capabilities: [domain names]
  docs_url: https://findadomain.dev/mcp
  source: { mcp: { url: "https://api.findadomain.dev/mcp" } }
  auth: { optional: true }

firecrawl:
  name: Firecrawl
  description: Web pages and whole sites, as text for models.
  category: web scraping
  capabilities: [scraping, crawling, web search]
  service: firecrawl
  source: { mcp: { url: "https://mcp.firecrawl.dev/v2/mcp" } }
  auth: { key: { hint: It starts with `fc-`. } }

fireflies:
  name: Fireflies
  description: Meeting transcripts from Fireflies.
  category: meetings
  capabilities: [transcripts, summaries]
  docs_url: https://docs.fireflies.ai/getting-started/mcp-configuration
  source: { mcp: { url: "https://api.fireflies.ai/mcp" } }
  auth: { oauth: {}, key: {} }

fiscal-ai:
  name: Fiscal.ai
  description: Financial data on public companies.
  category: market data
  capabilities: [financial statements]
  docs_url: https://docs.fiscal.ai/docs/guides/mcp-integration
  source: { mcp: { url: "https://api.fiscal.ai/mcp/sse", transport: sse } }
  auth: { oauth: {} }

function-health:
  name: Function Health
  description: Lab results from Function Health.
  category: health
  capabilities: [lab results]
  source: { mcp: { url: "https://services.functionhealth.com/ai-chat/mcp" } }
  auth: { oauth: {} }

g2:
  name: G2
  description: Reviews of business software.
  category: marketing
  capabilities: [reviews, products]
  docs_url: https://documentation.g2.com/docs/g2-mcp-server
  source: { mcp: { url: "https://mcp.g2.com/mcp" } }
  auth: { oauth: {} }

gamma:
  name: Gamma
  description: Generated presentations and documents.
  category: design
  capabilities: [presentations, documents]
  docs_url: https://gamma.app/docs/Gamma-MCP-Server-Documentation-m6p43kobgzy15zj
  source: { mcp: { url: "https://mcp.gamma.app/mcp" } }
  auth:
    oauth: {}
    key: { place: { header: X-API-KEY }, hint: It starts with `sk-gamma-`. }

github:
  name: GitHub
  description: Repositories, issues and pull requests on GitHub.
  category: developer tools
  capabilities: [repositories, issues, pull requests]
  service: github
  docs_url: https://github.com/github/github-mcp-server/blob/main/docs/remote-server.md
  source: { mcp: { url: "https://api.githubcopilot.com/mcp/{read_only}" } }
  params:
    read_only: { type: flag, "on": readonly, description: Offer only the tools that read. }
  auth:
    provider: github
    oauth: { scopes: [repo, "read:user"] }
    needs_client: true
    key: { hint: A personal access token. }

gitlab:
  name: GitLab
  description: Projects, issues and merge requests on GitLab.com.
  category: developer tools
  capabilities: [projects, issues, merge requests]
  source: { mcp: { url: "https://gitlab.com/api/v4/mcp" } }

globalping:
  name: Globalping
  description: Network measurements from around the world.
  category: observability
  capabilities: [ping, traceroute, DNS]
  docs_url: https://github.com/jsdelivr/globalping-mcp-server
  source: { mcp: { url: "https://mcp.globalping.dev/sse", transport: sse } }
  auth: { oauth: {} }

gmail:
  name: Gmail
  description: Google's own MCP server for Gmail.
  category: email
  capabilities: [messages, drafts]
  service: gmail
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://gmailmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

gocardless:
  name: GoCardless
  description: Bank payments with GoCardless.
  category: payments
  capabilities: [payments, mandates]
  docs_url: https://developer.gocardless.com/developer-tools/mcp/
  setup: A tool may ask for a sign-in.
  source: { mcp: { url: "https://mcp.gocardless.com" } }
  auth: { optional: true }

godaddy:
  name: GoDaddy
  description: Domain names at GoDaddy.
  category: domains
  capabilities: [domain names]
  docs_url: https://developer.godaddy.com/mcp
  source: { mcp: { url: "https://api.godaddy.com/v1/domains/mcp" } }
  auth: { optional: true }

gong:
  name: Gong
  description: Recorded sales calls and deals in Gong.
  category: sales
  capabilities: [calls, deals]
  service: gong
  source: { mcp: { url: "https://mcp.gong.io/mcp" } }
  auth: { oauth: {} }

google-bigquery:
  name: Google BigQuery
  description: Google's data warehouse.
  category: databases
  capabilities: [datasets, queries]
  docs_url: https://cloud.google.com/bigquery/docs/use-bigquery-mcp
  source: { mcp: { url: "https://bigquery.googleapis.com/mcp" } }
  auth: { oauth: {} }

google-calendar:
  name: Google Calendar
  description: Google's own MCP server for Calendar.
  category: calendar
  capabilities: [calendars, events]
  service: google-calendar
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://calendarmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-chat:
  name: Google Chat
  description: Google's own MCP server for Chat.
  category: messaging
  capabilities: [spaces, messages]
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://chatmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-compute-engine:
  name: Google Compute Engine
  description: Virtual machines on Google Cloud.
  category: cloud
  capabilities: [instances]
  docs_url: https://cloud.google.com/docs
  source: { mcp: { url: "https://compute.googleapis.com/mcp" } }
  auth: { oauth: {} }

google-data-lineage:
  name: Google Data Lineage
  description: Where data on Google Cloud came from.
  category: data tools
  capabilities: [lineage]
  docs_url: https://docs.cloud.google.com/dataplex/docs/use-lineage-mcp
  source: { mcp: { url: "https://datalineage.googleapis.com/mcp" } }

google-dataplex:
  name: Google Knowledge Catalog (Dataplex)
  description: Google Cloud's catalog of data assets.
  category: data tools
  capabilities: [metadata]
  docs_url: https://docs.cloud.google.com/dataplex/docs/use-remote-mcp
  source: { mcp: { url: "https://dataplex.googleapis.com/mcp" } }

google-docs:
  name: Google Docs
  description: Google's own MCP server for Docs.
  category: documents
  capabilities: [documents]
  service: google-docs
  docs_url: https://developers.google.com/workspace/docs/api/reference/mcp
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://docsmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-drive:
  name: Google Drive
  description: Google's own MCP server for Drive.
  category: files
  capabilities: [files, folders]
  service: google-drive
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://drivemcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-kubernetes-engine:
  name: Google Kubernetes Engine
  description: Kubernetes clusters on Google Cloud.
  category: cloud
  capabilities: [clusters]
  source: { mcp: { url: "https://container.googleapis.com/mcp" } }

google-maps:
  name: Google Maps
  description: Places and routes from Google Maps.
  category: maps
  capabilities: [places, routes]
  docs_url: https://developers.google.com/maps/ai/grounding-lite/reference/mcp
  source: { mcp: { url: "https://mapstools.googleapis.com/mcp" } }
  auth: { key: { place: { header: X-Goog-Api-Key } } }

google-people:
  name: Google People
  description: Google's own MCP server for contacts.
  category: contacts
  capabilities: [contacts]
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://people.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-pub-sub:
  name: Google Pub/Sub
  description: Google Cloud's message queues.
  category: cloud
  capabilities: [topics, subscriptions]
  docs_url: https://docs.cloud.google.com/pubsub/docs/use-pubsub-mcp
  source: { mcp: { url: "https://pubsub.googleapis.com/mcp" } }

google-search-console:
  name: Google Search Console
  description: A site's standing in Google Search.
  category: seo
  capabilities: [sites, search performance]
  service: google-search-console
  setup: Its URL is unconfirmed.
  source: { mcp: { url: "https://searchconsole.googleapis.com/mcp" } }

google-sheets:
  name: Google Sheets
  description: Google's own MCP server for Sheets.
  category: documents
  capabilities: [spreadsheets]
  service: google-sheets
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://sheetsmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

google-slides:
  name: Google Slides
  description: Google's own MCP server for Slides.
  category: documents
  capabilities: [presentations]
  service: google-slides
  docs_url: https://developers.google.com/workspace/slides/api/reference/mcp
  setup: In Developer Preview. Enable both the product's API and its MCP API in a Google Cloud project.
  source: { mcp: { url: "https://slidesmcp.googleapis.com/mcp/v1" } }
  auth: { provider: google-mcp, needs_client: true }

govtribe:
  name: GovTribe
  description: United States government contracting.
  category: government
  capabilities: [contracts, opportunities]
  docs_url: https://docs.govtribe.com/user-guide/integrations/govtribe-mcp
  source: { mcp: { url: "https://govtribe.com/mcp" } }
  auth: { oauth: {} }

grafana-cloud:
  name: Grafana Cloud
  description: Dashboards and monitoring data in Grafana Cloud.
  category: observability
  capabilities: [dashboards, metrics, logs]
  docs_url: https://grafana.com/docs/grafana-cloud/machine-learning/assistant/configure/cloud-mcp/
  source: { mcp: { url: "https://mcp.grafana.com/mcp" } }
  auth: { oauth: {} }

grafbase:
  name: Grafbase
  description: Grafbase's GraphQL platform.
  category: developer tools
  capabilities: [GraphQL]
  docs_url: https://grafbase.com/docs/gateway/mcp
  source: { mcp: { url: "https://api.grafbase.com/mcp" } }
  auth: { oauth: {} }

grain:
  name: Grain
  description: Meeting recordings from Grain.
  category: meetings
  capabilities: [recordings, transcripts]
  source: { mcp: { url: "https://api.grain.com/_/mcp" } }
  auth: { oauth: {} }

granola:
  name: Granola
  description: Meeting notes from Granola.
  category: meetings
  capabilities: [notes, transcripts]
  docs_url: https://docs.granola.ai/help-center/sharing/integrations/mcp
  source: { mcp: { url: "https://mcp.granola.ai/mcp" } }
  auth: { oauth: { scopes: [mcp] } }

granted:
  name: Granted
  description: The MCP server of Granted, listed under nonprofit.
  category: nonprofit
  capabilities: [nonprofit]
  docs_url: https://grantedai.com/mcp
  source: { mcp: { url: "https://grantedai.com/api/mcp/mcp" } }
  auth: { optional: true }

greptile:
  name: Greptile
  description: Automated code review by Greptile.
  category: developer tools
  capabilities: [code review]
  source: { mcp: { url: "https://api.greptile.com/mcp" } }
  auth: { key: {} }

guru:
  name: Guru
  description: Company knowledge in Guru.
  category: documents
  capabilities: [knowledge base]
  docs_url: https://help.getguru.com/docs/connecting-gurus-mcp-server
  source: { mcp: { url: "https://mcp.api.getguru.com/mcp" } }
  auth: { oauth: {} }

harmonic:
  name: Harmonic
  description: A database of start-ups.
  category: sales
  capabilities: [companies, people]
  docs_url: https://support.harmonic.ai/en/articles/12785899-harmonic-mcp-server-getting-started-guide
  source: { mcp: { url: "https://mcp.api.harmonic.ai" } }
  auth: { oauth: {} }

harvey:
  name: Harvey
  description: Harvey's assistant for legal work.
  category: legal
  capabilities: [legal work]
  docs_url: https://developers.harvey.ai/guides/harvey_mcp
  source: { mcp: { url: "https://api.harvey.ai/hosted_mcp/mcp" } }
  auth: { oauth: {} }

healthex:
  name: HealthEx
  description: The MCP server of HealthEx, listed under health.
  category: health
  capabilities: [health]
  docs_url: https://docs.healthex.io/category/healthex-mcp-server
  source: { mcp: { url: "https://api.healthex.io/mcp" } }
  auth: { oauth: {} }

hex:
  name: Hex
  description: Notebooks and data apps in Hex.
  category: analytics
  capabilities: [notebooks]
  source: { mcp: { url: "https://app.hex.tech/mcp" } }
  auth: { oauth: {} }

hive-intelligence:
  name: Hive Intelligence
  description: The MCP server of Hive Intelligence, listed under blockchain.
  category: blockchain
  capabilities: [blockchain]
  source: { mcp: { url: "https://hiveintelligence.xyz/mcp" } }
  auth: { oauth: {} }

honeycomb:
  name: Honeycomb
  description: Traces and events in Honeycomb.
  category: observability
  capabilities: [traces, queries]
  docs_url: https://docs.honeycomb.io/troubleshoot/product-lifecycle/beta/mcp/
  source: { mcp: { url: "https://mcp.honeycomb.io/mcp" } }
  auth: { oauth: {} }

hubspot:
  name: HubSpot
  description: Customer records in HubSpot.
  category: crm
  capabilities: [contacts, companies, deals]
  service: hubspot
  docs_url: https://developers.hubspot.com/docs/apps/developer-platform/build-apps/integrate-with-the-remote-hubspot-mcp-server
  source: { mcp: { url: "https://mcp.hubspot.com" } }
  auth: { oauth: {}, needs_client: true }

hugging-face:
  name: Hugging Face
  description: Models and datasets on the Hugging Face Hub.
  category: ai platforms
  capabilities: [models, datasets, Spaces]
  docs_url: https://huggingface.co/settings/mcp
  source: { mcp: { url: "https://huggingface.co/mcp" } }
  auth: { oauth: {}, key: { hint: It starts with `hf_`. } }

ice-data-services:
  name: ICE Data Services
  description: Market data from ICE.
  category: market data
  capabilities: [market data]
  source: { mcp: { url: "https://fids-mcp.ice.com/mcp" } }
  auth: { oauth: {} }

incident-io:
  name: incident.io
  description: Incident response and on-call in incident.io.
  category: observability
  capabilities: [incidents, alerts]
  docs_url: https://docs.incident.io/ai/remote-mcp
  source: { mcp: { url: "https://mcp.incident.io/mcp" } }
  auth: { oauth: {}, key: {} }

instacart:
  name: Instacart
  description: Grocery shopping with Instacart.
  category: commerce
  capabilities: [groceries]
  docs_url: https://docs.instacart.com/mcp_servers/
  source: { mcp: { url: "https://fig-mcp.instacart.com/mcp" } }
  auth: { oauth: {} }

instantdb:
  name: InstantDB
  description: Apps on the InstantDB database.
  category: databases
  capabilities: [apps, schemas]
  docs_url: https://www.instantdb.com/docs/using-llms
  source: { mcp: { url: "https://mcp.instantdb.com/mcp" } }
  auth: { oauth: {} }

intercom:
  name: Intercom
  description: Customer conversations in Intercom.
  category: support
  capabilities: [conversations, contacts]
  docs_url: https://developers.intercom.com/docs/guides/mcp
  setup: Only for workspaces that are hosted in the United States.
  source: { mcp: { url: "https://mcp.intercom.com/mcp" } }
  auth: { oauth: {}, key: {} }

invideo:
  name: InVideo
  description: Generated videos.
  category: media
  capabilities: [videos]
  docs_url: https://invideo.io/ai/mcp
  source: { mcp: { url: "https://mcp.invideo.io/sse", transport: sse } }
  auth: { oauth: {} }

jam:
  name: Jam
  description: Bug reports that were recorded with Jam.
  category: developer tools
  capabilities: [bug reports]
  docs_url: https://jam.dev/docs/debug-a-jam/mcp
  source: { mcp: { url: "https://mcp.jam.dev/mcp" } }
  auth: { oauth: {} }

javadocs-dev:
  name: Javadocs.dev
  description: API documentation for Java libraries.
  category: documentation
  capabilities: [documentation]
  docs_url: https://github.com/jamesward/javadoccentral
  source: { mcp: { url: "https://www.javadocs.dev/mcp" } }
  auth: { optional: true }

jotform:
  name: Jotform
  description: Forms and their answers in Jotform.
  category: customer research
  capabilities: [forms, submissions]
  docs_url: https://www.jotform.com/developers/mcp/
  source: { mcp: { url: "https://mcp.jotform.com/mcp-app" } }
  auth: { oauth: {} }

kernel:
  name: Kernel
  description: Hosted browsers for agents.
  category: web scraping
  capabilities: [browsers]
  source: { mcp: { url: "https://mcp.onkernel.com/mcp" } }
  auth: { oauth: {} }

ketryx:
  name: Ketryx
  description: Compliance for medical software.
  category: health
  capabilities: [compliance]
  docs_url: https://docs.ketryx.com/reference/ketryx-mcp-server
  source: { mcp: { url: "https://app.ketryx.com/api/mcp" } }
  auth: { oauth: {} }

kiwi-com:
  name: Kiwi.com
  description: Flight search by Kiwi.com.
  category: travel
  capabilities: [flights]
  docs_url: https://mcp-install-instructions.alpic.cloud/servers/kiwi-com-flight-search
  source: { mcp: { url: "https://mcp.kiwi.com" } }
  auth: { optional: true }

klaviyo:
  name: Klaviyo
  description: Email and SMS marketing in Klaviyo.
  category: marketing
  capabilities: [campaigns, profiles]
  docs_url: https://developers.klaviyo.com/en/docs/klaviyo_mcp_server
  source: { mcp: { url: "https://mcp.klaviyo.com/mcp" } }
  auth: { oauth: {} }

krisp:
  name: Krisp
  description: Meeting notes from Krisp.
  category: meetings
  capabilities: [notes, transcripts]
  docs_url: https://help.krisp.ai/hc/en-us/articles/25416265429660-Krisp-MCP-Supported-tools
  source: { mcp: { url: "https://mcp.krisp.ai/mcp" } }
  auth: { oauth: {} }

kubit:
  name: Kubit
  description: The MCP server of Kubit, listed under analytics.
  category: analytics
  capabilities: [analytics]
  source: { mcp: { url: "https://mcp.kubit.ai/mcp" } }
  auth: { oauth: {} }

lastminute-com:
  name: lastminute.com
  description: Travel search by lastminute.com.
  category: travel
  capabilities: [travel]
  docs_url: https://mcp.lastminute.com/docs
  source: { mcp: { url: "https://mcp.lastminute.com/mcp" } }
  auth: { optional: true }

learning-commons:
  name: Learning Commons
  description: The MCP server of Learning Commons, listed under education.
  category: education
  capabilities: [education]
  source: { mcp: { url: "https://kg.mcp.learningcommons.org/mcp" } }
  auth: { optional: true }

lilt:
  name: LILT
  description: Translation by LILT.
  category: documents
  capabilities: [translation]
  docs_url: https://support.lilt.com/kb/LILT-mcp
  source: { mcp: { url: "https://mcp.lilt.com/mcp" } }
  auth: { oauth: {} }

linear:
  name: Linear
  description: Issues and projects in Linear.
  category: projects
  capabilities: [issues, projects, comments]
  docs_url: https://linear.app/docs/mcp
  source: { mcp: { url: "https://mcp.linear.app/mcp" } }
  auth: { oauth: { scopes: [read, write] }, key: { hint: It starts with `lin_api_`. } }

listenetic:
  name: Listenetic
  description: The MCP server of Listenetic, listed under media.
  category: media
  capabilities: [media]
  source: { mcp: { url: "https://mcp.listenetic.com/v1/mcp" } }
  auth: { oauth: {} }

livekit-docs:
  name: LiveKit Docs
  description: Documentation for LiveKit.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://docs.livekit.io/mcp" } }

local-falcon:
  name: Local Falcon
  description: Rankings in local search.
  category: seo
  capabilities: [local rankings]
  docs_url: https://github.com/local-falcon/mcp
  source: { mcp: { url: "https://mcp.localfalcon.com" } }
  auth: { oauth: {} }

lorikeet:
  name: Lorikeet
  description: The MCP server of Lorikeet, listed under support.
  category: support
  capabilities: [support]
  docs_url: https://docs.lorikeetcx.ai/mcp/mcp-server
  source: { mcp: { url: "https://api.lorikeetcx.ai/v1/mcp" } }
  auth: { oauth: {} }

lovable:
  name: Lovable
  description: Apps that are built with Lovable.
  category: websites
  capabilities: [apps]
  setup: It takes a client ID metadata document.
  source: { mcp: { url: "https://mcp.lovable.dev/" } }
  auth: { oauth: {} }

lseg:
  name: LSEG
  description: Financial data and analytics from LSEG.
  category: market data
  capabilities: [market data]
  source: { mcp: { url: "https://api.analytics.lseg.com/lfa/mcp/server-cl" } }
  auth: { oauth: {} }

lucid:
  name: Lucid
  description: Diagrams and whiteboards in Lucid.
  category: design
  capabilities: [diagrams]
  docs_url: https://help.lucid.co/hc/en-us/articles/42578801807508-Integrate-Lucid-with-AI-tools-using-the-Lucid-MCP-server
  source: { mcp: { url: "https://mcp.lucid.app/mcp" } }
  auth: { oauth: {} }

luciq:
  name: Luciq
  description: Monitoring of mobile apps, formerly Instabug.
  category: observability
  capabilities: [crashes, bug reports]
  source: { mcp: { url: "https://api.instabug.com/api/mcp" } }
  auth: { key: { place: { header: Token } } }

lumin:
  name: Lumin
  description: PDF documents in Lumin.
  category: documents
  capabilities: [PDFs]
  docs_url: https://github.com/luminpdf/lumin-mcp-server
  source: { mcp: { url: "https://mcp.luminpdf.com/mcp" } }
  auth: { oauth: {} }

lunarcrush:
  name: LunarCrush
  description: Social media activity around markets and topics.
  category: social media
  capabilities: [trends, sentiment]
  docs_url: https://lunarcrush.com/developers/api/ai
  source: { mcp: { url: "https://lunarcrush.ai/mcp" } }
  auth: { oauth: {}, key: {} }

lusha:
  name: Lusha
  description: Contact data for sales.
  category: sales
  capabilities: [people, companies]
  docs_url: https://docs.lusha.com/mcp-docs
  source: { mcp: { url: "https://mcp.lusha.com/" } }
  auth: { oauth: {} }

magic-patterns:
  name: Magic Patterns
  description: Generated prototypes of interfaces.
  category: design
  capabilities: [prototypes]
  docs_url: https://www.magicpatterns.com/docs/documentation/features/mcp-server/overview
  source: { mcp: { url: "https://mcp.magicpatterns.com/mcp" } }
  auth: { oauth: {} }

mailerlite:
  name: MailerLite
  description: Email marketing in MailerLite.
  category: marketing
  capabilities: [subscribers, campaigns]
  docs_url: "https://developers.mailerlite.com/mcp/#how-mcp-works"
  source: { mcp: { url: "https://mcp.mailerlite.com/mcp" } }
  auth: { oauth: {} }

malware-patrol:
  name: Malware Patrol
  description: Threat intelligence from Malware Patrol.
  category: security
  capabilities: [threats]
  source: { mcp: { url: "https://mcp.malwarepatrol.net/v1" } }

manifold:
  name: Manifold
  description: Prediction markets on Manifold.
  category: commerce
  capabilities: [prediction markets]
  docs_url: https://docs.manifold.markets/api
  source: { mcp: { url: "https://api.manifold.markets/v0/mcp" } }
  auth: { optional: true }

medidata:
  name: Medidata
  description: Medidata's platform for clinical trials.
  category: health
  capabilities: [clinical trials]
  docs_url: https://learn.medidata.com/en-US/bundle/mcp-server-documentation/page/medidata_mcp_server_documentation.html
  source: { mcp: { url: "https://mcp.imedidata.com/mcp" } }
  auth: { oauth: {} }

melon:
  name: Melon
  description: The MCP server of Melon, listed under media.
  category: media
  capabilities: [media]
  docs_url: https://tech.kakaoent.com/ai/using-melon-mcp-server-en/
  source: { mcp: { url: "https://mcp.melon.com/mcp/" } }
  auth: { oauth: {} }

mem:
  name: Mem
  description: Notes in Mem.
  category: documents
  capabilities: [notes]
  docs_url: https://docs.mem.ai/mcp/overview
  source: { mcp: { url: "https://mcp.mem.ai/mcp" } }
  auth: { oauth: {} }

mercado-libre:
  name: Mercado Libre
  description: The MCP server of Mercado Libre, listed under commerce.
  category: commerce
  capabilities: [commerce]
  source: { mcp: { url: "https://mcp.mercadolibre.com/mcp" } }
  auth: { key: {} }

mercado-pago:
  name: Mercado Pago
  description: The MCP server of Mercado Pago, listed under payments.
  category: payments
  capabilities: [payments]
  source: { mcp: { url: "https://mcp.mercadopago.com/mcp" } }
  auth: { key: {} }

mercury:
  name: Mercury
  description: Business banking with Mercury.
  category: finance
  capabilities: [accounts, transactions]
  docs_url: https://docs.mercury.com/docs/connecting-mercury-mcp
  source: { mcp: { url: "https://mcp.mercury.com/mcp" } }
  auth: { oauth: {} }

metaview:
  name: Metaview
  description: Notes of hiring interviews.
  category: hiring
  capabilities: [interviews]
  docs_url: https://support.metaview.ai/integrations/mcp-integration/mcp-overview.mdx
  source: { mcp: { url: "https://mcp.metaview.ai/mcp" } }
  auth: { oauth: {} }

microsoft-foundry:
  name: Microsoft Foundry
  description: Microsoft's platform for models and agents.
  category: ai platforms
  capabilities: [models, agents]
  source: { mcp: { url: "https://mcp.ai.azure.com" } }
  auth: { oauth: {} }

microsoft-learn:
  name: Microsoft Learn
  description: Documentation for Microsoft's products.
  category: documentation
  capabilities: [documentation]
  docs_url: https://learn.microsoft.com/en-us/training/support/mcp
  source: { mcp: { url: "https://learn.microsoft.com/api/mcp" } }
  auth: { optional: true }

microsoft-sentinel:
  name: Microsoft Sentinel
  description: Security data in Microsoft Sentinel.
  category: security
  capabilities: [security data]
  source: { mcp: { url: "https://sentinel.microsoft.com/mcp/data-exploration" } }
  auth: { oauth: {} }

midpage:
  name: Midpage
  description: Research in case law.
  category: legal
  capabilities: [case law]
  docs_url: https://midpage-docs.apidocumentation.com/documentation/integration/mcp-tools
  setup: A tool may ask for a sign-in.
  source: { mcp: { url: "https://app.midpage.ai/mcp" } }
  auth: { optional: true }

miro:
  name: Miro
  description: Whiteboards in Miro.
  category: design
  capabilities: [boards]
  docs_url: https://developers.miro.com/docs/miro-mcp
  source: { mcp: { url: "https://mcp.miro.com/" } }
  auth: { oauth: {} }

mixpanel:
  name: Mixpanel
  description: Product analytics in Mixpanel.
  category: analytics
  capabilities: [events, funnels]
  docs_url: https://docs.mixpanel.com/docs/features/mcp
  source: { mcp: { url: "https://mcp.mixpanel.com/mcp" } }
  auth: { oauth: {} }

monday:
  name: Monday.com
  description: Boards and their items in Monday.com.
  category: projects
  capabilities: [boards, items]
  docs_url: https://developer.monday.com/apps/docs/mondaycom-mcp-integration
  source: { mcp: { url: "https://mcp.monday.com/mcp" } }
  auth: { oauth: {}, key: {} }

moodys:
  name: Moody's
  description: Credit ratings and research from Moody's.
  category: market data
  capabilities: [ratings, research]
  docs_url: https://www.moodys.com/web/en/us/genai/model-context-protocol.html
  source: { mcp: { url: "https://api.moodys.com/genai-ready-data/m1/mcp" } }
  auth: { oauth: {} }

morningstar:
  name: Morningstar
  description: Investment data and research from Morningstar.
  category: market data
  capabilities: [funds, research]
  docs_url: https://developer.morningstar.com/direct-web-services/documentation/mcp-server/morningstar-mcp-server
  source: { mcp: { url: "https://mcp.morningstar.com/mcp" } }
  auth: { oauth: {} }

mospi-india:
  name: MoSPI India
  description: India's official statistics.
  category: government
  capabilities: [statistics]
  docs_url: https://www.datainnovation.mospi.gov.in/mospi-mcp
  source: { mcp: { url: "https://mcp.mospi.gov.in/" } }
  auth: { optional: true }

motherduck:
  name: MotherDuck
  description: Hosted DuckDB databases.
  category: databases
  capabilities: [databases, queries]
  docs_url: https://motherduck.com/docs/sql-reference/mcp/
  source: { mcp: { url: "https://api.motherduck.com/mcp" } }
  auth: { oauth: {} }

motion-creative-analytics:
  name: Motion Creative Analytics
  description: How advertising creatives perform.
  category: marketing
  capabilities: [advertising]
  docs_url: https://help.motionapp.com/en/articles/14315735-motion-mcp
  source: { mcp: { url: "https://projects.motionapp.com/mcp" } }
  auth: { oauth: {} }

msci:
  name: MSCI
  description: Index and investment data from MSCI.
  category: market data
  capabilities: [indexes]
  docs_url: https://www.msci.com/downloads/web/msci-com/data-and-analytics/private-asset-solutions/ai-for-private-markets/msci-mcp-msci-connector-user-guide.pdf
  source: { mcp: { url: "https://mcp.msci.com/mcp/v1.0/mcp" } }
  auth: { oauth: {} }

mux:
  name: Mux
  description: Video hosting and its analytics.
  category: media
  capabilities: [videos]
  source: { mcp: { url: "https://mcp.mux.com" } }
  auth: { oauth: {} }

needle:
  name: Needle
  description: The MCP server of Needle, listed under AI platforms.
  category: ai platforms
  capabilities: [AI platforms]
  docs_url: https://docs.needle.app/docs/guides/mcp/needle-mcp-server/
  source: { mcp: { url: "https://mcp.needle.app/mcp" } }
  auth: { key: {} }

neon:
  name: Neon
  description: Hosted PostgreSQL databases on Neon.
  category: databases
  capabilities: [projects, branches, SQL]
  docs_url: https://github.com/neondatabase/mcp-server-neon
  source: { mcp: { url: "https://mcp.neon.tech/mcp{?readonly}" } }
  params:
    readonly: { type: flag, description: Allow only reads. }
  auth: { oauth: {}, key: {} }

netlify:
  name: Netlify
  description: Sites and deploys on Netlify.
  category: cloud
  capabilities: [sites, deploys]
  docs_url: https://docs.netlify.com/build/build-with-ai/netlify-mcp-server/
  source: { mcp: { url: "https://netlify-mcp.netlify.app/mcp" } }
  auth: { oauth: {} }

new-relic:
  name: New Relic
  description: Monitoring data in New Relic.
  category: observability
  capabilities: [metrics, logs, alerts]
  docs_url: https://github.com/newrelic/mcp-server
  source: { mcp: { url: "https://mcp.newrelic.com/mcp/" } }
  auth: { key: { place: { header: Api-Key } } }

new-relic-eu:
  name: New Relic EU
  description: Monitoring data in New Relic's EU region.
  category: observability
  capabilities: [metrics, logs, alerts]
  docs_url: https://github.com/newrelic/mcp-server
  source: { mcp: { url: "https://mcp.eu.newrelic.com/mcp/" } }
  auth: { key: { place: { header: Api-Key } } }

nia:
  name: Nia
  description: The MCP server of Nia, listed under developer tools.
  category: developer tools
  capabilities: [developer tools]
  docs_url: https://docs.trynia.ai
  source: { mcp: { url: "https://apigcp.trynia.ai/mcp" } }
  auth: { key: {} }

notion:
  name: Notion
  description: Pages and databases in Notion.
  category: documents
  capabilities: [pages, databases, search]
  service: notion
  docs_url: https://developers.notion.com/guides/mcp/build-mcp-client
  source: { mcp: { url: "https://mcp.notion.com/mcp" } }
  auth: { oauth: {} }

octagon:
  name: Octagon
  description: The MCP server of Octagon, listed under market data.
  category: market data
  capabilities: [market data]
  docs_url: https://docs.octagonagents.com/guide/mcp-server.html
  source: { mcp: { url: "https://mcp.octagonagents.com/mcp" } }
  auth: { oauth: {} }

okahu:
  name: Okahu
  description: The MCP server of Okahu, listed under AI platforms.
  category: ai platforms
  capabilities: [AI platforms]
  source: { mcp: { url: "https://mcp.okahu.co/mcp" } }
  auth: { key: { place: { header: x-api-key } } }

omni-analytics:
  name: Omni Analytics
  description: Business intelligence in Omni.
  category: analytics
  capabilities: [queries]
  docs_url: https://docs.omni.co/ai/mcp
  source: { mcp: { url: "https://callbacks.omniapp.co/callback/mcp" } }
  auth: { oauth: {} }

open-targets:
  name: Open Targets
  description: Evidence that links drug targets to diseases.
  category: science
  capabilities: [targets, diseases, drugs]
  docs_url: https://github.com/opentargets/open-targets-platform-mcp
  source: { mcp: { url: "https://mcp.platform.opentargets.org/mcp" } }
  auth: { optional: true }

openzeppelin-cairo:
  name: OpenZeppelin Cairo
  description: OpenZeppelin's contract templates in Cairo.
  category: blockchain
  capabilities: [smart contracts]
  docs_url: https://mcp.openzeppelin.com
  source: { mcp: { url: "https://mcp.openzeppelin.com/contracts/cairo/mcp" } }
  auth: { optional: true }

openzeppelin-solidity:
  name: OpenZeppelin Solidity
  description: OpenZeppelin's contract templates in Solidity.
  category: blockchain
  capabilities: [smart contracts]
  docs_url: https://mcp.openzeppelin.com
  source: { mcp: { url: "https://mcp.openzeppelin.com/contracts/solidity/mcp" } }
  auth: { optional: true }

openzeppelin-stellar:
  name: OpenZeppelin Stellar
  description: OpenZeppelin's contract templates for Stellar.
  category: blockchain
  capabilities: [smart contracts]
  docs_url: https://mcp.openzeppelin.com
  source: { mcp: { url: "https://mcp.openzeppelin.com/contracts/stellar/mcp" } }
  auth: { optional: true }

openzeppelin-stylus:
  name: OpenZeppelin Stylus
  description: OpenZeppelin's contract templates for Stylus.
  category: blockchain
  capabilities: [smart contracts]
  docs_url: https://mcp.openzeppelin.com
  source: { mcp: { url: "https://mcp.openzeppelin.com/contracts/stylus/mcp" } }
  auth: { optional: true }

ordinal:
  name: Ordinal
  description: The MCP server of Ordinal, listed under marketing.
  category: marketing
  capabilities: [marketing]
  docs_url: https://docs.tryordinal.com/api/mcp
  source: { mcp: { url: "https://app.tryordinal.com/api/mcp" } }
  auth: { key: {} }

otter-ai:
  name: Otter.ai
  description: Meeting transcripts from Otter.ai.
  category: meetings
  capabilities: [transcripts]
  docs_url: https://help.otter.ai/hc/en-us/articles/35287607569687-Otter-MCP-Server
  source: { mcp: { url: "https://mcp.otter.ai/mcp" } }
  auth: { oauth: {} }

outreach:
  name: Outreach
  description: Sales engagement in Outreach.
  category: sales
  capabilities: [prospects, sequences]
  docs_url: https://support.outreach.io/hc/en-us/articles/46370115253403-Outreach-MCP-Server
  source: { mcp: { url: "https://api.outreach.io/mcp/" } }
  auth: { oauth: {} }

owkin:
  name: Owkin
  description: The MCP server of Owkin, listed under science.
  category: science
  capabilities: [science]
  docs_url: https://docs.owkin.com/core-features-and-usage
  source: { mcp: { url: "https://mcp.k.owkin.com/mcp" } }
  auth: { oauth: {} }

ox-security:
  name: OX Security
  description: The MCP server of OX Security, listed under security.
  category: security
  capabilities: [security]
  source: { mcp: { url: "https://api.cloud.ox.security/api/mcp" } }

pagerduty:
  name: PagerDuty
  description: Incidents and on-call in PagerDuty.
  category: observability
  capabilities: [incidents, schedules]
  docs_url: https://developer.pagerduty.com/docs/mcp-tooling-remote-server
  source: { mcp: { url: "https://mcp.pagerduty.com/mcp" } }
  auth: { oauth: {} }

parallel-search:
  name: Parallel Search
  description: Web search by Parallel.
  category: web search
  capabilities: [web search]
  source: { mcp: { url: "https://search-mcp.parallel.ai/mcp" } }
  auth: { oauth: {} }

parallel-task:
  name: Parallel Task
  description: Longer web research by Parallel.
  category: web search
  capabilities: [research]
  source: { mcp: { url: "https://task-mcp.parallel.ai/mcp" } }
  auth: { oauth: {} }

paypal:
  name: PayPal
  description: Payments and invoices with PayPal.
  category: payments
  capabilities: [payments, invoices]
  docs_url: https://mcp.paypal.com/
  source: { mcp: { url: "https://mcp.paypal.com/mcp" } }
  auth: { oauth: {} }

peec-ai:
  name: Peec AI
  description: The MCP server of Peec AI, listed under SEO.
  category: seo
  capabilities: [SEO]
  docs_url: https://docs.peec.ai/mcp/introduction
  source: { mcp: { url: "https://api.peec.ai/mcp" } }
  auth: { oauth: {} }

peek-com:
  name: Peek.com
  description: Tours and activities on Peek.com.
  category: travel
  capabilities: [activities]
  source: { mcp: { url: "https://mcp.peek.com" } }
  auth: { optional: true }

pendo:
  name: Pendo
  description: Product analytics in Pendo.
  category: analytics
  capabilities: [usage]
  source: { mcp: { url: "https://app.pendo.io/mcp/v0/shttp" } }
  auth: { oauth: {} }

pitchbook:
  name: PitchBook
  description: Data on private companies and their investors.
  category: market data
  capabilities: [companies, deals]
  source: { mcp: { url: "https://premium.mcp.pitchbook.com/mcp" } }
  auth: { oauth: {} }

plaid:
  name: Plaid
  description: A developer's Plaid dashboard.
  category: finance
  capabilities: [integration diagnostics]
  docs_url: https://plaid.com/docs/resources/mcp/
  source: { mcp: { url: "https://api.dashboard.plaid.com/mcp/sse", transport: sse } }
  auth: { oauth: {} }

planetscale:
  name: PlanetScale
  description: Hosted databases on PlanetScale.
  category: databases
  capabilities: [databases, branches]
  docs_url: https://planetscale.com/docs/connect/mcp
  source: { mcp: { url: "https://mcp.pscale.dev/mcp/planetscale" } }
  auth: { oauth: {} }

polar-signals:
  name: Polar Signals
  description: Continuous profiling by Polar Signals.
  category: observability
  capabilities: [profiles]
  docs_url: https://www.polarsignals.com/blog/posts/2025/07/17/the-mcp-for-performance-engineering
  source: { mcp: { url: "https://api.polarsignals.com/api/mcp/" } }
  auth: { key: {} }

port:
  name: Port
  description: Port's portal for internal services.
  category: developer tools
  capabilities: [services]
  source: { mcp: { url: "https://mcp.port.io/v1" } }
  auth: { oauth: {} }

posthog:
  name: PostHog
  description: Product analytics and feature flags in PostHog.
  category: analytics
  capabilities: [insights, feature flags, experiments]
  docs_url: https://posthog.com/docs/model-context-protocol
  source: { mcp: { url: "https://mcp.posthog.com/mcp" } }
  auth: { oauth: {}, key: {} }

postman:
  name: Postman
  description: API collections in Postman.
  category: developer tools
  capabilities: [collections, workspaces]
  docs_url: https://github.com/postmanlabs/postman-mcp-server
  source: { mcp: { url: "https://mcp.postman.com/minimal" } }
  auth: { oauth: {}, key: {} }

power-bi:
  name: Power BI
  description: Business intelligence in Power BI.
  category: analytics
  capabilities: [semantic models]
  docs_url: https://learn.microsoft.com/en-us/power-bi/developer/mcp/remote-mcp-server-get-started
  source: { mcp: { url: "https://api.fabric.microsoft.com/v1/mcp/powerbi" } }
  auth: { oauth: {} }

poyo:
  name: Poyo
  description: Image and video generation through Poyo.
  category: ai platforms
  capabilities: [images, videos]
  service: poyo
  docs_url: https://github.com/PoyoAPI/poyo-devtools
  source: { mcp: { url: "https://api.poyo.ai/mcp" } }
  auth: { key: {} }

prisma-postgres:
  name: Prisma Postgres
  description: Hosted PostgreSQL databases from Prisma.
  category: databases
  capabilities: [databases]
  docs_url: https://github.com/prisma/mcp
  source: { mcp: { url: "https://mcp.prisma.io/mcp" } }
  auth: { oauth: {} }

process-street:
  name: Process Street
  description: Checklists and workflows in Process Street.
  category: projects
  capabilities: [workflows]
  docs_url: https://www.process.st/help/docs/mcp-server/
  source: { mcp: { url: "https://mcp.process.st" } }
  auth: { oauth: {} }

pulumi:
  name: Pulumi
  description: Infrastructure that Pulumi manages.
  category: cloud
  capabilities: [stacks, resources]
  docs_url: https://www.pulumi.com/docs/iac/guides/ai-integration/mcp-server/
  source: { mcp: { url: "https://mcp.ai.pulumi.com/mcp" } }
  auth: { oauth: {} }

pylon:
  name: Pylon
  description: Customer support in Pylon.
  category: support
  capabilities: [issues, accounts]
  docs_url: https://support.usepylon.com/articles/2407390554-connecting-to-the-pylon-mcp-server
  source: { mcp: { url: "https://mcp.usepylon.com/" } }
  auth: { oauth: {} }

quartr:
  name: Quartr
  description: Earnings calls and investor material.
  category: market data
  capabilities: [earnings calls, filings]
  docs_url: https://mcp.quartr.com/docs
  source: { mcp: { url: "https://mcp.quartr.com/mcp" } }
  auth: { oauth: {} }

quickbooks:
  name: QuickBooks
  description: Accounting in QuickBooks.
  category: finance
  capabilities: [accounting]
  setup: A tool may ask for a sign-in.
  source: { mcp: { url: "https://ai-inc.quickbooks.intuit.com/v1/mcp" } }
  auth: { optional: true }

quo:
  name: Quo
  description: Business calls and texts in Quo.
  category: messaging
  capabilities: [calls, messages]
  docs_url: https://support.quo.com/core-concepts/integrations/mcp
  source: { mcp: { url: "https://mcp.quo.com/mcp" } }
  auth: { oauth: {} }

ramp:
  name: Ramp
  description: Company cards and spending in Ramp.
  category: finance
  capabilities: [expenses, cards]
  docs_url: https://docs.ramp.com/developer-api/v1/guides/ramp-mcp-remote
  source: { mcp: { url: "https://ramp-mcp-remote.ramp.com/mcp" } }
  auth: { oauth: {} }

razorpay:
  name: Razorpay
  description: Payments with Razorpay.
  category: payments
  capabilities: [payments, orders]
  docs_url: https://razorpay.com/docs/mcp-server/
  source: { mcp: { url: "https://mcp.razorpay.com/mcp" } }
  auth: { oauth: {} }

ref:
  name: Ref
  description: Search over technical documentation.
  category: documentation
  capabilities: [documentation]
  docs_url: https://github.com/ref-tools/ref-tools-mcp
  source: { mcp: { url: "https://api.ref.tools/mcp" } }
  auth: { oauth: {}, key: { place: { header: x-ref-api-key } } }

render:
  name: Render
  description: Services and databases on Render.
  category: cloud
  capabilities: [services, logs]
  docs_url: https://github.com/render-oss/render-mcp-server
  source: { mcp: { url: "https://mcp.render.com/mcp" } }
  auth: { key: {} }

replicate:
  name: Replicate
  description: Hosted models on Replicate.
  category: ai platforms
  capabilities: [models, predictions]
  source: { mcp: { url: "https://mcp.replicate.com/sse", transport: sse } }
  auth: { oauth: {} }

resemble-ai:
  name: Resemble AI
  description: Resemble AI's platform for synthetic speech.
  category: ai platforms
  capabilities: [speech]
  source: { mcp: { url: "https://mcp.resemble.ai/sse", transport: sse } }
  auth: { optional: true }

rillet:
  name: Rillet
  description: Accounting in Rillet.
  category: finance
  capabilities: [accounting]
  docs_url: https://docs.api.rillet.com/docs/mcp
  source: { mcp: { url: "https://api.rillet.com/mcp" } }
  auth: { oauth: {} }

salesforce:
  name: Salesforce (sObject reads)
  description: Reading records in Salesforce.
  category: crm
  capabilities: [records]
  docs_url: https://developer.salesforce.com/docs/platform/hosted-mcp-servers
  source: { mcp: { url: "https://api.salesforce.com/platform/mcp/v1/platform/sobject-reads" } }
  auth: { oauth: {} }

sanity:
  name: Sanity
  description: Content in Sanity.
  category: websites
  capabilities: [documents, schemas]
  docs_url: https://www.sanity.io/docs/ai/mcp-server
  source: { mcp: { url: "https://mcp.sanity.io" } }
  auth: { oauth: {} }

scalekit:
  name: Scalekit
  description: The MCP server of Scalekit, listed under identity.
  category: identity
  capabilities: [identity]
  source: { mcp: { url: "https://mcp.scalekit.com/" } }
  auth: { oauth: {} }

scholar-gateway:
  name: Scholar Gateway
  description: Search over scholarly articles.
  category: science
  capabilities: [papers]
  docs_url: https://docs.scholargateway.ai
  source: { mcp: { url: "https://connector.scholargateway.ai/mcp" } }
  auth: { oauth: {} }

scite:
  name: Scite
  description: Research papers and how they are cited.
  category: science
  capabilities: [papers, citations]
  docs_url: https://scite.ai/mcp
  source: { mcp: { url: "https://api.scite.ai/mcp" } }
  auth: { oauth: {} }

searchapi:
  name: SearchApi
  description: Results from search engines.
  category: web search
  capabilities: [search results]
  source: { mcp: { url: "https://www.searchapi.io/mcp" } }
  auth: { key: { place: { query: token } } }

select-star:
  name: Select Star
  description: Select Star's catalog of data assets.
  category: data tools
  capabilities: [metadata, lineage]
  source: { mcp: { url: "https://mcp.production.selectstar.com/mcp" } }

semgrep:
  name: Semgrep
  description: Static analysis of code by Semgrep.
  category: security
  capabilities: [findings]
  docs_url: https://semgrep.dev/docs/mcp
  source: { mcp: { url: "https://mcp.semgrep.ai/mcp" } }
  auth: { oauth: {} }

send:
  name: Send
  description: The MCP server of Send, listed under documents.
  category: documents
  capabilities: [documents]
  docs_url: https://www.send.co/mcp/docs
  source: { mcp: { url: "https://www.send.co/mcp" } }
  auth: { oauth: {} }

sentry:
  name: Sentry
  description: Errors and performance problems in Sentry.
  category: observability
  capabilities: [issues, events, projects]
  docs_url: https://docs.sentry.io/product/sentry-mcp/
  source: { mcp: { url: "https://mcp.sentry.dev/mcp{/organization,project}" } }
  params:
    organization: { type: slug, description: Keep to the organization with this slug. }
    project: { type: slug, needs: organization, description: Keep to the project with this slug. }
  auth:
    oauth: {}
    key: { place: { header: Authorization }, scheme: Sentry-Bearer, hint: A user token. }

short-io:
  name: Short.io
  description: Short links with Short.io.
  category: marketing
  capabilities: [links]
  docs_url: https://help.short.io/en/articles/11794454-how-to-integrate-and-use-short-io-with-your-mcp-enabled-service
  source: { mcp: { url: "https://ai-assistant.short.io/mcp" } }
  auth: { key: {} }

signnow:
  name: SignNow
  description: Document signing with SignNow.
  category: documents
  capabilities: [signatures]
  docs_url: https://docs.signnow.com/docs/signnow/mcp-server
  source: { mcp: { url: "https://mcp-server.signnow.com/mcp" } }
  auth: { oauth: {} }

similarweb:
  name: Similarweb
  description: Estimates of web traffic.
  category: seo
  capabilities: [traffic]
  docs_url: https://docs.similarweb.com/api-v5/mcp/mcp-setup
  source: { mcp: { url: "https://mcp.similarweb.com" } }
  auth: { oauth: {} }

simplescraper:
  name: Simplescraper
  description: Data from web pages.
  category: web scraping
  capabilities: [scraping]
  source: { mcp: { url: "https://mcp.simplescraper.io/mcp" } }
  auth: { oauth: {} }

sketchup:
  name: SketchUp
  description: "3D modelling with SketchUp."
  category: design
  capabilities: [3D models]
  source: { mcp: { url: "https://api.sketchup.com/mcp/v1/sketchup/mcp" } }
  auth: { oauth: {} }

slack:
  name: Slack
  description: Messages and canvases in Slack.
  category: messaging
  capabilities: [search, channel history, messages, canvases]
  docs_url: https://docs.slack.dev/ai/mcp-server
  source: { mcp: { url: "https://mcp.slack.com/mcp" } }
  auth:
    provider: slack-mcp
    oauth:
      scopes: ["search:read.public", "search:read.private", "search:read.mpim", "search:read.im",
               "search:read.files", "search:read.users", "channels:history", "groups:history",
               "mpim:history", "im:history", "chat:write", "canvases:read", "canvases:write",
               "users:read", "users:read.email"]
    needs_client: true

socket:
  name: Socket
  description: Risks in open-source dependencies.
  category: security
  capabilities: [dependencies]
  source: { mcp: { url: "https://mcp.socket.dev/" } }

sp-global:
  name: S&P Global (Kensho)
  description: Company and market data from S&P Global.
  category: market data
  capabilities: [companies, financial statements]
  docs_url: https://docs.kensho.com/llmreadyapi/mcp
  source: { mcp: { url: "https://kfinance.kensho.com/integrations/mcp" } }
  auth: { oauth: {} }

splice:
  name: Splice
  description: Samples for making music.
  category: media
  capabilities: [samples]
  docs_url: https://support.splice.com/en/articles/14442749-getting-started-with-the-splice-mcp-server-beta
  source: { mcp: { url: "https://mcp.splice.com/mcp" } }
  auth: { oauth: {} }

square:
  name: Square
  description: Payments and commerce with Square.
  category: payments
  capabilities: [payments, orders]
  source: { mcp: { url: "https://mcp.squareup.com/mcp" } }
  auth: { oauth: {} }

stack-overflow:
  name: Stack Overflow
  description: Questions and answers on programming.
  category: documentation
  capabilities: [questions, answers]
  source: { mcp: { url: "https://mcp.stackoverflow.com" } }
  auth: { oauth: {} }

stackgen:
  name: StackGen
  description: The MCP server of StackGen, listed under cloud.
  category: cloud
  capabilities: [cloud]
  source: { mcp: { url: "https://cloud.stackgen.com/api/mcp/sse", transport: sse } }

staircase-ai:
  name: Staircase AI
  description: The MCP server of Staircase AI, listed under CRM.
  category: crm
  capabilities: [CRM]
  source: { mcp: { url: "https://mcp.staircase.ai/mcp" } }
  auth: { oauth: {} }

statsig:
  name: Statsig
  description: Feature flags and experiments in Statsig.
  category: analytics
  capabilities: [feature flags, experiments]
  source: { mcp: { url: "https://api.statsig.com/v1/mcp" } }

stripe:
  name: Stripe
  description: Payments and billing with Stripe.
  category: payments
  capabilities: [customers, payments, invoices, subscriptions]
  docs_url: https://docs.stripe.com/mcp
  source: { mcp: { url: "https://mcp.stripe.com" } }
  auth:
    oauth: {}
    key:
      hint: A restricted key, which starts with `rk_`.
      warning:
        prefix: sk_
        message: This Stripe key is not restricted, so it can do anything in the account. Use one that starts with `rk_`.

stytch:
  name: Stytch
  description: Sign-in projects in Stytch.
  category: identity
  capabilities: [authentication]
  docs_url: https://stytch.com/docs/workspace-management/stytch-mcp
  source: { mcp: { url: "https://mcp.stytch.dev/mcp" } }
  auth: { oauth: {} }

supabase:
  name: Supabase
  description: Projects and PostgreSQL databases on Supabase.
  category: databases
  capabilities: [projects, SQL, documentation]
  docs_url: https://supabase.com/docs/guides/ai-tools/mcp
  source: { mcp: { url: "https://mcp.supabase.com/mcp{?project_ref,read_only,features}" } }
  params:
    project_ref: { type: slug, description: Keep to the project with this id. }
    read_only: { type: flag, description: Run SQL as a user who can only read. }
    features: { type: slug, list: true, description: "Keep to these groups of tools, such as `database` and `docs`." }
  auth: { oauth: {}, key: { hint: A personal access token. } }

superhuman-mail:
  name: Superhuman Mail
  description: Mail in Superhuman.
  category: email
  capabilities: [messages]
  docs_url: https://help.superhuman.com/hc/en-us/articles/49810745762067-Superhuman-Mail-MCP-Server-Beta
  source: { mcp: { url: "https://mcp.mail.superhuman.com/mcp" } }
  auth: { oauth: {} }

supermetrics:
  name: Supermetrics
  description: Marketing data from many platforms.
  category: marketing
  capabilities: [marketing data]
  docs_url: https://mcp.supermetrics.com/docs
  source: { mcp: { url: "https://mcp.supermetrics.com/mcp" } }
  auth: { oauth: {} }

surveymonkey:
  name: SurveyMonkey
  description: Surveys and their answers.
  category: customer research
  capabilities: [surveys, responses]
  docs_url: https://www.surveymonkey.com/apps/BKcduxPnkCN4NFCRokUYCw_3D_3D/details/
  source: { mcp: { url: "https://mcp.surveymonkey.com/mcp" } }
  auth: { oauth: {} }

svelte:
  name: Svelte
  description: Documentation for the Svelte web framework.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://mcp.svelte.dev/mcp" } }

sybill:
  name: Sybill
  description: The MCP server of Sybill, listed under sales.
  category: sales
  capabilities: [sales]
  docs_url: https://api.sybill.ai/docs/mcp.html
  source: { mcp: { url: "https://mcp.sybill.ai/mcp" } }
  auth: { oauth: {} }

synapse:
  name: Synapse
  description: The MCP server of Synapse, listed under science.
  category: science
  capabilities: [science]
  docs_url: https://github.com/susheel/synapse-mcp
  source: { mcp: { url: "https://mcp.synapse.org/mcp" } }
  auth: { oauth: {} }

tango:
  name: Tango
  description: The MCP server of Tango, listed under government.
  category: government
  capabilities: [government]
  docs_url: https://tango.makegov.com/docs/mcp/
  source: { mcp: { url: "https://govcon.dev/mcp" } }
  auth: { oauth: {} }

taskrabbit:
  name: Taskrabbit
  description: Help for hire on Taskrabbit.
  category: commerce
  capabilities: [home services]
  source: { mcp: { url: "https://mcp.taskrabbit.com/mcp" } }
  auth: { optional: true }

tavily:
  name: Tavily
  description: Web search and page extraction for models.
  category: web search
  capabilities: [web search, page contents]
  service: tavily
  docs_url: https://docs.tavily.com/documentation/mcp
  source: { mcp: { url: "https://mcp.tavily.com/mcp" } }
  auth: { oauth: {}, key: {} }

telnyx:
  name: Telnyx
  description: Telephony and messaging with Telnyx.
  category: messaging
  capabilities: [calls, messages]
  docs_url: https://developers.telnyx.com/development/mcp/remote-mcp
  source: { mcp: { url: "https://api.telnyx.com/v2/mcp" } }
  auth: { key: {} }

thoughtspot:
  name: ThoughtSpot
  description: Business intelligence in ThoughtSpot.
  category: analytics
  capabilities: [queries]
  source: { mcp: { url: "https://agent.thoughtspot.app/mcp" } }
  auth: { oauth: {} }

thumbtack:
  name: Thumbtack
  description: Local professionals on Thumbtack.
  category: commerce
  capabilities: [home services]
  source: { mcp: { url: "https://mcp.thumbtack.com/mcp" } }
  auth: { optional: true }

ticket-tailor:
  name: Ticket Tailor
  description: Event ticketing with Ticket Tailor.
  category: events
  capabilities: [events, tickets]
  docs_url: https://help.tickettailor.com/en/articles/11892797-how-to-connect-ticket-tailor-to-your-favourite-ai-agent
  source: { mcp: { url: "https://mcp.tickettailor.ai/mcp" } }
  auth: { oauth: {} }

tiger-data-docs:
  name: Tiger Data Docs
  description: Documentation for Tiger Data's databases.
  category: documentation
  capabilities: [documentation]
  docs_url: https://github.com/timescale/pg-aiguide
  source: { mcp: { url: "https://mcp.tigerdata.com/docs" } }
  auth: { optional: true }

tigris:
  name: Tigris
  description: Object storage on Tigris.
  category: cloud
  capabilities: [buckets, objects]
  source: { mcp: { url: "https://mcp.storage.dev/mcp" } }
  auth: { oauth: {} }

todoist:
  name: Todoist
  description: Tasks and projects in Todoist.
  category: projects
  capabilities: [tasks, projects]
  docs_url: https://github.com/Doist/todoist-ai
  source: { mcp: { url: "https://ai.todoist.net/mcp" } }

trivago:
  name: Trivago
  description: Hotel search by Trivago.
  category: travel
  capabilities: [hotels]
  docs_url: https://mcp.trivago.com/docs
  source: { mcp: { url: "https://mcp.trivago.com/mcp" } }
  auth: { optional: true }

tropic:
  name: Tropic
  description: The MCP server of Tropic, listed under finance.
  category: finance
  capabilities: [finance]
  docs_url: https://help.tropicapp.io/hc/en-us/articles/45502083594267-Using-Model-Context-Protocol-MCP-with-Tropic
  source: { mcp: { url: "https://app.tropicapp.io/mcp" } }
  auth: { oauth: {} }

turkish-airlines:
  name: Turkish Airlines
  description: Flights with Turkish Airlines.
  category: travel
  capabilities: [flights]
  source: { mcp: { url: "https://mcp.turkishtechlab.com/mcp" } }
  auth: { oauth: {} }

udemy-business:
  name: Udemy Business
  description: Courses on Udemy Business.
  category: education
  capabilities: [courses]
  docs_url: "https://business-support.udemy.com/hc/en-us/articles/34213384429335-How-to-Integrate-the-Udemy-Business-MCP-Server-With-Your-AI-Tool#h_01K9CA42YGCV1AVXPY1RKABKP1"
  source: { mcp: { url: "https://api.udemy.com/mcp" } }
  auth: { oauth: {} }

uno-platform:
  name: Uno Platform
  description: Documentation for Uno Platform.
  category: documentation
  capabilities: [documentation]
  source: { mcp: { url: "https://mcp.platform.uno/v1" } }

unthread:
  name: Unthread
  description: The MCP server of Unthread, listed under support.
  category: support
  capabilities: [support]
  docs_url: https://docs.unthread.io/docs/unthread-ai/unthread-mcp
  source: { mcp: { url: "https://app.unthread.io/api/mcp" } }
  auth: { oauth: {} }

vanta:
  name: Vanta
  description: Security compliance in Vanta.
  category: security
  capabilities: [controls, tests]
  docs_url: https://developer.vanta.com/docs/vanta-mcp
  source: { mcp: { url: "https://mcp.vanta.com/mcp" } }
  auth: { oauth: {} }

vantage:
  name: Vantage
  description: Cloud costs in Vantage.
  category: cloud
  capabilities: [costs]
  source: { mcp: { url: "https://mcp.vantage.sh/mcp" } }
  auth: { oauth: {} }

vercel:
  name: Vercel
  description: Projects and deployments on Vercel.
  category: cloud
  capabilities: [projects, deployments, logs]
  docs_url: https://vercel.com/docs/mcp/vercel-mcp
  source: { mcp: { url: "https://mcp.vercel.com/" } }
  auth: { oauth: {}, needs_client: true }

viator:
  name: Viator
  description: Tours and activities on Viator.
  category: travel
  capabilities: [activities]
  docs_url: https://docs.viator.com/partner-api/mcp/
  source: { mcp: { url: "https://exp-app-mcp.prod.ep.viator.com/mcp" } }
  auth: { optional: true }

vibe-prospecting:
  name: Vibe Prospecting
  description: The MCP server of Vibe Prospecting, listed under sales.
  category: sales
  capabilities: [sales]
  docs_url: https://developers.explorium.ai/mcp-docs/agentsource-mcp
  source: { mcp: { url: "https://vibeprospecting.explorium.ai/mcp" } }
  auth: { oauth: {} }

wayfound:
  name: Wayfound
  description: The MCP server of Wayfound, listed under AI platforms.
  category: ai platforms
  capabilities: [AI platforms]
  docs_url: https://www.wayfound.ai/pages/wayfound-mcp
  source: { mcp: { url: "https://app.wayfound.ai/sse", transport: sse } }
  auth: { key: {} }

webflow:
  name: Webflow
  description: Sites and their content in Webflow.
  category: websites
  capabilities: [sites, collections]
  docs_url: https://developers.webflow.com/mcp/v1.0.0/reference/overview
  source: { mcp: { url: "https://mcp.webflow.com/mcp" } }
  auth: { oauth: {} }

webzum:
  name: WebZum
  description: The MCP server of WebZum, listed under websites.
  category: websites
  capabilities: [websites]
  source: { mcp: { url: "https://webzum.com/api/mcp" } }
  auth: { optional: true }

windsor-ai:
  name: Windsor.ai
  description: Marketing data from many platforms, through Windsor.ai.
  category: marketing
  capabilities: [marketing data]
  source: { mcp: { url: "https://mcp.windsor.ai" } }
  auth: { oauth: {}, key: {} }

wix:
  name: Wix
  description: Sites on Wix.
  category: websites
  capabilities: [sites]
  docs_url: https://dev.wix.com/docs/sdk/articles/use-the-wix-mcp/about-the-wix-mcp
  source: { mcp: { url: "https://mcp.wix.com/mcp" } }
  auth: { oauth: {} }

wolfram:
  name: Wolfram
  description: Computation and knowledge from Wolfram.
  category: science
  capabilities: [computation]
  source: { mcp: { url: "https://agenttools.wolfram.com/mcp" } }
  auth: { optional: true }

wordpress-com:
  name: WordPress.com
  description: Sites on WordPress.com.
  category: websites
  capabilities: [sites, posts]
  docs_url: https://developer.wordpress.com/docs/mcp/
  source: { mcp: { url: "https://public-api.wordpress.com/wpcom/v2/mcp/v1" } }
  auth: { oauth: {} }

x:
  name: X
  description: Posts and users on X.
  category: social media
  capabilities: [posts, users]
  source: { mcp: { url: "https://api.x.com/mcp" } }
  auth: { key: {} }

yardi-virtuoso:
  name: Yardi Virtuoso
  description: The MCP server of Yardi Virtuoso, listed under real estate.
  category: real estate
  capabilities: [real estate]
  docs_url: https://help.virtuoso.ai/en/articles/13679727-yardi-virtuoso-mcp-technical-documentation-guide
  source: { mcp: { url: "https://mcp.virtuoso.ai/mcp" } }
  auth: { oauth: {} }

you-com:
  name: You.com
  description: Web search by You.com.
  category: web search
  capabilities: [web search]
  source: { mcp: { url: "https://api.you.com/mcp" } }
  auth: { key: {} }

zenable:
  name: Zenable
  description: The MCP server of Zenable, listed under developer tools.
  category: developer tools
  capabilities: [developer tools]
  source: { mcp: { url: "https://mcp.zenable.app/" } }
  auth: { oauth: {} }

zip1-io:
  name: zip1.io
  description: Short links with zip1.io.
  category: marketing
  capabilities: [links]
  source: { mcp: { url: "https://zip1.io/mcp" } }
  auth: { optional: true }

zocks:
  name: Zocks
  description: The MCP server of Zocks, listed under meetings.
  category: meetings
  capabilities: [meetings]
  docs_url: https://help.zocks.io/en/articles/14075856-connect-to-the-zocks-mcp-server
  source: { mcp: { url: "https://mcp.zocks.io/v1/mcp" } }
  auth: { oauth: {} }

zoom:
  name: Zoom
  description: Meetings in Zoom.
  category: meetings
  capabilities: [meetings, recordings]
  docs_url: https://developers.zoom.us/docs/mcp/zoom/
  source: { mcp: { url: "https://mcp.zoom.us/mcp/zoom/streamable" } }
  auth: { oauth: {} }

zoom-docs:
  name: Zoom Docs
  description: Documents in Zoom Docs.
  category: documents
  capabilities: [documents]
  source: { mcp: { url: "https://mcp.zoom.us/mcp/docs/streamable" } }
  auth: { key: {} }

zoominfo:
  name: ZoomInfo
  description: Contact and company data for sales.
  category: sales
  capabilities: [people, companies]
  docs_url: https://docs.zoominfo.com/docs/zi-api-mcp-overview/
  source: { mcp: { url: "https://mcp.zoominfo.com/mcp" } }
  auth: { oauth: {} }
