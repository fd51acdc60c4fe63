"""Every public function, class and method has an example in its docstring, and it is true.

An example runs in an empty folder. It may use `seqtag`, `ssd_tf`, `ddn` and the `tagger` below.
"""

import dataclasses
import doctest
import inspect

import pytest

import ddn
import seqtag
import ssd_tf
from seqtag.tagging.guessing import Guesser
from seqtag.tagging.storing import Storable
from seqtag.tagging.tagger import Tagger
from ssd_tf import layers

LABELLED = [
    ("Ada left Oslo", "B-PER O B-LOC"),
    ("Ada Lee sang", "B-PER I-PER O"),
    ("Bo Lee left Lima", "B-PER I-PER O B-LOC"),
]
# Keras calls these of a layer, and `ssd_tf.load` the last.
HOOKS = {"build", "call", "from_stored"}


def public():
    """Each name in an `__all__`, and the methods that those classes define."""
    for package in (seqtag, ssd_tf, ddn, layers):
        for name in package.__all__:
            thing = getattr(package, name)
            yield pytest.param(thing, id=name)
            bases = (Storable, Guesser, thing) if thing is Tagger else [thing]
            modules = {base.__module__ for base in bases}
            for member in dir(thing) if inspect.isclass(thing) else ():
                method = getattr(thing, member, None)
                own = inspect.isroutine(method) and getattr(method, "__module__", None) in modules
                if own and not member.startswith("_") and member not in HOOKS:
                    yield pytest.param(method, id=f"{name}.{member}")


@pytest.fixture(scope="module")
def tagger():
    sentences = [seqtag.Sentence(text.split(), tags.split()) for text, tags in LABELLED]
    return ssd_tf.train(target=sentences * 5, dev=sentences, method="crf", preset="smoke")


@pytest.mark.parametrize("thing", list(public()))
def test_the_example_gives_what_it_shows(thing, tagger, request):
    if thing is ssd_tf.general:
        request.getfixturevalue("tiny_primed")
    names = vars(inspect.getmodule(thing)) | {"seqtag": seqtag, "ssd_tf": ssd_tf, "ddn": ddn}
    example = doctest.DocTestParser().get_doctest(
        thing.__doc__ or "", names | {"tagger": tagger}, thing.__qualname__, None, None
    )
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert not failed
    assert attempted or dataclasses.is_dataclass(thing) or thing is seqtag.UserError
