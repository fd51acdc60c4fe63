"""A token that is marked as unknown is a gap: not O, not a type and not an error."""

import doctest
import json
import random

import pytest

import seqtag
from seqtag import Document, Gap, Sentence, UserError
from seqtag.formats import registry
from seqtag.text import schemes, unknown_tags
from seqtag.text.gaps import token_gaps
from seqtag.text.splitting import Splitting
from ssd_tf import corpora

WORDS = ["Ada", "left", "New", "York", "today"]
WANTED = [(["B-PER", "O", "O", "O", "O"], [Gap(2, 4)])]
LIBRARIES = {"spacy": "spacy", "parquet": "pyarrow"}


def seen(sentences):
    return [(sentence.tags, token_gaps(sentence)) for sentence in sentences]


def columns(tags):
    return "".join(f"word{i} {tag}\n" for i, tag in enumerate(tags.split()))


def layouts(tags):
    pairs = list(zip(WORDS, tags, strict=True))
    rest = "\t_" * 8
    return {
        "a.conll": "".join(f"{word} {tag}\n" for word, tag in pairs),
        "a.conllu": "".join(f"{i}\t{w}{rest}\t{tag}\n" for i, (w, tag) in enumerate(pairs, 1)),
        "a.csv": "token,tag\n" + "".join(f"{word},{tag}\n" for word, tag in pairs),
        "rows.csv": f'tokens,tags\n"{WORDS}","{tags}"\n',
        "a.jsonl": json.dumps({"tokens": WORDS, "tags": tags}),
    }


@pytest.mark.parametrize("marker", ["?", "_", "-", "UNK", "<unk>", "-100", None])
def test_each_marker_is_a_gap_in_each_layout(write, marker):
    tags = ["B-PER", "O", marker, marker, "O"]
    for name, content in layouts(tags).items():
        corpus = seqtag.read(write(content, name))
        assert seen(corpus) == WANTED, name
        assert any(note.startswith("2 token(s) with") for note in corpus.notes)
    given = [Sentence(WORDS, tags)]
    assert seen(corpora.labelled("target", given, Splitting())) == WANTED
    assert seqtag.score(given, [["B-PER", "O", "B-LOC", "I-LOC", "B-LOC"]])["precision"] == 50
    assert given[0].tags[2] == marker


@pytest.mark.parametrize("marker", [-100, -1, None])
def test_a_class_number_that_stands_for_none(write, marker):
    for name, content in layouts([1, 0, marker, marker, 0]).items():
        column = {"a.conll": 2, "a.conllu": 11}.get(name)
        corpus = seqtag.read(write(content, name), label_names=["O", "B-PER"], tag_column=column)
        assert seen(corpus) == WANTED, name


def test_nulls_in_parquet():
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = pyarrow.table({"tokens": [WORDS], "tags": [["B-PER", "O", None, None, "O"]]})
    parquet.write_table(table, "a.parquet")
    assert seen(seqtag.read("a.parquet")) == WANTED


@pytest.mark.parametrize(
    ("given", "tags", "gaps"),
    [
        ("_ _ _ _ B-PER O _", "O O O O B-PER O O", [(0, 4), (6, 7)]),
        ("PER _ _ _ O LOC", "B-PER O O O O B-LOC", [(1, 4)]),
        ("B-UNK UNK O", "B-UNK O O", [(1, 2)]),
        ("UNK O O ? PER O", "B-UNK O O O B-PER O", [(3, 4)]),
        ("U-PER - B-LOC L-LOC O", "B-PER O B-LOC I-LOC O", [(1, 2)]),
        ("U-PER O B-LOC - O", "B-PER O O O O", [(2, 4)]),
        ("? I-PER O B-LOC ?", "O O O B-LOC O", [(0, 2), (4, 5)]),
        ("B-PER ? I-PER O B-LOC", "O O O O B-LOC", [(0, 3)]),
        ("I-LOC O ? I-PER", "B-LOC O O B-PER", [(2, 3)]),
        ("NN - _ ? UNK NN NN", "NN - _ ? UNK NN NN", []),
    ],
)
def test_what_is_known_beside_a_marker(write, given, tags, gaps):
    corpus = seqtag.read(write(columns(given)), tag_column=2)
    assert seen(corpus) == [(tags.split(), [Gap(*gap) for gap in gaps])]


def test_a_sparse_further_column_does_not_displace_the_tags(write):
    [sentence] = seqtag.read(write("Oslo B-ORG B-LOC\nBank I-ORG _\nshut O _\ntoday O _\n"))
    assert seen([sentence]) == [(["B-ORG", "I-ORG", "O", "O"], [])]


