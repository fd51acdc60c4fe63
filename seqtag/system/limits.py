"""Limits on input size. Past one, the input is refused; just under it, 4 GB of memory is enough."""

LINE_CHARACTERS = 16_000_000
TEXT_CHARACTERS = 16_000_000  # Of a text that cannot be held in parts, such as a record's.
SENTENCE_TOKENS = 1_000_000
DOCUMENT_CHARACTERS = 1_000_000  # A longer text file is not refused, but held a part at a time.
EXPORT_BYTES = 100_000_000  # Of doccano's ZIP, unpacked. All of it is held in memory.
TAGS = 1_000  # A CRF's cost grows with the square of this.
NAME_LIST_CHARACTERS = 20_000_000  # Of a gazetteer, which the model keeps in memory.

# Of a file that is read whole. Streams have no such limits.
CORPUS_CHARACTERS = 200_000_000
CORPUS_LINES = 10_000_000
CORPUS_TOKENS = 8_000_000
CORPUS_SENTENCES = 500_000

# A compressed file may unpack to this many bytes, or to this many times its size if that is more.
UNPACKED_BYTES, UNPACKED_TIMES = 50_000_000, 100
HELD_XML_BYTES = 100_000_000  # Of the parts of an Office file that cannot be streamed.

HTML_TAGS = 2_000_000  # Each takes time to parse, however little text the page has.
MESSAGE_BYTES = 100_000_000  # Of an e-mail with its attachments.
NESTING = 10  # Of attachments inside attachments.
CONFINED_BYTES, CONFINED_SECONDS = 1_000_000_000, 300  # What reading one PDF may take.
