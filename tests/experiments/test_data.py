import json


def test_inspect_counts_and_compares(cli, write):
    write("a B-X\nb O\n\n" * 10 + "c I-[bold]\n", "one")
    write("a B-X\nb O\n\nnew O\nb O\n", "two")
    facts = json.loads(cli("data", "inspect", "one", "--json").out)
    assert [facts[key] for key in ("sentences", "tokens", "entities", "repairs")] == [11, 21, 11, 1]
    assert (facts["labels"], facts["rare_labels"]) == ({"X": 10, "[bold]": 1}, ["[bold]"])
    [overlap] = json.loads(cli("data", "inspect", "one", "two", "--json").out)["overlaps"]
    assert list(overlap.values())[2:] == [1, ["X"], 25]
    assert "[bold]" in cli("data", "inspect", "one", "two").out


def test_convert_changes_format_and_scheme(cli, write):
    out = cli(
        "data", "convert", write("a I-X\nb I-X\nc O\n"), "--output_format=jsonl", "--scheme=BILOU"
    ).out
    assert json.loads(out) == {"tokens": ["a", "b", "c"], "tags": ["B-X", "L-X", "O"]}


def test_list_says_what_can_be_had(cli):
    rows = {line.split()[0]: line for line in cli("data", "list").out.splitlines() if line}
    assert "bring your own" in rows["ON"]
    assert all("downloads" in rows[name] for name in ("R1", "GUM", "MM", "S", "D"))
