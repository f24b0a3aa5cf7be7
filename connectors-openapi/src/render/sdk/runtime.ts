// Written by `connectors sdk`. Run that again, rather than edit this file.
/// <reference lib="es2022" />
/// <reference lib="dom" />

/** An API key goes where the operation's security scheme says. */
export type Auth =
  | { bearer: string }
  | { basic: { username: string; password: string } }
  | { apiKey: string };

type Values = { [name: string]: unknown };

export interface Options {
  /** Where the API is served, base path included. Auth, headers, query and cookies go only to its origin. */
  baseUrl: string;
  auth?: Auth;
  /** Values for the path variables that the methods do not take. */
  path?: Values;
  /** Added to every request. */
  query?: Values;
  /** Added to every request. */
  headers?: Values;
  /** Added to every request. */
  cookies?: Values;
  /** Fields added to every body that is an object. */
  body?: Values;
  fetch?: typeof fetch;
}

/** Options of `fetch` for one call, such as `signal`. A redirect is followed only if `redirect` says so. */
export type Init = Omit<RequestInit, "method" | "headers" | "body">;

export interface Reply<T> {
  status: number;
  headers: Headers;
  /** Parsed JSON, text, a `Blob`, or `undefined` if the reply is empty. */
  data: T;
}

/** A reply whose status is not 2xx. */
export class ApiError extends Error {
  readonly reply: Reply<unknown>;

  constructor(message: string, reply: Reply<unknown>) {
    super(message);
    this.name = "ApiError";
    this.reply = reply;
  }
}

type Group = "path" | "query" | "headers" | "cookies" | "body";
type Pair = [name: string, value: string];
type Encode = (text: string) => string;

/** How a value is written, where that is not the default of its group. */
interface Style {
  style?: "simple" | "label" | "matrix" | "form" | "cookie" | "space" | "pipe" | "tab" | "deep";
  explode?: boolean;
  reserved?: boolean;
  /** The media type, for a value that is sent as a document. */
  content?: string;
  /** Whether a path value may hold slashes. */
  slashes?: boolean;
  /** Whether the value is the whole query string. */
  whole?: boolean;
  file?: boolean;
}

interface Route {
  method: string;
  path: string;
  server?: string;
  key?: [Group, string];
  accept?: string;
  body?: [format: "json" | "form" | "multipart" | "text" | "bytes", mediaType: string];
  styles?: [Group, string, Style][];
}

type Argument = [name: string, value: unknown, style: Style];

const isGiven = (value: unknown) => value !== undefined && value !== null;
const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const isRecord = (value: unknown) => !isScalar(value) && !Array.isArray(value);
const members = (value: unknown) => Object.entries(value ?? {}).filter(([, it]) => isGiven(it));
const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]).filter(isGiven);
const text = (value: unknown) => (isScalar(value) ? String(value) : JSON.stringify(value));
const serialize = (value: unknown, mediaType: string) =>
  mediaType.includes("json") ? JSON.stringify(value) : text(value);

const verbatim: Encode = (it) => it;
const strict: Encode = (it) =>
  encodeURIComponent(it).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
