import http.client
import json
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
import requests

import seqtag
import ssd_tf
from seqtag.corpora import demo
from ssd_tf.integrations.service import api

TEXTS = [f"😀 {' '.join(s.tokens)}\r\n" for s in demo.entities("demo_news", "test")[:32]]


@pytest.fixture
def tagger(crf_model):
    return ssd_tf.load(crf_model)


def post(url, *texts):
    return requests.post(f"{url}/tag", json={"texts": texts}, timeout=60)


def answer_of(tagger, *texts):
    keys = ("label", "text", "start", "end", "confidence")
    documents = [
        {"text": d.text, "entities": [{key: getattr(e, key) for key in keys} for e in d.entities]}
        for d in tagger.extract(texts)
    ]
    return {"documents": documents}


def start_upload(url, length, *headers):
    """A connection that has sent a request's headers, and none of its body."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/tag", headers={"Content-Length": length, **dict(headers)})
    return connection


def test_texts_come_back_in_order_with_entities_at_their_code_points(serve, tagger):
    url, texts = serve(tagger), [TEXTS[0], "", " \n", "\ufeff\x00e\u0301 " + TEXTS[1]]
    answer = post(url, *texts).json()
    assert answer == answer_of(tagger, *texts)
    assert [document["text"] for document in answer["documents"]] == texts
    entities = [(d["text"], entity) for d in answer["documents"] for entity in d["entities"]]
    assert entities
    assert all(text[e["start"] : e["end"]] == e["text"] for text, e in entities)
    assert post(url).json() == {"documents": []}
    saved_on_windows = json.dumps({"texts": texts}, ensure_ascii=False).encode("utf-8-sig")
    assert requests.post(f"{url}/tag", saved_on_windows).json() == answer


def test_a_model_of_single_tokens_gives_each_with_no_confidence(serve):
    labelled = [seqtag.Sentence(["It", "ran"], ["PRON", "VERB"])]
    tagger = ssd_tf.train(target=labelled * 9, dev=labelled, method="crf", preset="smoke")
    [document] = post(serve(tagger), "It ran").json()["documents"]
    found = [(e["text"], e["label"], e["confidence"]) for e in document["entities"]]
    assert found == [("It", "PRON", None), ("ran", "VERB", None)]


def test_concurrent_clients_each_get_their_own_answer(serve, tagger):
    url = serve(tagger)
    with ThreadPoolExecutor(len(TEXTS)) as pool:
        answers = list(pool.map(lambda text: post(url, text).json(), TEXTS))
    assert answers == [answer_of(tagger, text) for text in TEXTS]


def test_a_bad_request_is_told_the_cause(serve, tagger):
    url = serve(tagger)
    for body, status, cause in [
        (b"", 400, "Invalid JSON"),
        (b'{"texts":\n["a",]}', 400, "trailing comma at line 2"),
        (b'{"texts": ["caf\xe9"]}', 400, "invalid unicode"),
        (b'{"texts": ["\\ud83d"]}', 400, "hex escape"),
        (b"[" * 1000, 400, "recursion limit"),
        (b'["a"]', 422, "The body: Input should be an object"),
        (b"{}", 422, "texts: Field required"),
        (b'{"texts": "a"}', 422, "texts: Input should be a valid array"),
        (b'{"texts": ["a", NaN]}', 422, "texts.1: Input should be a valid string"),
        (b'{"texts": [], "language": "de"}', 422, "language: Extra inputs are not permitted"),
    ]:
        response = requests.post(f"{url}/tag", body)
        assert response.status_code == status, body
        assert cause in response.json()["detail"]
    assert requests.get(f"{url}/tag").status_code == 405


@pytest.mark.parametrize("send", [bytes, lambda body: iter([body[:60], body[60:]])])
def test_the_size_limit_is_exact_with_or_without_a_declared_length(serve, tagger, send):
    url, body = serve(tagger, max_bytes=100), b'{"texts": []}'
    assert requests.post(f"{url}/tag", send(body.ljust(100))).status_code == 200
    refusal = requests.post(f"{url}/tag", send(body.ljust(101)))
    assert refusal.status_code == 413
    assert "larger than 100 bytes" in refusal.json()["detail"]


def test_a_client_that_closes_its_connection_still_sees_the_refusal(serve, tagger):
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(f"{serve(tagger)}/tag", bytes(10_000_000))


def test_no_body_is_awaited_if_too_large_nor_for_ever(serve, tagger, monkeypatch):
    monkeypatch.setattr(api, "UPLOAD_SECONDS", 0.05)
    url = serve(tagger)
    assert start_upload(url, 10**12).getresponse().status == 413
    assert start_upload(url, 10).getresponse().status == 408


def test_overload_is_refused_while_health_answers_and_it_passes(serve, tagger, monkeypatch):
    url, busy, free = serve(tagger, max_waiting=1), threading.Event(), threading.Event()

    def held(texts, extract=tagger.extract, **options):
        busy.set()
        free.wait(60)
        return extract(texts, **options)

    monkeypatch.setattr(tagger, "extract", held)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(post, url, "a")
        busy.wait(60)
        others = [pool.submit(post, url, text) for text in "bc"]
        refusal, health = next(as_completed(others)).result(), requests.get(f"{url}/health")
        free.set()
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
    assert health.status_code == 200
    assert sorted(each.result().status_code for each in [first, *others]) == [200, 200, 503]
    assert post(url, "d").status_code == 200


def test_it_describes_itself_and_has_no_page_that_loads_from_elsewhere(serve, tagger):
    url = serve(tagger)
    types = [tag[2:] for tag in tagger.tag_sets["target"] if tag.startswith("B-")]
    health = requests.get(f"{url}/health").json()
    assert health == {"status": "ok", "method": "crf", "labels": types}
    assert requests.head(f"{url}/health").status_code == 200
    paths = requests.get(f"{url}/openapi.json").json()["paths"]
    assert paths.keys() == {"/tag", "/health"}
    operation = paths["/tag"]["post"]
    assert operation["responses"].keys() == {"200", "400", "408", "413", "422", "503"}
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    assert post(url, *schema["properties"]["texts"]["examples"][0]).status_code == 200
    assert "default-src 'none'" in requests.get(url).headers["Content-Security-Policy"]
    assert [requests.get(f"{url}/{page}").status_code for page in ("docs", "redoc")] == [404, 404]
