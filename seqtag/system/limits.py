"""Limits on input size. Each is far above real use; past it, the input is refused."""

LINE_CHARACTERS = 16_000_000
SENTENCE_TOKENS = 1_000_000
CORPUS_CHARACTERS = 2_000_000_000  # Of a file that is read whole. Streams have no such limit.
DOCUMENT_CHARACTERS = 1_000_000  # A longer text file is not refused, but held a part at a time.
EXPORT_BYTES = 100_000_000  # Of doccano's ZIP, unpacked. All of it is held in memory.
TAGS = 1_000  # A CRF's cost grows with the square of this.
NAME_LIST_CHARACTERS = 100_000_000  # Of a gazetteer, which the model keeps in memory.
