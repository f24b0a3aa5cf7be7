"""The calls that Airtable's own SDK lacks, made with the community's pyairtable."""

import sys
from collections.abc import Callable
from contextlib import suppress

from pyairtable import Api

api = Api("a-test-key", endpoint_url=sys.argv[1], retry_strategy=None)
base = api.base("app1")
table = base.table("tbl1")
field = {"name": "Cost", "type": "number", "description": "Net", "options": {"precision": 0}}

calls: list[Callable[[], object]] = [
    api.bases,
    base.schema,
    lambda: base.create_table("Deals", [field], description="Open ones"),
    lambda: table.create_field("Cost", "number", description="Net", options={"precision": 0}),
    lambda: table.batch_upsert([{"fields": {"Name": "Acme"}}], ["Name"], typecast=True),
    lambda: table.comments("rec1"),
    lambda: table.add_comment("rec1", "Won", parent_comment_id="com1"),
]
for call in calls:
    # Only the requests matter: the recorder's replies are not what the library expects.
    with suppress(Exception):
        call()
