import json
import pickle

import pytest

import seqtag
import ssd_tf
from seqtag.formats.files import Files
from seqtag.tagging import route

TEXT = (
    "\n🌧 Rain.\r\n\r\n  Shares of Bakocorp fell on Monday after long and bitter talks in the\n"
    "city of Port Zuri. Prices\x0cwere steady.\u2028Dr. Lee left.\n \n"
)
RECORDS = [{"id": "a", "text": TEXT, "text_start": 7}, {"text": ""}, {"tokens": ["Bakocorp"]}]
TASK = {"text": "Ada ran. Bo", "tokens": [{"text": word} for word in ("Ada", "ran", ".", "Bo")]}
FILES = {
    "notes.txt": TEXT * 3,
    "records.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "sheet.csv": f'id,text,desk\n1,"{TEXT}",north\n2,,south\n',
    "columns.conll": "Bakocorp\tNNP\tB-ORG\nfell\tVBD\tO\n\n" * 5,
    "task.jsonl": json.dumps(TASK | {"spans": [], "answer": "accept", "_input_hash": 1}),
}


@pytest.mark.parametrize("documents", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_small_parcels_in_another_process_give_what_each_text_gives_alone(
    crf_model, write, monkeypatch, name, documents
):
    monkeypatch.setattr(route, "_PARCEL_CHARACTERS", 50)
    monkeypatch.setattr(route, "_PASSAGE_CHARACTERS", 20)
    tagger, paths = ssd_tf.load(crf_model), [str(write(FILES[name], name))]

    def elsewhere(each):
        for parcel in each:
            yield pickle.loads(pickle.dumps(tagger.tag_parcel(pickle.loads(pickle.dumps(parcel)))))

    def described(sentences):
        return [(s.tokens, s.tags, s.entities, s.text_start, s.line) for s in sentences]

    found = route.predicted(Files(paths, documents=documents), elsewhere)
    views = (each.sentences for each in Files(paths, documents=documents))
    wanted = [described(tagger.annotate(view)) for view in views]
    assert [described(document.sentences) for document in found] == wanted


@pytest.mark.parametrize("name", ["notes.txt", "sheet.csv"])
def test_reading_leaves_raw_text_for_the_workers_to_split(write, name):
    documents = list(Files([str(write(FILES[name], name))]))
    assert any(document.text for document in documents)
    assert not any(document.tokenised for document in documents)


def test_offsets_point_into_the_text_that_was_given(crf_model):
    tagger, text = ssd_tf.load(crf_model), TEXT * 2
    entities = [e for sentence in tagger.annotate(seqtag.tokenise(text)) for e in sentence.entities]
    assert max(entity.start for entity in entities) > len(TEXT)
    assert [text[e.start : e.end] for e in entities] == [e.text for e in entities]
    assert [e.span for e in next(tagger.extract([text])).entities] == [e.span for e in entities]
