"""A comment in a column file may hold a tab, and so look like a row."""

import pytest

import seqtag


@pytest.mark.parametrize("comment", ["# id b4\tdomain=de", "# sent_id = 4\tweb", "# from a\tb=c"])
@pytest.mark.parametrize("tags", [("PRON", "VERB"), ("B-PER", "O")])
@pytest.mark.parametrize("labelled", [True, False])
def test_it_is_no_token(write, comment, tags, labelled):
    block = "{}\nSie\t{}\nlacht\t{}\n\n".format(comment, *tags)
    corpus = seqtag.read(write(block * 2), labelled=labelled)
    assert [sentence.tokens for sentence in corpus] == [["Sie", "lacht"]] * 2


def test_a_token_may_start_as_a_comment_does(write):
    corpus = seqtag.read(write("# 1\tNUM\nwins\tVERB\n\n#\tSYM\nis\tVERB\nthis\tPRON\n"))
    assert [sentence.tokens[0] for sentence in corpus] == ["# 1", "#"]
