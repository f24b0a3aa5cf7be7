// Calls a loopback server of its own through the compiled SDK of sdk_hostile.yaml.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { buffer } = require("node:stream/consumers");
const { ApiError, Client } = require(process.argv[2]);

let seen;
const server = createServer(async (request, response) => {
  seen = { method: request.method, url: request.url, headers: request.headers, body: await buffer(request) };
  response.writeHead(request.url.includes("missing") ? 404 : 200, { "content-type": "application/json" });
  response.end('{"ok":true}');
});

async function main() {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1/`;
  const client = new Client({ baseUrl, auth: { apiKey: "k" }, path: { tenant: "acme" } });

  const path = { simple: "a/b $&?", label: [1, 2], matrix: { x: 1, y: 2 } };
  const query = {
    each: [1, 2],
    csv: ["a,b", "c"],
    pipe: [1, 2],
    deep: { a: { b: [1] } },
    spread: { k: "é" },
    raw: "a/b&c",
    json: { n: 1 },
    ["__proto__"]: [3, 4],
  };
  const reply = await client.styles({ path, query, headers: { "X-Ids": [1, 2] }, cookies: { session: "a;b" } });
  assert.deepEqual([reply.status, reply.data], [200, { ok: true }]);
  assert.equal(
    seen.url,
    "/v1/styles/a%2Fb%20%24%26%3F/.1.2/;x=1;y=2?each=1&each=2&csv=a%2Cb,c&pipe=1%7C2" +
      "&deep%5Ba%5D%5Bb%5D%5B0%5D=1&k=%C3%A9&raw=a/b%26c&json=%7B%22n%22%3A1%7D&__proto__=3,4",
  );
  assert.deepEqual([seen.headers["x-ids"], seen.headers.cookie, seen.headers["x-key"]], ["1,2", "session=a%3Bb", "k"]);
  await assert.rejects(client.styles({ path: { ...path, simple: ".." } }), /cannot be empty/);

  await client.constructor_2({ body: { tags: ["a", "b"], items: [{ price: "p 1" }], meta: { k: "v" } } });
  assert.equal(decodeURIComponent(seen.body), "tags=a&tags=b&items[0][price]=p 1&meta[k]=v");
  assert.equal(seen.headers["content-type"], "application/x-www-form-urlencoded");

  for (const file of [new Blob(["hi"]), "aGk="]) {
    await client.then_2({ body: { file, meta: { n: 1 } } });
    const form = await new Response(seen.body, { headers: seen.headers }).formData();
    assert.deepEqual([await form.get("file").text(), form.get("meta")], ["hi", '{"n":1}']);
  }
  await client.proto({ body: "AP8=" });
  assert.deepEqual([seen.method, [...seen.body]], ["PUT", [0, 255]]);

  await new Client({ baseUrl, auth: { basic: { username: "é", password: "p" } } }).proto();
  assert.equal(seen.headers.authorization, `Basic ${Buffer.from("é:p").toString("base64")}`);

  await client.delete({ body: { lives: 9 } });
  assert.deepEqual([seen.url, String(seen.body)], ["/v1/acme/pets", '{"lives":9}']);
  await assert.rejects(client.aB(), (error) => error instanceof ApiError && error.reply.status === 404);
  console.log("all calls arrived");
}

main().finally(() => server.close().closeAllConnections());
