import dataclasses
import json
import pickle

import pytest

import ssd_tf
from seqtag.tagging import parcels
from seqtag.tagging.inputs import Inputs
from seqtag.text.splitting import Splitting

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
def test_sentences_come_back_as_if_read_and_tagged_in_place(
    crf_model, write, monkeypatch, name, documents
):
    monkeypatch.setattr(parcels, "_CHARACTERS", 50)
    tagger, rules, paths = ssd_tf.load(crf_model), Splitting(), [str(write(FILES[name], name))]

    def elsewhere(each):
        for parcel in each:
            tagged = parcels.tag(tagger, pickle.loads(pickle.dumps(parcel)), rules)
            yield pickle.loads(pickle.dumps(tagged))

    def described(sentences):
        sentences = list(sentences)
        owners = [id(sentence.document) for sentence in sentences]
        return list(map(dataclasses.asdict, sentences)), list(map(owners.index, owners))

    items = Inputs(paths, language=parcels.deferring(rules), documents=documents)
    wanted = tagger.annotate(Inputs(paths, language=rules, documents=documents))
    assert described(parcels.annotate(items, elsewhere)) == described(wanted)


@pytest.mark.parametrize("name", ["notes.txt", "sheet.csv"])
def test_reading_leaves_raw_text_for_the_workers_to_split(write, name):
    items = list(Inputs([str(write(FILES[name], name))], language=parcels.deferring(Splitting())))
    assert any(item.text for item in items)
    assert not any(item.tokens for item in items)
