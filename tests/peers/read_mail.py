"""Reads mails as Python's `email` does: a JSON list of base64url messages in, their fields out."""

import json
import sys
from base64 import urlsafe_b64decode
from email import message_from_bytes, policy


def read(raw: str) -> dict[str, object]:
    data = urlsafe_b64decode(raw)
    mail = message_from_bytes(data, policy=policy.default)
    return {
        "headers": mail.keys(),
        "fits": data.isascii() and max(map(len, data.split(b"\r\n"))) <= 998,
        "to": [address.addr_spec for address in mail["To"].addresses],
        "subject": str(mail["Subject"]),
        "text": mail.get_content().replace("\r\n", "\n"),
    }


json.dump([read(raw) for raw in json.load(sys.stdin)], sys.stdout)
