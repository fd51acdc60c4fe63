"""The network that the layers make up, its pretrained inputs, and the tagger that runs it."""
