"""Why the Hugging Face hub did not give a file, and what to do about it."""

from __future__ import annotations

import ssl
from collections.abc import Iterator

_LOG_IN = "set HF_TOKEN to an access token of yours"


def explanation(error: BaseException) -> str:
    """A cause and a way out. The hub's client often hides the cause behind a general error."""
    from huggingface_hub import utils

    causes = list(_causes(error))
    statuses = {getattr(getattr(each, "response", None), "status_code", None) for each in causes}

    def caused_by(*kinds: type) -> bool:
        return any(isinstance(each, kinds) for each in causes)

    if caused_by(utils.GatedRepoError):
        return f"the model is gated. Accept its terms on its page at the hub, and {_LOG_IN}."
    if caused_by(utils.RepositoryNotFoundError, utils.HFValidationError):
        return f"no model has that name. Check the spelling. If it is private, {_LOG_IN}."
    if caused_by(utils.RevisionNotFoundError):
        return "the model no longer has that revision."
    if 401 in statuses:
        return "the access token is not valid. Set HF_TOKEN to a new one, or unset it."
    if 403 in statuses:
        return (
            "permission was refused. Set HF_TOKEN to a token that may read this model, "
            "and check that no proxy blocks it."
        )
    if caused_by(ssl.SSLCertVerificationError):
        return (
            "the server's TLS certificate is not trusted. If your network signs its own, set "
            "SSL_CERT_FILE and REQUESTS_CA_BUNDLE to its authority's certificate."
        )
    if caused_by(utils.OfflineModeIsEnabled):
        return "it is not in the cache, and HF_HUB_OFFLINE is set. Unset that to download it."
    said = next(iter(str(causes[-1]).strip().splitlines()), type(causes[-1]).__name__)
    return f"{said.rstrip('.')}. Try again, or download the model and give its folder."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
