"""The service's routes."""

from __future__ import annotations

import asyncio
import codecs
import contextlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import pydantic
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from seqtag.system.errors import UserError
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from ssd_tf.integrations.service.batching import Batcher, Overloaded
from ssd_tf.integrations.service.bodies import Document, Health, Problem, TagRequest, TagResponse
from ssd_tf.version import VERSION

UPLOAD_SECONDS = 30
_DISCARD_SECONDS = 2

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_REQUEST_BODY = {
    "required": True,
    "content": {"application/json": {"schema": TagRequest.model_json_schema()}},
}


def create_app(
    tagger: Tagger,
    *,
    labels: str,
    max_bytes: int,
    max_waiting: int,
    types: Sequence[str] | None = None,
) -> FastAPI:
    """The service for `tagger`, which has tagged once by the time that this returns."""

    def extract(texts: list[str]) -> list[Document]:
        return list(map(Document.model_validate, tagger.extract(texts, labels=labels, types=types)))

    extract(["Ada left Oslo."])  # The first call compiles, and finds a model that cannot serve.
    own = [*schemes.types(tagger.tag_set(labels)), *tagger.rules.labels]
    given = list(dict.fromkeys([*(types or own), *tagger.rules.wanted]))
    batcher = Batcher(extract, max_waiting)
    refusals = {
        400: "The body is not JSON in UTF-8.",
        408: f"The body did not arrive within {UPLOAD_SECONDS} seconds.",
        413: _too_large(max_bytes),
        422: "The JSON has the wrong shape, or a text cannot be tagged.",
        503: "Too many requests are waiting for the model. Try again shortly.",
    }
    # FastAPI's own documentation pages load their scripts from other hosts.
    app = FastAPI(title="ssd-tf", version=VERSION, docs_url=None, redoc_url=None)

    @app.post(
        "/tag",
        operation_id="tag",
        openapi_extra={"requestBody": _REQUEST_BODY},
        responses={code: {"model": Problem, "description": why} for code, why in refusals.items()},
    )
    async def tag(request: Request) -> TagResponse:
        """Finds the entities in each text."""
        try:
            body = await asyncio.wait_for(_body(request, max_bytes), UPLOAD_SECONDS)
            documents = await batcher.submit(_texts(body), request.is_disconnected)
        except (asyncio.TimeoutError, ClientDisconnect) as error:
            raise HTTPException(408, refusals[408], {"Connection": "close"}) from error
        except Overloaded as error:
            raise HTTPException(503, refusals[503], {"Retry-After": "1"}) from error
        except UserError as error:
            raise HTTPException(422, str(error)) from error
        return TagResponse(documents=documents)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers once the model can, and does not wait behind requests to tag."""
        return Health(status="ok", method=tagger.method, labels=given)

    for path, (name, media_type) in _FILES.items():
        _add_file(app, path, _PAGE / name, media_type)
    return app


def _add_file(app: FastAPI, path: str, file: Path, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def send() -> FileResponse:
        return FileResponse(file, headers=_PAGE_HEADERS, media_type=media_type)


def _too_large(limit: int) -> str:
    return f"The body is larger than {limit:,} bytes. Send less text in each request."


async def _body(request: Request, limit: int) -> bytearray:
    """Starlette's own limit answers in plain text, and does not say what the limit is."""
    body, chunks = bytearray(), request.stream()
    if int(request.headers.get("content-length", 0)) <= limit:
        async for chunk in chunks:
            body += chunk
            if len(body) > limit:
                break
        else:
            return body
    # If it were closed on while still sending, such a client would see a reset and not the answer.
    if request.headers.get("connection", "").lower() == "close":
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(_discard(chunks), _DISCARD_SECONDS)
    raise HTTPException(413, _too_large(limit))


async def _discard(chunks: AsyncIterator[bytes]) -> None:
    async for _ in chunks:
        pass


def _texts(body: bytearray) -> list[str]:
    """The body is read as JSON whatever its declared type, which `curl -d` gets wrong."""
    try:
        return TagRequest.model_validate_json(body.removeprefix(codecs.BOM_UTF8)).texts
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "The body"
        raise HTTPException(
            400 if first["type"] == "json_invalid" else 422,
            f'{place}: {first["msg"]}. Send JSON in UTF-8, such as {{"texts": ["Some text."]}}.',
        ) from error
