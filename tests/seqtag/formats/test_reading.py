import gzip
import json

import pytest

import seqtag
from seqtag import Sentence, UserError
from seqtag.corpora.datasets import read_kept
from seqtag.formats.reading import read_all
from seqtag.system import limits
from tests.seqtag.formats.streamed import streamed

CLEAN = "Zoë B-PER\nleft O\nNew B-LOC\nYork I-LOC\n\nIt O\nrained O\n"
WANTED = [
    Sentence(["Zoë", "left", "New", "York"], ["B-PER", "O", "B-LOC", "I-LOC"]),
    Sentence(["It", "rained"], ["O", "O"]),
]


def each_line(pattern, text=CLEAN):
    rows = [line.split() for line in text.splitlines()]
    return "".join((pattern.format(*row, n=n) if row else "") + "\n" for n, row in enumerate(rows))


SAME = {
    "tabs": each_line("{0}\t{1}"),
    "aligned": each_line("  {0:12}{1}  "),
    "aligned with tabs": each_line("{0}\t\t{1}\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "no final newline": CLEAN.rstrip(),
    "white separator": CLEAN.replace("\n\n", "\n \t\n"),
    "many blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n") + "\n\n",
    "tag first": each_line("{1}\t{0}"),
    "offsets": each_line("{0} {n} 1{n} {1}"),
    "index first": each_line("{n}\t{0}\t{1}"),
    "spaces and tabs": each_line("{0} X\t{1}"),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "docstart": "-DOCSTART- -X- -X- O\n\n" + CLEAN.replace("\n\n", "\n-DOCSTART-\n"),
    "comments": "# id = 1\n" + CLEAN.replace("\n\n", "\n\n# text = It rained\n# second\n"),
    "iob1": CLEAN.replace("B-", "I-"),
    "bioes": CLEAN.replace("B-PER", "S-PER").replace("I-LOC", "E-LOC"),
    "bilou": CLEAN.replace("B-PER", "U-PER").replace("I-LOC", "L-LOC"),
    "no prefixes": CLEAN.replace("B-", "").replace("I-", "") + "\n",
    "lower case": CLEAN.replace("B-PER", "b-per").replace("It O", "It o"),
    "jsonl": "".join(json.dumps({"tokens": s.tokens, "tags": s.tags}) + "\n" for s in WANTED),
    "csv": "token,tag\n" + each_line("{0},{1}").replace("\n\n", "\n,\n"),
    "semicolons": "My sheet;\n\ufeffTag;Word\n" + each_line('{1};"{0}"'),
    "tsv with a header": "word\tlabel\n" + each_line("{0}\t{1}"),
    "sentence column": "Sentence #,Word,Tag\ns1,Zoë,B-PER\n,left,O\n,New,B-LOC\n,York,I-LOC\n"
    "s2,It,O\n,rained,O\n",
    "position last": CLEAN.replace("B-PER", "PER-B")
    .replace("B-LOC", "LOC_B")
    .replace("I-LOC", "LOC_I"),
    "headings and spaces": "Word NER\n" + CLEAN,
    "zero for O": CLEAN.replace(" O", " 0"),
    "language prefix": each_line("nl:{0}\t{1}"),
    "columns after the tags": "# sent_id = 1\n" + each_line("{n}\t{0}\t{1}\t-\tchecked"),
    "comments among numbered rows": each_line("#\tsee page {n}\n{n}\t{0}\t{1}"),
    "declared columns": "# global.columns = FORM MY:NE UPOS\n" + each_line("{0}\t{1}\tX"),
    "conll-u and a span column": each_line("1\t{0}\t_\tX\tNN\t_\t0\troot\t_\t_\t{1}"),
    "unknown headings": "TOKEN\tOUTER\tINNER\tMISC\n# page = 2\n" + each_line("{0}\t{1}\tO\t_"),
    "quoted heading": '"page, line",token,tag\n' + each_line("{n},{0},{1}"),
    "cell of two lines": "token,tag,note\n" + each_line('{0},{1},"one, two\nthree"'),
    "sentence numbers that restart": "doc,sent,word,tag\n"
    + each_line("a,1,{0},{1}").replace("a,1,It", "b,1,It").replace("a,1,ra", "b,1,ra"),
    "sparse and repeated numbers": "sent,word,tag\n"
    + each_line(",{0},{1}").replace(",Zoë", "1,Zoë").replace(",It", "1,It"),
    "lists in cells": "id,tokens,tags\n" + "".join(f'7,"{s.tokens}","{s.tags}"\n' for s in WANTED),
    "numpy's lists in cells": "tokens,tags\n"
    + "".join(f'"{s.tokens}"|"{s.tags}"\n' for s in WANTED).replace(", ", "\n ").replace("|", ","),
    "words in cells": "text;labels\n"
    + "".join(f"{' '.join(s.tokens)};{' '.join(s.tags)}\n" for s in WANTED),
    "conll-2012": "#begin document (d); part 000\n"
    + each_line(
        "d 0 {n} {0} NN (S* - - - - {1} -",
        "Zoë (PER)\nleft *\nNew (LOC*\nYork *)\n\nIt *\nrained *\n",
    )
    + "\n#end document\n",
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_as_the_clean_file(write, variant):
    path = write(SAME[variant])
    assert seqtag.read(path) == WANTED
    assert [s.tokens for s in streamed(path)] == [s.tokens for s in WANTED]


@pytest.mark.parametrize(
    ("content", "tokens", "tags"),
    [
        ("#oslo B-LOC\nrocks O\n", ["#oslo", "rocks"], ["B-LOC", "O"]),
        ("# # B-NP\n5 CD I-NP\n", ["#", "5"], ["B-NP", "I-NP"]),
        ("# O\n1 O\n", ["#", "1"], ["O", "O"]),
        ("New York\tB-LOC\n", ["New York"], ["B-LOC"]),
        ("a\u00a0b B-X\nc O\n", ["a\u00a0b", "c"], ["B-X", "O"]),
        ("Rome B-geo-loc\nx.org B-web-loc\n", ["Rome", "x.org"], ["B-geo-loc", "B-web-loc"]),
        ("dog NN\n( -LRB-\nin IN\na LS\n", ["dog", "(", "in", "a"], ["NN", "-LRB-", "IN", "LS"]),
        ("DT the\nNN dog\n", ["the", "dog"], ["DT", "NN"]),
        ("I O\nB-52 B-X\n", ["I", "B-52"], ["O", "B-X"]),
        ("1990 B-DATE\n12 O\n", ["1990", "12"], ["B-DATE", "O"]),
        ("“a” O\n€ B-X\n".encode("cp1252"), ["“a”", "€"], ["O", "B-X"]),
        ('token,tag\n",",O\n"""",O\nNA,B-X\n', [",", '"', "NA"], ["O", "O", "B-X"]),
        ('token\ttag\n"\tO\nx\tB-X\n', ['"', "x"], ["O", "B-X"]),
        ("( (S (NP (-NONE- *)\n (NN dog)) (-LRB- -LRB-)))\n", ["dog", "-LRB-"], ["NN", "("]),
        ("The/DT 1/2/CD cup/NN\n", ["The", "1/2", "cup"], ["DT", "CD", "NN"]),
        ("=====\n[ The/DT cup/NN ]\n\nfell/VBD\n", ["The", "cup", "fell"], ["DT", "NN", "VBD"]),
        ("山 B-X\n下 M-X\n町 E-X\n", ["山", "下", "町"], ["B-X", "I-X", "I-X"]),
        (
            "1 FC B-ORG O\n2 Ulm I-ORG B-LOC\n3 II I-ORG O\n",
            ["FC", "Ulm", "II"],
            ["B-ORG", "I-ORG", "I-ORG"],
        ),
        ("# id 4\nowls\towl\tNNS\nfly\tfly\tVBP\n", ["owls", "fly"], ["NNS", "VBP"]),
        ("a TYPE-B\nb O\nc DRUG\nd O\n", [*"abcd"], ["B-TYPE-B", "O", "B-DRUG", "O"]),
        ("Port Elm\tB-X\nNew Ash\tB-X\n" * 3, ["Port Elm", "New Ash"] * 3, ["B-X"] * 6),
        ("the/at owl/nn flew/vbd\n", ["the", "owl", "flew"], ["at", "nn", "vbd"]),
        ("IL_2_NN binds_VBZ it_PRP\n", ["IL_2", "binds", "it"], ["NN", "VBZ", "PRP"]),
    ],
)
def test_odd_tokens_and_tags_are_kept(write, content, tokens, tags):
    assert seqtag.read(write(content)) == [Sentence(tokens, tags)]


CONLLU = (
    "# text = du vin\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\tde\tADP\tIN\t_\t3\tcase\t_\t_\n"
    "2\tle\tle\tDET\tDT\t_\t3\tdet\t_\t_\n2.1\tx\t_\tX\tX\t_\t_\t_\t_\t_\n"
    "3\tvin\tvin\tNOUN\tNN\t_\t0\troot\t_\t_\n"
)


def test_conllu_skips_ranges_and_empty_nodes(write):
    assert seqtag.read(write(CONLLU)) == [Sentence(["de", "le", "vin"], ["IN", "DT", "NN"])]
    assert seqtag.read(write(CONLLU), tag_column="upos")[0].tags == ["ADP", "DET", "NOUN"]
    assert seqtag.read(write(CONLLU.replace("\tDT\t", "\t_\t")))[0].tags == ["ADP", "DET", "NOUN"]


def test_conllu_may_hold_spans_in_misc_or_have_more_columns(write):
    misc = CONLLU.replace("root\t_\t_", "root\t_\tSpaceAfter=No|NE=B-FOOD")
    assert seqtag.read(write(misc), tag_column="misc")[0].tags == ["O", "O", "B-FOOD"]
    wider = CONLLU.replace("\t_\n", "\t_\tARG1\n")
    assert seqtag.read(write(wider), tag_column="upos")[0].tags == ["ADP", "DET", "NOUN"]
    listing = CONLLU.replace("du vin", "one, word, tag, two")
    assert seqtag.read(write(listing))[0].tokens == ["de", "le", "vin"]


def test_spans_that_all_open_with_i_are_ill_formed_unless_iob1_is_allowed(write):
    path = write("Bo I-PER\nran O\n")
    assert seqtag.read(path, strict=True)[0].tags == ["B-PER", "O"]
    assert seqtag.read(path, strict=True, iob1=False)[0].tags == ["O", "O"]


@pytest.mark.parametrize("labelled", [False, None])
@pytest.mark.parametrize(
    ("content", "other"),
    [
        ("Talks stall at UN\nRates rise says IMF\n", "conll"),
        ("his/her in/out up/down\n", "slashes"),
    ],
)
def test_two_plausible_readings_are_both_named(write, content, other, labelled):
    with pytest.raises(UserError, match=f'`format="{other}"` or `format="text"`'):
        seqtag.read(write(content, "sample.dat"), labelled=labelled)
    assert seqtag.read(write(content), labelled=False)[0].text in content


def test_a_file_too_large_for_memory_is_refused_by_name(write, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("seqtag.formats.input_file.InputFile.add", exhausted)
    with pytest.raises(UserError, match=r"sample\.txt is too large"):
        seqtag.read(write(CLEAN))


def test_offsets_count_a_byte_order_mark_inside_raw_text(write):
    text = "One came.\n\ufeffTwo left.\nSix stayed.\n"
    for sentence in streamed(write(text)):
        assert text[sentence.text_start :].startswith(sentence.text)


def test_hidden_files_and_folders_are_no_part_of_a_corpus(write, tmp_path):
    write(CLEAN, "corpus/a")
    write(CLEAN, "corpus/.a.partial/a")
    assert read_all([tmp_path / "corpus"], labelled=False) == [Sentence(s.tokens) for s in WANTED]


def test_the_last_tag_column_is_taken_and_the_others_kept(write):
    path = write("the DT B-NP O\ndog NN I-NP B-X\nran VBD B-VP O\n")
    corpus = seqtag.read(path)
    assert corpus[0].tags == ["O", "B-X", "O"]
    assert corpus[0].columns == {"pos": ["DT", "NN", "VBD"], "3": ["B-NP", "I-NP", "B-VP"]}
    assert "column 4" in corpus.notes[0]
    assert seqtag.read(path, tag_column=2)[0].tags == ["DT", "NN", "VBD"]


def test_choices_are_noted_and_repairs_counted(write):
    content = "très B-X\nb O\nc I-X\n\nd B-X\ne o\n".encode("latin-1")
    corpus = seqtag.read(write(content))
    assert (corpus.scheme, corpus.repairs, corpus.encoding) == ("IOB2", 1, "windows-1252")
    assert corpus[0].tags == ["B-X", "O", "B-X"]
    assert len(corpus.notes) == 3
    assert seqtag.read(write(content), strict=True)[0].tags == ["B-X", "O", "O"]
    assert seqtag.read(write(content), encoding="cp1251")[0].tokens[0] == "trиs"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n {"tokens": ["a"], "tags": ["O"]},\n 7]', "record 2: .*one object"),
        ('[\n {"tokens": ["a"], "tags": ["O"]},\n {"tok', "line 3: not valid JSON"),
        ('[{"tokens": ["a"], "tags": ["O"]}]\n[{}]', "goes on after"),
        ("a O\nb\nc B-X\n", "line 2: 'b' has 1 column"),
        ("a O\n\n#tag\nc B-X\n", "line 3: '#tag' has 1 column"),
        ("a X O\nb O\nc Y B-X\n", "line 2: .* 2 column"),
        ("a O\nNew York B-X\nc O\n", "line 2: .*tabs"),
        ("a O\nb PER\nc B-X\n", "line 2: 'PER' is not a span tag"),
        ("red blue\ngreen pink\n", "`tag_column`"),
        ("one\ntwo\nthree\n", "no tags"),
        ("This is a plain sentence, with no tags at all.\n", "plain text"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("-DOCSTART- O\n", "no sentences"),
        (bytes(range(256)), "binary"),
        (b"PK\x03\x04\x14\0rest", "zip"),
        (gzip.compress(CLEAN.encode() * 50, mtime=0)[:-20], "gzip data is cut short"),
        ("é O\n".encode() + "é O\n".encode("latin-1"), "line 2: .*`encoding`"),
        ("é O\n".encode("latin-1") + "é O\n".encode(), "line 1: .*`encoding`"),
        ("très O\n".encode("latin-1") * 9 + "été O\n".encode(), "line 1: .*`encoding`"),
        ('{"tokens": ["a"], "tags": ["O"]}\n{"tokens": [', "line 2: not valid JSON"),
        ('{"tokens": ["a"], "tags": []}', "line 1: 1 tokens but 0 tags"),
        ('{"tokens": ["a"], "tags": [3]}', "line 1: .*list of strings"),
        ('{"tokens": ["\\ud800"], "tags": ["O"]}', "line 1: .*surrogate"),
        ("token,tag\na,O\nb,\n", "line 3: 'b' has no tag"),
        ("token,tag\na,O\n,,O\n", "line 3: 3 cells"),
        ('token,tag\n",O\nb,O\n",O\n', "line 2: not valid CSV"),
        (CONLLU + "4\tshort\n", "line 7: CoNLL-U"),
        (SAME["conll-2012"].replace("*)", "*"), "line 5: .*inside a LOC bracket"),
        ("( (S (NN dog))\n", "line 1: .*never closed"),
        ("( (S (DT a) (NN dog)\n (VP ran off)))\n", "line 2: 'ran' is not in a"),
        ("#New York B-X\na O\nb O\n", "line 1: .*tabs"),
        ('token,tag,note\na,O,"x\nb,O,\nc,O,y"\n', "line 2: .*swallows"),
        ("tokens,tags\na b c,O O\n", "line 2: 3 tokens but 2 tags"),
        ('tokens,tags\na b,"[0, 3]"\n', "line 2: .*numbers"),
    ],
)
def test_a_fault_is_named_with_its_file(write, content, message):
    with pytest.raises(UserError, match=f"sample.txt.*{message}"):
        seqtag.read(write(content))


