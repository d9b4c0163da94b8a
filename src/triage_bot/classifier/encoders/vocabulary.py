"""Cutting the multilingual vocabulary to the alphabet of the languages served, which halves the encoder's memory."""

import json
import re
from pathlib import Path

from torch import nn

_FOREIGN_LETTER = re.compile(r"[^\W\d\x00-\xffœŒ]")


def trim_vocabulary(encoder: nn.Module, tokenizer: Path) -> None:
    """Drop the same pieces from the encoder and from the file of its Unigram tokenizer.

    A text in that alphabet is read exactly as before. Any other letter becomes the unknown token.
    """
    definition = json.loads(tokenizer.read_bytes())
    pieces = definition["model"]["vocab"]
    kept = [index for index, (piece, _) in enumerate(pieces) if not _FOREIGN_LETTER.search(piece)]
    definition["model"]["vocab"] = [pieces[index] for index in kept]
    for token in definition["added_tokens"]:
        token["id"] = kept.index(token["id"])
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(encoder.get_input_embeddings().weight[kept]))
    tokenizer.write_text(json.dumps(definition))
