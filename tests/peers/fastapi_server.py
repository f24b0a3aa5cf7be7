"""A FastAPI service on loopback. It listens on PORT, and writes the port that it got to PORT_FILE."""

import os
import socket
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Cookie, Depends, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.responses import Response
from fastapi.security import APIKeyHeader
from pydantic import BaseModel


def check_key(key: Annotated[str, Depends(APIKeyHeader(name="X-Shop-Key"))]) -> None:
    if key != os.environ["SHOP_KEY"]:
        raise HTTPException(403, "wrong key")


app = FastAPI(title="Shop", dependencies=[Depends(check_key)])


class Status(StrEnum):
    OPEN = "open"
    SHIPPED = "shipped"


class Order(BaseModel):
    item: str
    price: float
    note: str | None = None
    parts: list["Order"] = []


orders: dict[int, Order] = {}


@app.put("/orders/{number}", status_code=201)
def place_order(number: int, order: Order) -> Order:
    orders[number] = order
    return order


@app.get("/orders/{number}")
def read_order(number: int) -> Order:
    if number not in orders:
        raise HTTPException(404, f"no order {number}")
    return orders[number]


@app.delete("/orders/{number}", status_code=204)
def cancel_order(number: int) -> None:
    del orders[number]


@app.get("/shelves/{name}")
def browse_shelf(
    name: str,
    tag: Annotated[list[str], Query()],
    x_trace: Annotated[str, Header()],
    theme: Annotated[str, Cookie()],
    status: Status | None = None,
    limit: int | None = None,
) -> list[object]:
    return [name, tag, x_trace, theme, status, limit]


@app.post("/reviews")
def write_review(text: Annotated[str, Form()], stars: Annotated[list[int], Form()]) -> list[object]:
    return [text, stars]


@app.post("/photos")
async def upload_photo(photo: UploadFile, caption: Annotated[str, Form()]) -> Response:
    headers = {"Location": f"/photos/{caption}/{photo.filename}"}
    return Response(await photo.read(), 201, headers, photo.content_type)


def main() -> None:
    listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
    Path(os.environ["PORT_FILE"]).write_text(f"{listener.getsockname()[1]}\n")
    uvicorn.Server(uvicorn.Config(app)).run(sockets=[listener])


if __name__ == "__main__":
    main()
