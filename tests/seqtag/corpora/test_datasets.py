import hashlib
import http.server
import os
import ssl
import stat
import threading

import pytest
import trustme

from seqtag import Sentence, UserError
from seqtag.corpora import demo, download, splits
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset, MissingCorpus, read_labelled
from seqtag.text import schemes

BODY = b"Ada B-PER\nleft O\n\n" * 20


@pytest.fixture
def server(monkeypatch, request):
    """A mirror on the loopback address, which serves `BODY` for every file of R1."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            usual = 404 if httpd.fault == "absent" else 200
            self.send_response(httpd.statuses.pop(0) if httpd.statuses else usual)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write({"cut": BODY[:50], "corrupt": BODY[::-1]}.get(httpd.fault, BODY))

        def log_message(self, *_):
            pass

    httpd = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    httpd.fault, httpd.requests, httpd.statuses = None, [], []
    if (scheme := getattr(request, "param", "http")) == "https":
        httpd.authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        httpd.authority.issue_cert("127.0.0.1").configure_cert(context)
        httpd.socket = context.wrap_socket(httpd.socket, server_side=True)
    monkeypatch.setattr("urllib3.Retry.get_backoff_time", lambda self: 0)
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("SSD_TF_MIRROR", f"{scheme}://127.0.0.1:{httpd.server_port}")
    for file in CATALOGUE["R1"].files.values():
        monkeypatch.setitem(download.pinned()[file], "sha256", hashlib.sha256(BODY).hexdigest())
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def test_an_open_corpus_downloads_once_from_its_pinned_address(server, tmp_path):
    assert len(Dataset("R1", tmp_path).train()) == 20
    assert len(Dataset("r1", tmp_path).test()) == 20
    files = CATALOGUE["R1"].files.values()
    assert server.requests == [f"/{download.pinned()[file]['address']}" for file in files]


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "cut off"), ("corrupt", "checksum"), ("absent", "404")]
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(server, tmp_path, fault, message):
    server.fault = fault
    with pytest.raises(UserError, match=message):
        Dataset("R1", tmp_path).fetch()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(server.requests) == 1
    server.fault = None
    assert len(Dataset("R1", tmp_path).dev()) == 20


def test_passing_server_errors_are_retried_and_lasting_ones_are_named(server, tmp_path):
    server.statuses = [503] * 5
    with pytest.raises(UserError, match="answered 503"):
        download.fetch(CATALOGUE["R1"].train, tmp_path)
    server.statuses = [503, 429, 500, 502]
    assert download.fetch(CATALOGUE["R1"].train, tmp_path).read_bytes() == BODY
    assert len(server.requests) == 10


@pytest.mark.skipif(os.name != "posix", reason="needs a umask")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_fetched_file_has_the_mode_of_the_umask(server, tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        file = download.fetch(CATALOGUE["R1"].train, tmp_path)
    finally:
        os.umask(before)
    assert stat.S_IMODE(file.stat().st_mode) == mode


@pytest.mark.parametrize("server", ["https"], indirect=True)
def test_an_untrusted_certificate_is_named_and_the_way_out_works(server, tmp_path, monkeypatch):
    with pytest.raises(UserError, match=r"TLS.*certificate verify failed.*REQUESTS_CA_BUNDLE"):
        Dataset("R1", tmp_path).fetch()
    server.authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    assert len(Dataset("R1", tmp_path).train()) == 20


def test_a_data_folder_that_cannot_be_written_is_named(server, write):
    with pytest.raises(UserError, match=r"Cannot write .*`data_dir`"):
        Dataset("R1", write("a file", "taken")).fetch()


@pytest.mark.parametrize(("name", "owner"), [("ON", "LDC2013T19"), ("E", "NIST")])
def test_a_licensed_corpus_is_never_downloaded(server, tmp_path, name, owner):
    with pytest.raises(MissingCorpus, match=f"{owner}.*Put .* in "):
        Dataset(name, tmp_path).fetch()
    assert not server.requests


def test_ontonotes_is_read_from_its_tree_with_the_papers_types(write, tmp_path):
    document = "d 0 0 Ada NNP * - - - - (PERSON) -\nd 0 1 today NN * - - - - (DATE) -\n"
    for split in ("train", "development", "conll-2012-test"):
        for name in ("nw/wsj/00/wsj_0001", "nw/p2.5_c2e/00/p2.5_c2e_0001", "bc/cnn/00/cnn_0001"):
            write(document, f"ontonotes/data/{split}/data/english/annotations/{name}.gold_conll")
    assert Dataset("ON", tmp_path).test() == [Sentence(["Ada", "today"], ["B-PERSON", "O"])]


def test_ontonotes_is_read_from_two_column_files(write, tmp_path):
    for split in ("train", "dev", "test"):
        write("Ada B-PERSON\ntoday B-DATE\n", f"ontonotes/onto.{split}.ner")
    assert Dataset("ON", tmp_path).dev() == [Sentence(["Ada", "today"], ["B-PERSON", "O"])]


def test_a_named_source_keeps_the_types_that_the_paper_drops(write, tmp_path):
    for split in ("train", "dev", "test"):
        write("Ada B-PERSON\ntoday B-DATE\n", f"ontonotes/onto.{split}.ner")
    assert read_labelled(["ON"], tmp_path, names=True)[0].tags == ["B-PERSON", "B-DATE"]


def test_a_folder_without_dev_holds_out_a_tenth(write, tmp_path):
    write(BODY, "mine/train.conll")
    with pytest.raises(UserError, match="no test file"):
        Dataset("mine", tmp_path)
    write(BODY, "mine/test.conll")
    corpus = Dataset("mine", tmp_path)
    assert (len(corpus.train()), len(corpus.dev())) == (18, 2)


def test_fractions_are_fixed_and_nested():
    items = list(range(100))
    tenth, fifth = splits.subset(items, 0.1), splits.subset(items, 0.2)
    assert len(fifth) == 20
    assert set(tenth) < set(fifth)
    assert tenth == [11, 18, 39, 50, 52, 54, 65, 83, 87, 92]  # Results rest on this choice.
    assert sorted(sum(splits.scattered_tenth(items), [])) == items  # noqa: RUF017


@pytest.mark.parametrize("name", demo.ENTITY_CORPORA)
def test_demo_test_names_are_unseen(name):
    def names(split):
        sentences = demo.entities(name, split)
        return {tuple(s.tokens[a:b]) for s in sentences for _, a, b in schemes.spans(s.tags)}

    assert names("test")
    assert not names("test") & (names("train") | names("dev"))