const reserved: Encode = (it) => it.replace(/[^$:/?@!'()*,=[\]]+/g, strict);
const cookie: Encode = (it) => it.replace(/[^!-~]+|[",;\\]/g, strict);

function delimiter({ style }: Style): string {
  return style === "space" ? " " : style === "pipe" ? "|" : style === "tab" ? "\t" : ",";
}

/** The items of an array, or the keys and values of an object. */
function pieces(value: unknown, explode: boolean, encode: Encode): string[] {
  if (!isRecord(value)) return items(value).map((item) => encode(text(item)));
  const pairs = members(value).map(([key, it]) => [encode(key), encode(text(it))]);
  return explode ? pairs.map((pair) => pair.join("=")) : pairs.flat();
}

/** `a[b][0]=c`. */
function nest(name: string, value: unknown): Pair[] {
  if (isScalar(value)) return [[name, text(value)]];
  return members(value).flatMap(([key, it]) => nest(`${name}[${key}]`, it));
}

/** `a=1&a=2` for a list of scalars. No style covers anything deeper, so that gets brackets. */
function repeat(name: string, value: unknown): Pair[] {
  const isFlat = Array.isArray(value) && value.every(isScalar);
  return isFlat ? items(value).map((item): Pair => [name, text(item)]) : nest(name, value);
}

/** The pairs of one argument in a query, a form or a cookie, with their values encoded. */
function pairs([name, value, style]: Argument, encode: Encode, spreads: boolean): Pair[] {
  if (style.explode === false && style.style !== "deep") {
    const all = pieces(value, false, encode);
    const between = delimiter(style) === "," ? "," : encode(delimiter(style));
    return all.length > 0 ? [[name, all.join(between)]] : [];
  }
  let all: Pair[];
  if (style.content) all = [[name, serialize(value, style.content)]];
  else if (style.style === "deep") all = nest(name, value);
  else if (spreads && isRecord(value)) all = members(value).flatMap(([key, it]) => repeat(key, it));
  else all = repeat(name, value);
  return all.map(([key, it]): Pair => [key, encode(it)]);
}

function assignments(argument: Argument, encode: Encode, spreads = true): string[] {
  const all = pairs(argument, argument[2].reserved ? reserved : encode, spreads);
  // OData's `$filter` is not always recognised when encoded.
  return all.map(([name, value]) => `${name.replace(/[^$]+/g, strict)}=${value}`);
}

function queryParts(argument: Argument): string[] {
  const [name, value, { whole, content = "" }] = argument;
  if (!whole) return assignments(argument, strict);
  if (!content.includes("urlencoded")) return [strict(serialize(value, content))];
  return isScalar(value) ? [text(value)] : assignments([name, value, {}], strict);
}

function pathValue([name, value, style]: Argument): string {
  const segment: Encode = (it) => {
    if (it === "" || it.split(/[/\\;]/).some((part) => part === "." || part === "..")) {
      throw new TypeError(`path.${name} cannot be empty, "." or "..", or have such a segment`);
    }
    return strict(it);
  };
  if (style.content) return segment(serialize(value, style.content));
  const encode: Encode = style.slashes ? (it) => it.split("/").map(segment).join("/") : segment;
  const all = pieces(value, style.explode === true, encode);
  if (all.length === 0) throw new TypeError(`path.${name} is required`);
  if (style.style === "label") return `.${all.join(style.explode ? "." : ",")}`;
  if (style.style !== "matrix") return all.join(encodeURI(delimiter(style)));
  const start = style.explode && isRecord(value) ? ";" : `;${strict(name)}=`;
  return start + all.join(style.explode ? start : ",");
}

/** A `Blob` as it is, or the bytes of base64. */
function blob(value: unknown, mediaType = ""): Blob {
  if (value instanceof Blob) return value;
  const binary = atob(text(value).replace(/-/g, "+").replace(/_/g, "/"));
  const type = mediaType.split(",").find((it) => !it.includes("*"))?.trim() ?? "";
  return new Blob([Uint8Array.from(binary, (c) => c.charCodeAt(0))], { type });
}

function multipart(fields: Argument[]): FormData {
  const form = new FormData();
  const isFile = ([, value, style]: Argument) => style.file || items(value)[0] instanceof Blob;
  for (const field of fields.filter((it) => !isFile(it))) {
    const [name, value, style] = field;
    if (style.content) form.append(name, typeof value === "string" ? value : serialize(value, style.content));
    else if (!style.style) items(value).forEach((it) => form.append(name, text(it)));
    else pairs(field, verbatim, true).forEach(([key, it]) => form.append(key, it));
  }
  // Files go last, since some servers read no field after one.
  for (const [name, value, style] of fields.filter(isFile)) {
    for (const file of items(value).map((it) => blob(it, style.content))) {
      form.append(name, file, (file as File).name ?? name);
    }
  }
  return form;
}

function credential(auth: Auth, route: Route): [Group, string, string] | undefined {
  if ("apiKey" in auth) return route.key && [route.key[0], route.key[1], auth.apiKey];
  if ("bearer" in auth) return ["headers", "Authorization", `Bearer ${auth.bearer}`];
  const bytes = new TextEncoder().encode(`${auth.basic.username}:${auth.basic.password}`);
  return ["headers", "Authorization", `Basic ${btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join(""))}`];
}

async function read(response: Response): Promise<unknown> {
  const content = await response.blob();
  const mediaType = response.headers.get("content-type") ?? "";
  if (content.size === 0) return undefined;
  if (!/^text\/|json|\bxml/i.test(mediaType)) return content;
  const source = await content.text();
  if (!/json/i.test(mediaType)) return source;
  try {
    return JSON.parse(source);
  } catch {
    return source;
  }
}

async function send<T>(options: Options, route: Route, given?: object, init?: Init): Promise<Reply<T>> {
  const args: { [group in Group]?: unknown } = given ?? {};
  const base = new URL(route.server ?? options.baseUrl, options.baseUrl);
  const isOwnOrigin = base.origin === new URL(options.baseUrl).origin;
  const secret = isOwnOrigin && options.auth ? credential(options.auth, route) : undefined;
  const group = (name: Group): Argument[] => {
    const shared = isOwnOrigin || name === "path" || name === "body" ? options[name] : {};
    const values = new Map(members(shared).concat(members(args[name])));
    if (secret?.[0] === name) values.set(secret[1], secret[2]);
    const styleOf = (key: string) => route.styles?.find((it) => it[0] === name && it[1] === key)?.[2];
    return Array.from(values, ([key, value]): Argument => [key, value, styleOf(key) ?? {}]);
  };

  // A `#fragment` only keeps two paths of a spec apart, and `{?a,b}` repeats the query's parameters.
  const template = route.path.replace(/(#|\{\?)[^]*/, "").replace(/^\/?/, "/");
  const variables = group("path");
  const fill = (_: string, name: string) => pathValue(variables.find((it) => it[0] === name) ?? [name, null, {}]);
  const url = new URL(base.origin + base.pathname.replace(/\/$/, "") + template.replace(/\{([^}]*)\}/g, fill));
  url.search = [url.search.slice(1)].concat(group("query").flatMap(queryParts)).filter(Boolean).join("&");

  const headers = new Headers(route.accept ? { accept: route.accept } : {});
  let body: BodyInit | null = null;
  if (route.body && args.body !== undefined) {
    const [format, mediaType] = route.body;
    // `fetch` writes a multipart body's type itself, with the boundary.
    if (format === "multipart") body = multipart(group("body"));
    else headers.set("content-type", mediaType);
    if (format === "bytes") body = blob(args.body);
    if (format === "text") body = text(args.body);
    if (format === "form") body = group("body").flatMap((it) => assignments(it, strict, it[2].style !== undefined)).join("&");
    if (format === "json") body = JSON.stringify(isRecord(args.body) ? { ...options.body, ...(args.body as object) } : args.body);
  }
  for (const [name, value, style] of group("headers")) {
    const plain = () => pieces(value, style.explode === true, verbatim).join(delimiter(style));
    headers.set(name, style.content ? serialize(value, style.content) : plain());
  }
  const cookies = group("cookies").flatMap((it) => assignments(it, cookie));
  if (cookies.length > 0) headers.set("cookie", cookies.join("; "));

  // A redirect would carry a key in a header to wherever it leads.
  const request: RequestInit = { redirect: "manual", ...init, method: route.method, headers, body };
  const response = await (options.fetch ?? fetch)(url, request);
  const reply = { status: response.status, headers: response.headers, data: await read(response) };
  if (!response.ok) throw new ApiError(`${route.method} ${route.path} answered ${response.status}`, reply);
  return reply as Reply<T>;
}
