// The official TypeScript client: sdk_client.cjs MODE (URL | COMMAND ARG...). Prints what it saw.
// MODE is `v1` for the SDK's first major version, or a negotiation mode of the second.
const [mode, target, ...args] = process.argv.slice(2);
const isV1 = mode === 'v1';
const load = (v1, v2) => require(isV1 ? `@modelcontextprotocol/sdk/${v1}.js` : `@modelcontextprotocol/${v2}`);
const { Client } = load('client/index', 'client');
const { StdioClientTransport } = load('client/stdio', 'client/stdio');
const { StreamableHTTPClientTransport } = load('client/streamableHttp', 'client');

async function main() {
  const [asked, progress] = [[], []];
  const headers = { authorization: `Bearer ${process.env.CONNECTORS_TOKEN}` };
  const transport = args.length
    ? new StdioClientTransport({ command: target, args })
    : new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } });
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: { elicitation: { form: {} } }, ...(!isV1 && { versionNegotiation: { mode } }) },
  );
  client.setRequestHandler(isV1 ? load('types').ElicitRequestSchema : 'elicitation/create', ({ params }) => {
    asked.push(params.message);
    return { action: 'accept', content: { approve: true } };
  });
  await client.connect(transport);

  const { tools } = await client.listTools();
  const call = { name: 's__test_tool_with_progress' };
  const options = { onprogress: (notice) => progress.push(notice.progress) };
  const slow = await (isV1 ? client.callTool(call, undefined, options) : client.callTool(call, options));
  const saved = await client.callTool({ name: 's__save', arguments: { text: 'a draft' } });
  console.log(JSON.stringify({
    revision: client.getNegotiatedProtocolVersion?.(),
    tools: tools.map((tool) => tool.name),
    text: slow.content[0].text,
    progress,
    asked,
    saved: saved.structuredContent,
  }));
  await client.close();
}

main();
