from seqtag.formats.reading import stream
from seqtag.text.splitting import Splitting


def streamed(path, **options):
    """The sentences of a file that is read as `tag` reads it."""
    rules = Splitting(options.get("language"))
    return [s for document in stream(path, **options) for s in document.split(rules).sentences]
