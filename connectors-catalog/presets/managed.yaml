# Services that Composio signs people in to. They are listed in `Composio::catalog`.

gmail-composio:
  name: Gmail (Composio)
  description: Mail in Gmail, through Composio.
  category: email
  capabilities: [messages, drafts, labels]
  service: gmail
  source: { composio: { toolkit: gmail } }
  auth: { oauth: {} }

gong-composio:
  name: Gong (Composio)
  description: Gong's recorded sales calls, through Composio.
  category: sales
  capabilities: [calls, transcripts]
  service: gong
  source: { composio: { toolkit: gong } }
  auth: { oauth: {} }

google-ads-composio:
  name: Google Ads (Composio)
  description: Advertising in Google Ads, through Composio.
  category: marketing
  capabilities: [campaigns, audiences]
  service: google-ads
  source: { composio: { toolkit: googleads } }
  auth: { oauth: {} }

google-analytics-composio:
  name: Google Analytics (Composio)
  description: Traffic data in Google Analytics, through Composio.
  category: analytics
  capabilities: [properties, reports]
  service: google-analytics
  source: { composio: { toolkit: google_analytics } }
  auth: { oauth: {} }

google-calendar-composio:
  name: Google Calendar (Composio)
  description: Events in Google Calendar, through Composio.
  category: calendar
  capabilities: [calendars, events]
  service: google-calendar
  source: { composio: { toolkit: googlecalendar } }
  auth: { oauth: {} }

google-docs-composio:
  name: Google Docs (Composio)
  description: Documents in Google Docs, through Composio.
  category: documents
  capabilities: [documents]
  service: google-docs
  source: { composio: { toolkit: googledocs } }
  auth: { oauth: {} }

google-drive-composio:
  name: Google Drive (Composio)
  description: Files in Google Drive, through Composio.
  category: files
  capabilities: [files, folders]
  service: google-drive
  source: { composio: { toolkit: googledrive } }
  auth: { oauth: {} }

google-search-console-composio:
  name: Google Search Console (Composio)
  description: A site's standing in Google Search, through Composio.
  category: seo
  capabilities: [sites, search performance]
  service: google-search-console
  source: { composio: { toolkit: google_search_console } }
  auth: { oauth: {} }

google-sheets-composio:
  name: Google Sheets (Composio)
  description: Spreadsheets in Google Sheets, through Composio.
  category: documents
  capabilities: [spreadsheets, cells]
  service: google-sheets
  source: { composio: { toolkit: googlesheets } }
  auth: { oauth: {} }

google-slides-composio:
  name: Google Slides (Composio)
  description: Presentations in Google Slides, through Composio.
  category: documents
  capabilities: [presentations]
  service: google-slides
  source: { composio: { toolkit: googleslides } }
  auth: { oauth: {} }

hubspot-composio:
  name: HubSpot (Composio)
  description: Customer records in HubSpot, through Composio.
  category: crm
  capabilities: [contacts, companies, deals]
  service: hubspot
  source: { composio: { toolkit: hubspot } }
  auth: { oauth: {} }

notion-composio:
  name: Notion (Composio)
  description: Pages and databases in Notion, through Composio.
  category: documents
  capabilities: [pages, databases]
  service: notion
  source: { composio: { toolkit: notion } }
  auth: { oauth: {} }

youtube-composio:
  name: YouTube (Composio)
  description: Videos and channels on YouTube, through Composio.
  category: media
  capabilities: [videos, channels, playlists]
  service: youtube
  source: { composio: { toolkit: youtube } }
  auth: { oauth: {} }
