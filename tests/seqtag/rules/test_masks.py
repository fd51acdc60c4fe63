from seqtag import Document
from seqtag.rules import masks


def test_a_surname_with_a_mark_in_it_gets_its_owners_pseudonym():
    names = ["Mr. Sam O'Hara", "O’HARA", "Eva Lind-Berg", "Lind-Berg", "Berg.pdf", "Berg"]
    text = "; ".join(names)
    starts = [sum(len(name) + 2 for name in names[:i]) for i in range(len(names))]
    spans = [(at, at + len(name), "person") for at, name in zip(starts, names, strict=True)]
    hidden = Document(text, entities=spans).entities
    copy = masks.Masks(masks.PSEUDONYM).replaced(text, hidden, masks.full_names(hidden))
    assert [mask.text[-2] for mask in copy.entities] == list("112232")
