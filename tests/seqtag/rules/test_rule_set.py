import doctest
import json
import pickle

import openpyxl
import pytest

import seqtag
import ssd_tf
from seqtag import Document, Entity, UserError
from seqtag.rules import names
from seqtag.rules.rule_files import Rule
from seqtag.rules.rule_set import Rules
from seqtag.tagging.search import Search
from seqtag.text import spelling

ROWS = [
    ["label", "text", "regex", "action"],
    ["party", "Lee, Åse", "", ""],
    ["case", "", r"C-\d{2,4}", "always"],
    ["", "Acme", "", "Never"],
]
READ = (Rule("party", "Lee, Åse"), Rule("case", "", r"C-\d{2,4}"), Rule("", "Acme", "", "never"))
TAGS = ["O", "B-ORG", "I-ORG", "B-PER", "I-PER"]


def found(text, rules, guessed=(), **options):
    spans = [
        Entity(label, x, None, None, 0.6, text.index(x), text.index(x) + len(x))
        for x, label in guessed
    ]
    search = Search.of(TAGS, Rules.of(rules), **options)
    [document] = search.finished([Document(text, entities=spans)])
    return [(entity.text, entity.label) for entity in document.entities]


@pytest.mark.parametrize("module", [names, spelling])
def test_the_examples_are_true(module):
    assert doctest.testmod(module) == (0, 1)


def test_a_sheet_a_workbook_and_json_lines_read_alike(write):
    write("Our rules\r\n" + "".join(";".join(row) + "\r\n" for row in ROWS), "rules.csv")
    write(
        "\n".join(json.dumps(dict(zip(ROWS[0], x, strict=True))) for x in ROWS[1:]), "rules.jsonl"
    )
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save("rules.xlsx")
    assert {Rules.of(f"rules.{ending}").entries for ending in ("csv", "jsonl", "xlsx")} == {READ}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label,regex\na,b\n\ncase,C-(\n", r"line 4: 'C-\(' is not a regular expression"),
        ("label,regex\ncase,C{2,4}\n", "line 2: 3 cells under 2 headings.*quotes"),
        ("label,text,action\na,b,sometimes\n", "line 2: the action must be always or never"),
        ("label,text,regex\na,b,c\n", "line 2: .* has both"),
        ("label,text\na,\n", "line 2: .* has neither"),
        ("label,text\n,Acme\n", "line 2: 'Acme' needs a label"),
        ('{"label": "a", "pattern": [{"LOWER": "b"}]}\n', "line 1: .* pattern of tokens"),
        ('label,text\na,"b\nc"\nd,"e\nf,g\n', "line 4: not valid CSV"),
        ("party,Acme\n", "no header row"),
        ("label,text\n", "no name or rule"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(write, content, message):
    with pytest.raises(UserError, match=message):
        Rules.of(write(content))


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("Acme", "ACME's Acme-based acme Acmes", ["ACME", "Acme"]),
        ("ACME LTD", "Acme\nLtd. and acme ltd, not Acme\n\nLtd", ["Acme\nLtd", "acme ltd"]),
        ("Anna", "give Ann a book", []),
        ("IT", "It is IT", ["IT"]),
        ("D'Éon", "D’E\u0301on", ["D’E\u0301on"]),
        ("Nordby", "Nord\xadby, Nord-\nby", ["Nord\xadby", "Nord-\nby"]),
        ("北京", "我在北京市", ["北京"]),
    ],
)
def test_a_name_matches_whole_words_as_people_write_them(name, text, wanted):
    assert found(text, [{"label": "x", "text": name}]) == [(each, "x") for each in wanted]


def test_a_rule_overrules_the_model_but_keeps_a_longer_name_of_its_type():
    rules = [{"label": "org", "text": "Lee"}, {"label": "ship", "text": "Fram"}]
    guessed = [("Ada Lee", "PER"), ("Lee Bank", "ORG"), ("Bo", "PER")]
    assert found("Ada Lee, Lee Bank, Bo, Fram", rules, guessed) == [
        ("Lee", "ORG"),
        ("Lee Bank", "ORG"),
        ("Bo", "PER"),
        ("Fram", "ship"),
    ]


def test_never_removes_what_lies_within_its_match_whoever_found_it():
    rules = [
        {"label": "per", "text": "Ada Street", "action": "never"},
        {"label": "PER", "text": "Bo", "action": "never"},
        {"regex": r"\S+@ours\.example", "action": "never"},
    ]
    text, guessed = "Ada Street, Bo, a@ours.example, a@b.example", [("Ada", "PER"), ("Bo", "ORG")]
    wanted = [("Bo", "ORG"), ("a@b.example", "Email")]
    assert found(text, rules, guessed, types="PER,ORG,Email") == wanted


def test_a_models_own_type_comes_before_the_pattern_of_its_name():
    assert Search.of(["O", "B-DATE"], Rules(), "date,money").ruling.patterns == {"money": "money"}


def test_given_tokens_are_never_cut(crf_model):
    tagger = ssd_tf.load(crf_model).with_rules([{"label": "x", "regex": "Fram|bound"}])
    gold = [seqtag.Sentence(["a", "Fram-bound", "crew"], ["O", "B-x", "O"])]
    assert tagger.tag(gold) == [gold[0].tags]
    assert tagger.evaluate(gold)["f1"] == 100


def test_a_model_keeps_its_rules_when_saved_pickled_or_adapted(corpora):
    rules = [{"label": "ship", "text": "Fram"}]
    options = {"target": corpora["dev"], "preset": "smoke", "calibrate": False}
    ssd_tf.train(**options, method="crf", rules=rules).save("model")
    adapted = ssd_tf.train(**options, init_from="model")
    for tagger in ssd_tf.load("model"), pickle.loads(pickle.dumps(adapted)):
        [document] = tagger.extract(["on the Fram"], types=["Ship"])
        assert [(e.label, e.start, e.confidence) for e in document.entities] == [("Ship", 7, 1.0)]
    assert "ship" not in str(adapted.tag_sets)


def test_a_tagger_of_single_tokens_takes_no_rules():
    options = {"target": [seqtag.Sentence(["a", "b"], ["N", "V"])] * 9, "method": "crf"}
    with pytest.raises(UserError, match="single tokens"):
        ssd_tf.train(**options, rules=[{"label": "x", "text": "a"}])