def test_a_part_of_speech_cannot_be_null(write):
    lines = '{"tokens": ["a"], "tags": ["DT"]}\n{"tokens": ["b", "c"], "tags": ["NN", null]}\n'
    with pytest.raises(UserError, match=r"a\.jsonl, line 2: a token has no tag"):
        seqtag.read(write(lines, "a.jsonl"))


@pytest.mark.parametrize("name", [n for n, f in registry.writable().items() if f.has_tags])
def test_a_format_keeps_unknown_tokens_or_is_refused(cli, write, name):
    pytest.importorskip(LIBRARIES.get(name, "json"))
    given = write(columns("B-PER O ? ? O") + "\n" + columns("O B-PER"), "a.conll")
    convert = "data", "convert", given, "--output=out", f"--output_format={name}"
    if name in ("conll", "csv", "xlsx", "jsonl", "parquet", "spacy", "documents"):
        cli(*convert)
        assert seen(seqtag.read("out", format=name)) == [*WANTED, (["O", "B-PER"], [])]
    else:
        error = " ".join(cli(*convert, status=1).err.split())
        assert "line 1" in error and "only partly labelled" in error


@pytest.mark.parametrize("scheme", schemes.SCHEMES)
def test_gaps_beside_entities_survive_a_change_of_scheme(cli, write, scheme):
    pieces = random.Random(0).choices(["O", "O", "?", "B-A", "B-A I-A", "B-B I-B I-B"], k=300)
    given = write(columns(" ".join(pieces)), "a.conll")
    cli("data", "convert", given, "--output=b.conll", f"--scheme={scheme}")
    assert seen(seqtag.read("b.conll")) == seen(seqtag.read(given))


@pytest.mark.parametrize("name", ["jsonl", "spacy"])
def test_inner_entities_are_written_beside_a_gap(name):
    pytest.importorskip(LIBRARIES.get(name, "json"))
    spans = [(0, 9, "ORG"), (0, 4, "LOC")]
    seqtag.write(
        [Document("Oslo Bank shut up", entities=spans, gaps=[Gap(5, 12)])], name, format=name
    )
    [document] = seqtag.read(name, format=name).documents
    assert ([e.text for e in document.entities], document.gaps) == (
        ["Oslo Bank", "Oslo"],
        [Gap(10, 14)],
    )


def test_missing_annotation_in_a_docbin():
    spacy = pytest.importorskip("spacy")
    docs = [spacy.tokens.Doc(spacy.vocab.Vocab(), WORDS) for _ in range(2)]
    ada = spacy.tokens.Span(docs[0], 0, 1, "PER")
    docs[0].set_ents([ada], missing=[docs[0][2:4]], default="outside")
    spacy.tokens.DocBin(docs=docs).to_disk("a.spacy")
    assert seen(seqtag.read("a.spacy")) == WANTED


def test_prodigys_yes_or_no_tasks_label_only_their_spans(write):
    def read(*tasks):
        usual = {"text": " ".join(WORDS), "_input_hash": 1, "_view_id": "ner", "answer": "accept"}
        return seqtag.read(write("\n".join(json.dumps(usual | task) for task in tasks), "a.jsonl"))

    ada, york = {"spans": [[0, 3, "PER"]]}, {"spans": [[9, 17, "LOC"]]}
    both = read(ada, york, {"spans": [[18, 23, "LOC"]], "answer": "reject"})
    assert seen(both) == [(["B-PER", "O", "B-LOC", "I-LOC", "O"], [Gap(1, 2), Gap(4, 5)])]
    for whole in {"_view_id": "ner_manual"}, {"no_missing": True}:
        assert seen(read(york, ada | whole)) == [(WANTED[0][0], [])]
    corpora.to_learn_from("target", [*both, *read(ada | whole)], Splitting(), keeps_all=True)
    with pytest.raises(UserError, match="labelled in full"):
        corpora.to_learn_from("target", both, Splitting(), keeps_all=True)


def test_inspect_counts_them(cli, write):
    assert (
        "3 tokens are not labelled\n" in cli("data", "inspect", write(columns("B-A ? ? O _"))).out
    )
    gaps = [Gap(0, 3), Gap(0, 8), Gap(label="PER")]
    seqtag.write([Document("Ada left Oslo", entities=[], gaps=gaps)], "out", format="documents")
    facts = json.loads(cli("data", "inspect", "out", "--json").out)
    assert (facts["unlabelled_tokens"], facts["unlabelled_for"]) == (2, {"PER": 3})


@pytest.mark.parametrize("module", [schemes, unknown_tags])
def test_the_examples_in_the_docstrings(module):
    failed, attempted = doctest.testmod(module, extraglobs={"seqtag": seqtag})
    assert attempted and not failed
