"""The JSON that the service takes and gives. Its OpenAPI description is made from these."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field


class TagRequest(BaseModel, extra="forbid"):
    """Raw texts to tag."""

    texts: list[str] = Field(fail_fast=True, examples=[["Ada left Oslo. She came back."]])


class Entity(BaseModel, from_attributes=True):
    """A span of a text. Offsets count Unicode code points, not bytes or UTF-16 units."""

    label: str
    text: str
    start: int = Field(description="The offset of its first character.")
    end: int = Field(description="The offset just after its last character.")
    confidence: float | None = Field(
        description="The probability of this exact span and label. It is null if the model tags "
        "single tokens, as with parts of speech."
    )


class Document(BaseModel, from_attributes=True):
    """A text as it was sent, and its entities in order."""

    text: str
    entities: list[Entity]


class TagResponse(BaseModel):
    """One document for each text, in the same order."""

    documents: list[Document]


class Health(BaseModel):
    """The model that is being served."""

    status: Literal["ok"]
    method: str = Field(description="The method that trained it.")
    labels: list[str] = Field(description="The labels that its entities can have.")


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str