def test_a_folder_and_a_missing_path_say_which(tmp_path):
    with pytest.raises(UserError, match="is a folder"):
        seqtag.read(tmp_path)
    with pytest.raises(UserError, match="no such file"):
        seqtag.read(tmp_path / "absent")


@pytest.mark.parametrize(
    "limit", ["LINE_CHARACTERS", "SENTENCE_TOKENS", *(n for n in vars(limits) if "CORPUS_" in n)]
)
def test_input_past_a_limit_is_refused(write, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(UserError, match=r"over (the limit of )?1 "):
        seqtag.read(write(CLEAN))


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("Ada left Oslo. She came back, later.\n", "text"),
        ("Ada left Oslo .\nShe came back , later .\n", "tokens"),
        ("Hello world\nGood morning\n", "text"),
        ("I like it\nI hate it\n", "text"),
        ("Pick a size, word, tag, and font.\nThen pay.\n", "text"),
        ("Fields: id, text, label, date\nFill them in\n", "text"),
        ("@ada_lee @bo_kim @cy_day\n", "text"),
        ("https://a.org/one https://a.org/two https://a.org/six\n", "text"),
        ("dog NN\nran VBD\n", "conll"),
        ("Ada\nleft\nOslo\n\nShe\nwent\n", "conll"),
        ('{"text": "Ada left."}\n', "jsonl"),
    ],
)
def test_unlabelled_formats_are_told_apart(write, content, format):
    assert seqtag.read(write(content), labelled=False).format == format


