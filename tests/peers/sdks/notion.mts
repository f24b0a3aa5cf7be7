import { Client } from "@notionhq/client";
import { each, key, run, url } from "./calls.mjs";

const notion = new Client({ auth: key, baseUrl: url, notionVersion: "2026-03-11", logger() {} });
const [page_id, data_source_id, markdown] = ["p1", "s1", "**Hi**"];
const text = [{ text: { content: "Plan" } }];

await run(
  each(["page", "data_source"], (value) => notion.search({ query: "plan", filter: { property: "object", value } })),
  each(["ascending", "descending"], (direction) =>
    notion.search({ sort: { timestamp: "last_edited_time", direction }, start_cursor: "c", page_size: 5 })),
  notion.pages.create({ parent: { page_id }, properties: { title: { title: text } }, markdown }),
  notion.pages.create({
    parent: { data_source_id },
    properties: {
      Name: { title: text },
      Notes: { rich_text: text },
      Stage: { status: { name: "Done" } },
      Tags: { multi_select: [{ name: "a" }] },
      Due: { date: { start: "2030-01-31" } },
      Cost: { number: 5 },
      Owner: { people: [{ id: "u1" }] },
    },
  }),
  notion.pages.retrieve({ page_id }),
  notion.pages.update({ page_id, properties: { Cost: { number: 5 } }, in_trash: false }),
  notion.pages.update({ page_id, in_trash: true }),
  notion.pages.move({ page_id, parent: { page_id: "p2" } }),
  notion.pages.move({ page_id, parent: { data_source_id } }),
  notion.pages.retrieveMarkdown({ page_id }),
  notion.pages.updateMarkdown({
    page_id,
    type: "update_content",
    update_content: { content_updates: [{ old_str: "a", new_str: "b", replace_all_matches: true }] },
  }),
  notion.pages.updateMarkdown({ page_id, type: "replace_content", replace_content: { new_str: markdown } }),
  notion.blocks.children.append({
    block_id: page_id,
    children: [
      { paragraph: { rich_text: text } },
      { heading_2: { rich_text: text } },
      { bulleted_list_item: { rich_text: text } },
      { numbered_list_item: { rich_text: text } },
      { to_do: { rich_text: text } },
      { quote: { rich_text: text } },
    ],
  }),
  notion.databases.create({
    parent: { type: "page_id", page_id },
    title: text,
    initial_data_source: {
      properties: { Name: { title: {} }, Due: { date: {} }, Size: { select: { options: [{ name: "Small" }] } } },
    },
  }),
  notion.databases.retrieve({ database_id: "d1" }),
  notion.dataSources.retrieve({ data_source_id }),
  each(["ascending", "descending"], (direction) =>
    notion.dataSources.query({
      data_source_id,
      filter: { and: [{ property: "Stage", status: { equals: "Done" } }, { property: "Cost", number: { less_than: 9 } }] },
      sorts: [{ property: "Due", direction }],
      start_cursor: "c",
      page_size: 5,
    })),
  notion.comments.list({ block_id: page_id, start_cursor: "c", page_size: 5 }),
  notion.comments.create({ parent: { page_id }, markdown }),
  notion.comments.create({ discussion_id: "t1", markdown }),
  notion.users.list({ start_cursor: "c", page_size: 5 }),
);
