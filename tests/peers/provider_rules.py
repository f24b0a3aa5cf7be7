"""Checks requests against the rules that the model providers document.

Usage: provider_rules.py FILE, where FILE is a JSON list of {provider, tools, messages}.
It prints each fault, or else how many tools passed. Nothing is sent anywhere.
"""

import base64
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.validate import ParamValidator

Json = dict[str, Any]
Faults = Iterator[str]

MOST_TOOLS = {"openai-chat": 128, "gemini": 512, "anthropic": 10_000}
PLAIN_NAME = r"[a-zA-Z0-9_-]{1,64}"
GEMINI_NAME = r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}"
CLAUDE_KEY = r"[a-zA-Z0-9_.-]{1,64}"
KEYS = {"anthropic": CLAUDE_KEY, "bedrock": CLAUDE_KEY, "gemini": r"[a-zA-Z_][a-zA-Z0-9_]{0,63}"}

BASIC = {"type", "description", "title", "enum", "anyOf", "items"}
BASIC |= {"properties", "required", "additionalProperties"}
GEMINI = BASIC | {"format", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "oneOf"}
OPENAI_STRICT = BASIC | {"const", "pattern", "format", "minItems", "maxItems", "multipleOf"}
OPENAI_STRICT |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
CLAUDE_STRICT = BASIC | {"const", "pattern", "format", "minItems", "default"}
FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
HARD_PATTERN = re.compile(r"\(\?<?[=!]|\\[1-9bB]|\{\d*,?\d{3,}\}")


def walk(schema: object, level: int = 1) -> Iterator[tuple[Json, int]]:
    """Every schema within one, with how deep its value lies."""
    if not isinstance(schema, dict):
        return
    yield schema, level
    for keyword in ("anyOf", "oneOf", "allOf"):
        for form in schema.get(keyword, []):
            yield from walk(form, level)
    fields = schema.get("properties", {}).values()
    for inner in (*fields, schema.get("items"), schema.get("additionalProperties")):
        yield from walk(inner, level + 1)


def is_a(schema: Json, name: str) -> bool:
    types = schema.get("type", [])
    return name in ([types] if isinstance(types, str) else types)


def unwrap(provider: str, tools: list[Json]) -> list[tuple[Json, Json]]:
    """Each function with its schema. A provider's own search is no function."""
    match provider:
        case "openai-chat":
            return [(it["function"], it["function"]["parameters"]) for it in tools]
        case "openai-responses":
            return [(it, it["parameters"]) for it in tools if it["type"] == "function"]
        case "anthropic":
            return [(it, it["input_schema"]) for it in tools if "type" not in it]
        case "gemini":
            declared = [it for tool in tools for it in tool["functionDeclarations"]]
            return [(it, it["parametersJsonSchema"]) for it in declared]
        case _:
            return [(it["toolSpec"], it["toolSpec"]["inputSchema"]["json"]) for it in tools]


def any_schema(provider: str, root: Json) -> Faults:
    if root.get("type") != "object" or "properties" not in root:
        yield "the root is no object with properties"
    for keyword in root.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}:
        yield f"the root has {keyword}"
    for schema, _ in walk(root):
        properties = schema.get("properties", {})
        if is_a(schema, "array") and "items" not in schema:
            yield "an array has no items"
        if "$ref" in schema:
            yield "a reference is left"
        if not set(schema.get("required", [])) <= properties.keys():
            yield "a required key is not described"
        for key in properties:
            if provider in KEYS and not re.fullmatch(KEYS[provider], key):
                yield f"the key {key!r} is not allowed"
        if provider == "gemini":
            yield from (f"{keyword} is not supported" for keyword in schema.keys() - GEMINI)
            if any(type(it) not in (str, int, float) for it in schema.get("enum", [])):
                yield "an enum has more than strings and numbers"


def strict_schema(root: Json, keywords: set[str], formats: set[str]) -> Faults:
    for schema, _ in walk(root):
        yield from (
            f"{keyword} is not supported when strict" for keyword in schema.keys() - keywords
        )
        if ("type" in schema) == ("anyOf" in schema):
            yield "a schema needs either type or anyOf"
        if is_a(schema, "object") and schema.get("additionalProperties") is not False:
            yield "an object is not closed"
        if "format" in schema and schema["format"] not in formats:
            yield f"the format {schema['format']} is not supported"
        if HARD_PATTERN.search(schema.get("pattern", "")):
            yield f"the pattern {schema['pattern']} is not supported"
        if any(isinstance(it, dict | list) for it in schema.get("enum", [])):
            yield "an enum has a complex value"


