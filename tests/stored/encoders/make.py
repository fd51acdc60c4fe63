"""Makes the tiny random encoders here, and records what transformers computes with each.

It needs PyTorch and transformers 4, as in the benchmark's environment.
"""

import json
import os
from pathlib import Path

import tokenizers
import torch
import transformers

HERE = Path(__file__).parent
SENTENCES = [["Ada", "Lovelace", "doesn't", "live", "in", "Zürich", "."], ["unbelievable"]]
TEXT = ["Ada Lovelace doesn't live in Zürich.", "abcdefghijklmnopqrstuvwxyz 0123456789 ?"] * 3
SIZES = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 320}


def tokenizer(family):
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    if family == "roberta":
        made = tokenizers.ByteLevelBPETokenizer()
        made.train_from_iterator(TEXT, 280, special_tokens=special)
    elif family == "xlm-roberta":
        made = tokenizers.SentencePieceUnigramTokenizer()
        made.train_from_iterator(TEXT, 70, special_tokens=special, unk_token="<unk>")
    else:
        made = tokenizers.BertWordPieceTokenizer(lowercase=False, unk_token="<unk>")
        made.train_from_iterator(TEXT, 100, special_tokens=special)
    made.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return made


def expected(name):
    """Each word's mean over its pieces, and over the blocks that `PretrainedEncoder` takes."""
    model = transformers.AutoModel.from_pretrained(name).eval()
    file = transformers.utils.cached_file(name, "tokenizer.json")
    split, rows = tokenizers.Tokenizer.from_file(file), []
    split.no_padding()
    if model.config.model_type == "roberta":
        split.pre_tokenizer.add_prefix_space = True
    for words in SENTENCES:
        pieces = split.encode(words, is_pretokenized=True)
        states = model(torch.tensor([pieces.ids]), output_hidden_states=True).hidden_states
        first, last = {3: (2, 3), 6: (3, 5)}[len(states) - 1]
        mean = torch.cat(states[first : last + 1]).mean(0)
        for word in range(len(words)):
            own = [owner == word for owner in pieces.word_ids]
            rows.append([round(x, 5) for x in mean[own].mean(0)[:8].tolist()])
    return rows


if __name__ == "__main__":
    os.chdir(HERE)
    families = ["bert", "distilbert", "roberta", "xlm-roberta"]
    for family in families:
        torch.manual_seed(0)
        inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 12}
        config = transformers.AutoConfig.for_model(
            family, max_position_embeddings=42, **SIZES, **inner
        )
        kind = transformers.AutoModel if family == "bert" else transformers.AutoModelForMaskedLM
        model = kind.from_config(config)
        for weight in model.parameters():
            weight.data += 0.3 * torch.randn_like(weight)
        model.to(torch.bfloat16 if family == "distilbert" else torch.float32).save_pretrained(
            family
        )
        tokenizer(family).save(f"{family}/tokenizer.json", pretty=False)
    names = [*families, "sentence-transformers/all-MiniLM-L6-v2"]
    answers = {"sentences": SENTENCES, **{name: expected(name) for name in names}}
    Path("expected.json").write_text(json.dumps(answers) + "\n")
