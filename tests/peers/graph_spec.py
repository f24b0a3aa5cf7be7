"""Prints the mail API in Microsoft's Graph SDK as an OpenAPI document: graph_spec.py FOLDER.

The SDK is generated from Microsoft's own description. Its source is read here, and not run.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

SDK = Path(sys.argv[1]) / "msgraph" / "generated"
SCALARS = {"str": "string", "bool": "boolean", "int": "integer"}
schemas: Json = {}


def schema(annotation: str, file: Path) -> Json:
    """The schema of a Python type, as `file` spells it."""
    if item := re.fullmatch(r"list\[(.+)\]", annotation):
        return {"type": "array", "items": schema(item[1], file)}
    if annotation in SCALARS:
        return {"type": SCALARS[annotation]}
    found = re.search(rf"from (\.+)([\w.]+) import {annotation}$", file.read_text(), re.MULTILINE)
    if not found:
        return {}
    return model(file.parents[len(found[1]) - 1] / f"{found[2].replace('.', '/')}.py")


def model(file: Path) -> Json:
    """A reference to the class that `file` defines."""
    name = ".".join(file.relative_to(SDK).with_suffix("").parts)
    if name not in schemas:
        schemas[name] = {}
        schemas[name] = definition(file)
    return {"$ref": f"#/components/schemas/{name}"}


def definition(file: Path) -> Json:
    source = file.read_text()
    base = re.findall(r"^class \w+\((\w+)", source, re.MULTILINE)[0]
    if base == "str":
        return {"type": "string", "enum": re.findall(r'^    \w+ = "(.+)"', source, re.MULTILINE)}
    types = dict(re.findall(r"^    (\w+): Optional\[(.+)\] =", source, re.MULTILINE))
    written = re.findall(r'writer\.write_\w+\("(\w+)", self\.(\w+)\)', source)
    # The SDK capitalises an action's parameters, and Microsoft's documentation does not.
    fields = {key[0].lower() + key[1:]: schema(types.get(it, ""), file) for key, it in written}
    return {"type": "object", "properties": fields, "allOf": [schema(base, file)]}


def operations(file: Path) -> tuple[str, Json]:
    source = file.read_text()
    template = unquote(re.findall(r'request_adapter, "\{\+baseurl\}(.+)", path_param', source)[0])
    path, _, query = template.replace("/users/{user-id}", "/me").partition("{?")
    parameters = [{"name": it, "in": "query", "schema": {}} for it in re.findall(r"[$\w]+", query)]
    item: Json = {}
    for method, body in re.findall(
        r"def to_(\w+)_request_information\(self,(?:body: (\w+))?", source
    ):
        item[method] = {"parameters": parameters}
        if body:
            content = {"application/json": {"schema": schema(body, file)}}
            item[method]["requestBody"] = {"content": content}
    return path, item


def main() -> None:
    folders = [SDK / "users" / "item" / it for it in ("messages", "mail_folders", "send_mail")]
    builders = [file for it in folders for file in sorted(it.rglob("*_request_builder.py"))]
    server = re.findall(r'base_url = "(.+)"', (SDK / "base_graph_service_client.py").read_text())[0]
    paths = dict(map(operations, builders))
    model(SDK / "models" / "file_attachment.py")
    document = {"servers": [{"url": server}], "paths": paths, "components": {"schemas": schemas}}
    json.dump(document, sys.stdout)


main()
