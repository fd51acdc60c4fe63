import json

import pytest

from benchmarks import manual, redaction, repeats
from seqtag import Document


@pytest.mark.parametrize("benchmark", [redaction, repeats])
def test_the_pages_table_is_that_of_the_results(benchmark):
    parts = benchmark.parts(json.loads(benchmark.RESULTS.read_bytes()))
    assert manual.filled(benchmark.PAGE, parts) == benchmark.PAGE.read_text("utf-8")


def test_no_template_is_in_two_splits():
    split = redaction.splits([Document("a", fields={"template_id": i % 10}) for i in range(30)])
    templates = [{each.fields["template_id"] for each in part} for part in split.values()]
    assert list(map(len, templates)) == [4, 2, 4] and len(set().union(*templates)) == 10
