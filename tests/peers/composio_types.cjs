// Checks recorded exchanges against the types of @composio/client, with the TypeScript compiler.
// Usage: composio_types.cjs NODE_MODULES EXCHANGES. Prints {operations, faults} as JSON.
const fs = require("node:fs");
const path = require("node:path");

const [modules, file] = process.argv.slice(2);
const ts = require(path.join(modules, "typescript"));
const dist = path.join(modules, "@composio/client/dist");
const names = fs.readdirSync(dist);
const read = (name) => fs.readFileSync(path.join(dist, name), "utf8");
const types = read(names.find((name) => /^client-.*\.d\.mts$/.test(name)));
const code = names.filter((name) => name.endsWith(".mjs")).map(read).join("\n");

// The types of `get /a_b/{c}` are named GetABByC…
const typeName = (words) => words.replaceAll("{", "by_").replace(/(?:^|[^a-z0-9]+)([a-z0-9]?)/gi, (_, it) => it.toUpperCase());
// A literal segment wins over a parameter.
const operations = [...code.matchAll(/method: "(\w+)",\s+path: "(.*?)"/g)]
  .map(([, method, template]) => ({ name: typeName(method + template), method: method.toUpperCase(), template }))
  .sort((a, b) => a.template.includes("{") - b.template.includes("{"));

const faults = [];
const used = new Set();
let checks = `
type AsText<T> = { [K in keyof T]: \`\${Extract<T[K], string | number | boolean>}\` };
type Some<T> = unknown extends T ? T : T extends Array<infer I> ? Array<Some<I>> : T extends object ? { [K in keyof T]?: Some<T[K]> } : T;
`;
JSON.parse(fs.readFileSync(file, "utf8")).forEach(({ method, url, header, body, status, reply }, at) => {
  const { origin, pathname, searchParams } = new URL(url);
  const fits = ({ template }) => new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(pathname);
  const operation = operations.find((it) => it.method === method && fits(it));
  if (!operation || !code.includes(`"${origin}"`) || !code.includes(`"${header}"`)) {
    faults.push(`the client has no ${method} ${origin}${pathname} with the header ${header}`);
    return;
  }
  used.add(`${method} ${operation.template}`);
  const check = (part, type, value) => (checks += `const ${part}${at}: ${type} = ${JSON.stringify(value)};\n`);
  if (searchParams.size) check("query", `AsText<NonNullable<${operation.name}Data["query"]>>`, Object.fromEntries(searchParams));
  // An operation that takes only a path has no such type.
  if (body || types.includes(`type ${operation.name}Data =`)) check("body", `${operation.name}Data["body"]`, body ?? undefined);
  if (status < 300) check("reply", `Some<${operation.name}Responses[${status}]>`, reply);
});

const options = { strict: true, noEmit: true, module: "nodenext", target: "esnext", types: [] };
const parsed = ts.convertCompilerOptionsFromJson(options, dist).options;
const host = ts.createCompilerHost(parsed);
const root = path.join(dist, "checks.mts");
const { readFile } = host;
host.readFile = (name) => (name === root ? types + checks : readFile(name));
const program = ts.createProgram([root], parsed, host);
const source = program.getSourceFile(root);
for (const fault of [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]) {
  if (fault.start >= types.length) faults.push(ts.flattenDiagnosticMessageText(fault.messageText, " "));
}
console.log(JSON.stringify({ operations: [...used].sort(), faults }));
