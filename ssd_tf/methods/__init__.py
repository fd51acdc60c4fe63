"""From a checked job to a tagger: each method, and the ensembles and folds that wrap one."""
