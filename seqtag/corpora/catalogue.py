"""The named corpora: their files, terms and credit."""

from __future__ import annotations

from dataclasses import dataclass

from seqtag.corpora import download


@dataclass(frozen=True)
class Entry:
    """A corpus of named entities.

    Attributes:
        train, dev, test: Files in the data folder, each perhaps with ".gz" added. With no `dev`,
            a fixed tenth of `train` is held out.
        obtain: Where to get a corpus that cannot be downloaded.
        dropped_types: Entity types that the SSD paper turns into O.
        contains: A corpus whose sentences this one includes.
    """

    title: str
    train: str
    dev: str | None
    test: str
    credit: str
    terms: str
    language: str = "English"
    obtain: str = ""
    dropped_types: tuple[str, ...] = ()
    contains: str | None = None

    @property
    def files(self) -> dict[str, str]:
        """The files by split."""
        splits = {"train": self.train, "dev": self.dev, "test": self.test}
        return {split: file for split, file in splits.items() if file is not None}

    @property
    def downloadable(self) -> bool:
        """Whether every file has a pinned address."""
        return all(file in download.pinned() for file in self.files.values())


def _conll2002(language: str, prefix: str) -> Entry:
    return Entry(
        f"CoNLL-2002 {language} news",
        f"conll2002/{prefix}.train",
        f"conll2002/{prefix}.testa",
        f"conll2002/{prefix}.testb",
        credit="Tjong Kim Sang (2002)",
        terms="research use only",
        language=language,
    )


def _crossner(domain: str) -> Entry:
    return Entry(
        f"CrossNER {domain}",
        f"crossner/{domain}/train.txt",
        f"crossner/{domain}/dev.txt",
        f"crossner/{domain}/test.txt",
        credit="Liu, Xu, Yu, Dai, Ji, Cahyawijaya, Madotto and Fung (2021)",
        terms="MIT; text CC BY-SA",
    )


_MIT = "Liu, Pasupat, Wang, Cyphers and Glass (2013)"

CATALOGUE = {
    "ON": Entry(
        "OntoNotes 5.0 newswire",
        "ontonotes/nw.train.gold_conll",
        "ontonotes/nw.development.gold_conll",
        "ontonotes/nw.conll-2012-test.gold_conll",
        credit="Weischedel et al. (2013); split by Pradhan et al. (2013)",
        terms="LDC licence",
        obtain="Obtain it from the LDC (https://catalog.ldc.upenn.edu/LDC2013T19) and convert it "
        "to CoNLL-2012 format",
        dropped_types=("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"),
    ),
    "R1": Entry(
        "Ritter 2011 tweets",
        "ritter/train",
        "ritter/dev",
        "ritter/test",
        credit="Ritter, Clark, Mausam and Etzioni (2011); split by Lin and Lu (2018)",
        terms="no data licence stated",
    ),
    "GUM": Entry(
        "GUM 3.1 wiki texts",
        "gum/gum-train.conll",
        None,
        "gum/gum-test.conll",
        credit="Zeldes (2017) and the GUM annotators; split by Juan Diego Rodriguez",
        terms="CC BY 4.0; some texts non-commercial",
    ),
    "MM": Entry(
        "MIT Movie trivia queries",
        "mit_movie/trivia10k13train.bio",
        None,
        "mit_movie/trivia10k13test.bio",
        credit=_MIT,
        terms="no licence stated",
    ),
    "E": Entry(
        "CoNLL-2003 English news",
        "conll2003/eng.train",
        "conll2003/eng.testa",
        "conll2003/eng.testb",
        credit="Tjong Kim Sang and De Meulder (2003)",
        terms="Reuters licence",
        obtain="Get the Reuters text from NIST (https://trec.nist.gov/data/reuters/reuters.html) "
        "and build the files with the CoNLL-2003 shared task's scripts",
    ),
    "S": _conll2002("Spanish", "esp"),
    "D": _conll2002("Dutch", "ned"),
    **{f"crossner_{domain}": _crossner(domain) for domain in ("ai", "literature", "music")},
    "wnut17": Entry(
        "WNUT-17 emerging entities",
        "wnut17/wnut17train.conll",
        "wnut17/emerging.dev.conll",
        "wnut17/emerging.test.annotated",
        credit="Derczynski, Nichols, van Erp and Limsopatham (2017)",
        terms="CC BY 4.0",
        contains="R1",
    ),
    "mit_movie_eng": Entry(
        "MIT Movie simple queries",
        "mit_movie_eng/engtrain.bio.txt",
        None,
        "mit_movie_eng/engtest.bio.txt",
        credit=_MIT,
        terms="no licence stated",
    ),
    "mit_restaurant": Entry(
        "MIT Restaurant queries",
        "mit_restaurant/restauranttrain.bio",
        None,
        "mit_restaurant/restauranttest.bio",
        credit=_MIT,
        terms="no licence stated",
        obtain="Obtain it from the Spoken Language Systems group at MIT CSAIL",
    ),
}
