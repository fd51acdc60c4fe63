from pathlib import Path

from seqtag.system.progress import Progress
from seqtag.tagging import places
from seqtag.tagging.places import Places


def test_a_part_has_its_own_files_and_title_and_shares_the_cache():
    seen = []
    whole = Places(Path("run/state.safetensors"), Path("curves"), Path("cache"), seen.append)
    part = whole.part("network2", ".safetensors").titled("{} 2 of 3").part("source")
    assert part.checkpoint == Path("run/state.network2.source")
    assert (part.log_dir, part.cache) == (Path("curves/network2/source"), Path("cache"))
    part.titled("source {}").progress(Progress("training", 1, 2))
    assert seen == [Progress("source training 2 of 3", 1, 2)]
    assert Places().part("source").with_time(0.5) == Places()


def test_a_part_gets_its_share_of_the_time_that_is_left(monkeypatch):
    monkeypatch.setattr(places, "monotonic", lambda: 100.0)
    whole = Places(deadline=140.0)
    assert whole.with_time(0.25).deadline == 110
    assert [each.is_late() for each in (Places(), whole, whole.with_time(0))] == [
        False,
        False,
        True,
    ]
