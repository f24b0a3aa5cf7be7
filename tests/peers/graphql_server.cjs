// A shop on graphql-js: node graphql_server.cjs LIBRARY SCHEMA [CASES]
//
// With CASES, a JSON file of requests, it prints the response to each and serves nothing.
"use strict";

const fs = require("node:fs");
const http = require("node:http");

const [library, schemaFile, casesFile] = process.argv.slice(2);
const { buildSchema, graphql } = require(library);
const schema = buildSchema(fs.readFileSync(schemaFile, "utf8"));

const orders = [{ id: "1", status: "OPEN", tenant: 42 }, { id: "2", status: "SHIPPED", tenant: 7 }];
const ada = {
  __typename: "User",
  name: "Ada",
  email: "ada@example.com",
  orders: ({ tenant }) => orders.filter((order) => order.tenant === tenant),
  salary() {
    throw new Error("payroll is closed");
  },
};
const create = (input) => orders[orders.push({ ...input, id: String(orders.length + 1) }) - 1];
const rootValue = {
  me: ada,
  actor: ada,
  user: ada,
  search: [ada],
  root: () => rootValue,
  order: ({ id }) => orders.find((order) => order.id === id),
  orders: () => orders,
  echo: (args) => args,
  createOrder: ({ input }) => create(input),
  deleteOrder({ id }) {
    const at = orders.findIndex((order) => order.id === id);
    return at >= 0 && orders.splice(at, 1).length === 1;
  },
};

function run({ query, variables, operationName }) {
  return graphql({ schema, rootValue, source: query, variableValues: variables, operationName });
}

async function serve(request, response) {
  if (request.headers.authorization !== `Bearer ${process.env.TOKEN}`) {
    return response.writeHead(401).end();
  }
  const result = await run(JSON.parse(Buffer.concat(await request.toArray())));
  response.writeHead("data" in result ? 200 : 400, { "content-type": "application/json" });
  response.end(JSON.stringify(result, null, 1));
}

async function judge() {
  const results = [];
  for (const request of JSON.parse(fs.readFileSync(casesFile, "utf8"))) {
    results.push(await run(request));
  }
  console.log(JSON.stringify(results));
}

if (casesFile) {
  judge();
} else {
  const server = http.createServer(serve).listen(Number(process.env.PORT), "127.0.0.1", () => {
    fs.writeFileSync(process.env.PORT_FILE, `${server.address().port}\n`);
  });
}
