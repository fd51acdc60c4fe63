from seqtag import Sentence
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.outcomes import of_tags


def correctness(gold, predicted):
    """Of two lists of each sentence's tags."""
    return Correctness.of(of_tags([Sentence(tags, tags) for tags in gold], predicted))
