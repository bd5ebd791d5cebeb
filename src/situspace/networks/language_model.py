"""A frozen language model embeds a text as one vector, by pooling the states of one layer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from situspace.errors import SituspaceError
from situspace.networks.model_files import model_folder, using
from situspace.networks.spec import Structure

PROBE = "The embedding of this text identifies a model."
_BATCH_SIZE = 64
_NOT_LOADED = "cannot be loaded by transformers, without code of its own"
_POOLINGS = {
    "mean": lambda states: states.mean(1),
    "last": lambda states: states[:, -1],
    "first": lambda states: states[:, 0],
}


class LanguageModel:
    """This class loads a model's tokenizer and settings at once, and its weights when needed."""

    def __init__(self, structure: Structure) -> None:
        self._structure, self._name = structure, str(structure.model)
        self._folder = model_folder(structure)
        with using(self._name, _NOT_LOADED):
            from transformers import AutoConfig, AutoTokenizer, logging

            logging.set_verbosity_error()
            logging.disable_progress_bar()
            self._config = AutoConfig.from_pretrained(self._folder, trust_remote_code=False)
            self._tokenizer = AutoTokenizer.from_pretrained(self._folder, trust_remote_code=False)
            layers = self._config.num_hidden_layers
        # Without its files, a tokenizer is made all the same, with nothing but special tokens.
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise SituspaceError(f"{self._name} lacks the files of its tokenizer")
        if not -layers - 1 <= structure.layer <= layers:
            raise SituspaceError(
                f"{self._name} has the layers 0 (its input) to {layers}, not {structure.layer}"
            )

    def unknown_words(self, words: Sequence[str]) -> list[str]:
        """Return the words that the tokenizer reads, wholly or in part, as its unknown token."""
        tokens = self._tokenizer(list(words), add_special_tokens=False)["input_ids"]
        unknown = self._tokenizer.unk_token_id
        return [word for word, ids in zip(words, tokens, strict=True) if unknown in ids or not ids]

    @cached_property
    def _encoder(self) -> Any:
        from transformers import AutoModel

        options = {"trust_remote_code": False, "dtype": torch.float32}
        with using(self._name, _NOT_LOADED), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            if self._structure.random_weights:
                model = AutoModel.from_config(self._config, **options)
            else:
                model, loading = AutoModel.from_pretrained(
                    self._folder, use_safetensors=True, output_loading_info=True, **options
                )
                # transformers would fill these with random numbers. The pooler is not used.
                if missing := sorted(k for k in loading["missing_keys"] if "pooler" not in k):
                    raise SituspaceError(f"{self._name} lacks weights, such as {missing[0]}")
        return (model.get_encoder() if self._config.is_encoder_decoder else model).eval()

    @torch.no_grad()
    def embed(
        self, texts: Sequence[str], report: Callable[[int], None] = lambda done: None
    ) -> np.ndarray:
        """Return the embeddings as texts × width, and `report` how many are done as it goes."""
        tokens = self._tokenizer(list(texts))["input_ids"]
        by_length = defaultdict(list)  # a batch of one length needs no padding
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors: dict[int, np.ndarray] = {}
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH_SIZE):
                batch = rows[start : start + _BATCH_SIZE]
                ids = torch.tensor([tokens[row] for row in batch])
                with using(self._name, f'cannot embed "{texts[batch[0]]}"'):
                    layers = self._encoder(
                        ids, attention_mask=torch.ones_like(ids), output_hidden_states=True
                    ).hidden_states
                pooled = _POOLINGS[self._structure.pooling](layers[self._structure.layer])
                vectors.update(zip(batch, pooled.numpy().copy(), strict=True))
                report(len(vectors))
        return np.array([vectors[row] for row in range(len(texts))])


class Embeddings:
    """This class gives the embeddings of a table, and runs the model only for other texts."""

    def __init__(self, structure: Structure, table: pd.DataFrame | None = None) -> None:
        self._structure = structure
        self._known: dict[str, np.ndarray] = {}
        if table is not None:
            self._known = dict(zip(table["text"], table["embedding"], strict=True))

    @cached_property
    def _model(self) -> LanguageModel:
        return LanguageModel(self._structure)

    def of(self, texts: Sequence[str]) -> torch.Tensor:
        if new := list(dict.fromkeys(text for text in texts if text not in self._known)):
            self._known.update(zip(new, self._model.embed(new), strict=True))
        return torch.from_numpy(np.array([self._known[text] for text in texts]))
