"""One module for each file format. `seqtag.reading` and `seqtag.writing` choose among them."""
