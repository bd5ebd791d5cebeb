"""A frozen language model embeds a text as one vector, by pooling the states of one layer."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from situspace.errors import SituspaceError
from situspace.networks.model_files import SHIFTED_TYPES, model_folder, using
from situspace.networks.spec import Structure

PROBE = "The embedding of this text identifies a model."
_BATCH_SIZE = 64
_NOT_LOADED = "cannot be loaded by transformers, without code of its own"


def _weighted_mean(states: torch.Tensor) -> torch.Tensor:
    """Weigh each token by its position, counted from 1 (Muennighoff 2022)."""
    positions = torch.arange(1.0, states.shape[1] + 1)
    return positions @ states / positions.sum()


_POOLINGS = {
    "mean": lambda states: states.mean(1),
    "last": lambda states: states[:, -1],
    "first": lambda states: states[:, 0],
    "max": lambda states: states.amax(1),
    "weighted_mean": _weighted_mean,
    "mean_sqrt": lambda states: states.sum(1) / states.shape[1] ** 0.5,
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
            # In a model that also sees or hears, or has a decoder, the part that reads counts.
            text = getattr(self._config, "encoder", self._config).get_text_config()
            self._layers = layers = text.num_hidden_layers
        self._is_shifted = self._config.model_type in SHIFTED_TYPES
        # Without its files, a tokenizer is made all the same, with nothing but special tokens.
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise SituspaceError(f"{self._name} lacks the files of its tokenizer")
        if not -layers - 1 - self._is_shifted <= structure.layer <= layers:
            raise SituspaceError(
                f"{self._name} has the layers 0 (its input) to {layers}, not {structure.layer}"
            )

    def require_words(self, words: Sequence[str]) -> None:
        """Refuse a tokenizer that cannot read one of the words, or cannot tell two apart."""
        with using(self._name, "cannot tokenize the words"):
            tokens = self._tokenizer(list(words), add_special_tokens=False)["input_ids"]
        first: dict[tuple[int, ...], str] = {}
        for word, ids in zip(words, tokens, strict=True):
            if not ids or self._tokenizer.unk_token_id in ids:
                fault = f"does not know the word '{word}'"
            elif (other := first.setdefault(tuple(ids), word)) != word:
                fault = f"cannot tell '{other}' from '{word}'"
            else:
                continue
            raise SituspaceError(
                f"the tokenizer of {self._name} {fault}: choose another model, or another word"
            )

    @cached_property
    def _encoder(self) -> Any:
        """Return the part of the model that reads a text."""
        from transformers import MODEL_FOR_TEXT_ENCODING_MAPPING as ENCODERS
        from transformers import AutoModel, AutoModelForTextEncoding

        config, is_random = self._config, self._structure.random_weights
        # A seed's random weights are drawn for the whole model, and so depend on its decoder.
        alone = type(config) in ENCODERS and not (is_random and config.is_encoder_decoder)
        kind: Any = AutoModelForTextEncoding if alone else AutoModel
        loading: dict[str, Any]
        options = {"trust_remote_code": False, "dtype": torch.float32}
        with using(self._name, _NOT_LOADED), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(self._structure.weights_seed or 0))
            if is_random:
                model, loading = kind.from_config(config, **options), {}
            else:
                model, loading = kind.from_pretrained(
                    self._folder, use_safetensors=True, output_loading_info=True, **options
                )
            decodes = "decoder_input_ids" in inspect.signature(model.forward).parameters
            encoder = model.get_encoder() if decodes else model
        # transformers has filled these with random numbers.
        absent = loading.get("missing_keys", [])
        unused = ("pooler", "decoder.") if decodes else ("pooler",)
        if missing := sorted(k for k in absent if not any(u in k for u in unused)):
            raise SituspaceError(f"{self._name} lacks weights, such as {missing[0]}")
        return encoder.eval()

    def _states(self, ids: torch.Tensor) -> torch.Tensor:
        """Return the states of the trial's layer, as texts × tokens × width."""
        layer = self._structure.layer
        if layer < -self._layers - 1:
            return self._encoder.get_input_embeddings()(ids)
        given = self._encoder(ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
        if layer != -1 and len(given.hidden_states) != self._layers + 1:
            raise SituspaceError(
                f"{self._name} gives {len(given.hidden_states)} states for {self._layers} layers, "
                "so only its last can be read: leave out `layer`"
            )
        return given.hidden_states[layer]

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
                    pooled = _POOLINGS[self._structure.pooling](self._states(ids))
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