def openai_strict(root: Json) -> Faults:
    yield from strict_schema(root, OPENAI_STRICT, FORMATS)
    keys: list[str] = []
    values: list[str] = []
    for schema, level in walk(root):
        own = [str(it) for it in schema.get("enum", [])]
        keys += schema.get("properties", {})
        values += own
        if set(schema.get("required", [])) != schema.get("properties", {}).keys():
            yield "a property is not required"
        if level > 10 and is_a(schema, "object"):
            yield "objects nest more than 10 levels"
        if len(own) > 250 and sum(map(len, own)) > 15_000:
            yield "an enum is too long"
    if len(keys) > 5_000 or len(values) > 1_000 or sum(map(len, keys + values)) > 120_000:
        yield "the schema is too large"


def claude_strict(roots: list[Json]) -> Faults:
    """The limits are on the whole request."""
    optional = unions = 0
    for root in roots:
        yield from strict_schema(root, CLAUDE_STRICT, FORMATS | {"uri"})
        for schema, _ in walk(root):
            optional += len(schema.get("properties", {})) - len(schema.get("required", []))
            unions += "anyOf" in schema or isinstance(schema.get("type"), list)
            if schema.get("minItems", 0) > 1:
                yield "minItems is above 1"
    if len(roots) > 20 or optional > 24 or unions > 16:
        yield f"{len(roots)} strict tools have {optional} optional parameters and {unions} unions"


def function(provider: str, tool: Json, schema: Json) -> Faults:
    if not re.fullmatch(GEMINI_NAME if provider == "gemini" else PLAIN_NAME, tool["name"]):
        yield "the name is not allowed"
    if tool.get("description") == "":
        yield "the description is empty"
    yield from any_schema(provider, schema)
    if provider.startswith("openai"):
        if "strict" not in tool:
            yield "strict is left to the provider"
        elif tool["strict"]:
            yield from openai_strict(schema)


def objects(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else []:
        yield from objects(inner)


def results(provider: str, messages: list[Json]) -> Faults:
    if len(messages) > 1 and not provider.startswith("openai"):
        yield "the results are not in one message"
    for block in objects(messages):
        if "text" in block and not block["text"].strip():
            yield "a text is empty"
        if provider == "gemini" and "$ref" in block:
            yield "a result has a $ref key"
        if provider == "bedrock" and not isinstance(block.get("json", {}), dict):
            yield "a json block holds no object"
        if provider == "bedrock" and "image" in block:
            base64.b64decode(block["image"]["source"]["bytes"], validate=True)
        if provider == "bedrock" and block.get("status", "error") not in ("success", "error"):
            yield "a status is not known"


@cache
def converse() -> object:
    model = ServiceModel(Loader().load_service_model("bedrock-runtime", "service-2"))
    return model.operation_model("Converse").input_shape


def request(provider: str, tools: list[Json], messages: list[Json]) -> Faults:
    functions = unwrap(provider, tools)
    if not 1 <= len(functions) <= MOST_TOOLS.get(provider, sys.maxsize):
        yield f"there are {len(functions)} tools"
    if len({tool["name"] for tool, _ in functions}) < len(functions):
        yield "two tools have one name"
    if any(it.get("defer_loading") for it in tools) and len(tools) == len(functions):
        yield "tools are deferred, and nothing finds them"
    for tool, schema in functions:
        yield from (f"{tool['name']}: {fault}" for fault in function(provider, tool, schema))
    if provider in ("anthropic", "bedrock"):
        yield from claude_strict([schema for tool, schema in functions if tool.get("strict")])
    yield from results(provider, messages)
    if provider == "bedrock":
        body = {"modelId": "model", "toolConfig": {"tools": tools}, "messages": messages}
        report = ParamValidator().validate(body, converse())
        if report.has_errors():
            yield report.generate_report()


def main() -> int:
    faults: list[str] = []
    passed: Counter[str] = Counter()
    for each in json.loads(Path(sys.argv[1]).read_bytes()):
        provider = each["provider"]
        faults += (f"{provider}: {fault}" for fault in request(**each))
        for tool, _ in unwrap(provider, each["tools"]):
            passed[f"{provider}, strict" if tool.get("strict") else provider] += 1
    print("\n".join(faults or (f"{name}: {count}" for name, count in sorted(passed.items()))))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
