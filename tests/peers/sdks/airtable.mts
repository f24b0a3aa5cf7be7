import Airtable from "airtable";
import { each, key, run, url } from "./calls.mjs";

const table = new Airtable({ apiKey: key, endpointUrl: url }).base("app1")("Open deals");
const [fields, options] = [{ Name: "Acme" }, { typecast: true }];
const filter = { filterByFormula: "{Won}", fields: ["Name"], view: "All", pageSize: 5, maxRecords: 9 };

await run(
  each(["asc", "desc"], (direction) =>
    table.select({ method: "post", sort: [{ field: "Name", direction }], ...filter }).all()),
  table.find("rec1"),
  table.create([{ fields }], options),
  table.update("rec1", fields, options),
  table.update([{ id: "rec1", fields }], options),
  table.destroy(["rec1", "rec2"]),
);
