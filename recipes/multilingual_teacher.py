"""Run the multilingual teacher on single words, at half of the usual cost."""

from collections import defaultdict

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoModel, AutoTokenizer

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS_PER_BATCH, _N_SAMPLED = 768, 64


class Teacher:
    """The teacher, with the states of its two end marks fixed at their means.

    Those marks are half of the tokens of a word that stands alone. A word finds its translation
    as often without their own updates, but not without the marks.
    """

    def __init__(self) -> None:
        self.model = AutoModel.from_pretrained(TEACHER).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(TEACHER)

    def encode_words(self, words: list[str]) -> np.ndarray:
        return self.encode_ids(self.tokenizer(words, add_special_tokens=False)["input_ids"])

    @torch.no_grad()
    def encode_ids(self, words: list[list[int]]) -> np.ndarray:
        vectors = np.zeros((len(words), self.model.config.hidden_size), np.float16)
        rows_of_length = defaultdict(list)
        for row, ids in enumerate(words):
            rows_of_length[len(ids)].append(row)
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for length in rows_of_length.keys() - {0}:
            rows = rows_of_length[length]
            ids = torch.tensor([[first, *words[row], last] for row in rows])
            sample = self.model(ids[:: len(ids) // _N_SAMPLED + 1], output_hidden_states=True)
            ends = [states[:, [0, -1]].mean(dim=0) for states in sample.hidden_states[:-1]]
            batches = ids.split(_TOKENS_PER_BATCH // length + 1)
            vectors[rows] = torch.cat([self._run(batch, ends).half() for batch in batches])
        return vectors

    def _run(self, ids: torch.Tensor, ends: list[torch.Tensor]) -> torch.Tensor:
        def by_head(states: torch.Tensor) -> torch.Tensor:
            return states.unflatten(-1, (self.model.config.num_attention_heads, -1)).transpose(1, 2)

        states = self.model.embeddings(ids)[:, 1:-1]
        for layer, marks in zip(self.model.encoder.layer, ends, strict=True):
            attention = layer.attention.self
            keys, values = (
                by_head(torch.cat([linear(states), linear(marks).expand(len(ids), -1, -1)], dim=1))
                for linear in (attention.key, attention.value)
            )
            mixed = scaled_dot_product_attention(by_head(attention.query(states)), keys, values)
            states = layer.attention.output(mixed.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        return states.mean(dim=1)