def test_prose_with_some_short_lines_is_not_taken_for_faulty_columns(write):
    content = "Late news\nBig win\nIt rained all day.\nWe all stayed at home.\nNo one came.\n"
    assert seqtag.read(write(content), labelled=None).format == "text"


def test_lower_case_tags_after_a_lemma_are_found_without_being_asked_for(write):
    corpus = seqtag.read(write("owls owl noun\nflew fly verb\nbats bat noun\n"), labelled=None)
    assert corpus == [Sentence(["owls", "flew", "bats"], ["noun", "verb", "noun"])]


def test_files_of_different_tasks_are_not_joined(write):
    with pytest.raises(UserError, match="has span tags"):
        read_all([write(CLEAN, "a"), write("dog NN\nran VBD\n", "b")])


def test_each_choice_is_logged_with_the_argument_that_overrides_it(write, caplog):
    path = write("België N B-LOC\nwint V O\nniet ADV O\n".encode("latin-1"))
    with caplog.at_level("INFO", "seqtag"):
        assert read_kept([path])[0].tokens[0] == "België"
    assert caplog.messages == [
        f"{path}: read as {seqtag.read(path).encoding}. `encoding` overrides this.",
        f"{path}: of several tag columns, column 3 is taken. `tag_column` picks another.",
    ]


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (b"dog 1\nran 2\n\nit 3\nsat 2\n", "--tag_column"),
        (b"The dog ran down the long road .\nIt sat by the old gate .\n", "--input_format"),
        ("Zoë B-PER\n".encode() * 9 + "Zoë B-PER\n".encode("latin-1"), "--encoding"),
    ],
)
def test_a_command_spells_the_way_out_as_its_flag(write, cli, content, flag):
    path = write(content)
    assert flag in cli("evaluate", f"--gold={path}", f"--predicted={path}", status=1).err


def test_an_experiments_error_that_offers_no_flag_is_unchanged(tmp_path):
    (tmp_path / "train").touch()
    with pytest.raises(UserError, match=r"train is empty\.$"):
        read_kept([tmp_path / "train"])
