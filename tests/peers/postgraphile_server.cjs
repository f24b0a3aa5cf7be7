// PostGraphile over a database's public schema: node postgraphile_server.cjs NODE_MODULES URL
//
// It prints the port that it listens on, once its schema is built.
"use strict";

const http = require("node:http");
const { createRequire } = require("node:module");

const [modules, connectionString] = process.argv.slice(2);
const load = createRequire(`${modules}/`);
const { postgraphile } = load("postgraphile");
const { PostGraphileAmberPreset } = load("postgraphile/presets/amber");
const { makePgService } = load("postgraphile/adaptors/pg");
const { grafserv } = load("postgraphile/grafserv/node");

async function main() {
  const instance = postgraphile({
    extends: [PostGraphileAmberPreset],
    pgServices: [makePgService({ connectionString, schemas: ["public"] })],
  });
  await instance.getSchema();
  const server = http.createServer();
  await instance.createServ(grafserv).addTo(server);
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
}

main();
