import pytest

from benchmarks import manual


def test_only_the_named_place_changes_and_a_missing_one_loses_nothing(tmp_path):
    page, other = tmp_path / "page.md", "<!-- a -->\nkept\n<!-- end -->\nprose\n"
    page.write_text(f"{other}<!-- b -->\nold\n<!-- end -->\nlast\n")
    manual.fill(page, {"b": "new\n"})
    wanted = f"{other}<!-- b -->\n\nnew\n\n<!-- end -->\nlast\n"
    assert page.read_text() == wanted
    with pytest.raises(ValueError):
        manual.fill(page, {"a": "changed", "c": "nowhere"})
    assert page.read_text() == wanted
