"""The Transformer of Dinu et al. (2024, A.1.2) and the BiLSTM of Cristea et al. (2021, 2.1)."""

import copy
import math
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.model_selection import train_test_split
from sklearn.utils.validation import check_is_fitted
from torch import nn

from ...text.alignment import Pair, remove_gaps
from ..estimators import PairClassifier
from .cristea import get_alignment

PADDING_INDEX = 0
UNKNOWN_INDEX = 1
RESERVED_INDEX_COUNT = 2
CLASS_COUNT = 2

MAX_EPOCH_COUNT = 50
MAX_EPOCHS_WITHOUT_IMPROVEMENT = 5
TRAINING_BATCH_SIZE = 64
INFERENCE_BATCH_SIZE = 256
#: The fraction of the training rows that is held out for early stopping. Neither paper states it.
VALIDATION_FRACTION = 0.1

TRANSFORMER_EMBEDDING_SIZE = 200
TRANSFORMER_HEAD_COUNT = 8
TRANSFORMER_LAYER_COUNT = 4
TRANSFORMER_DROPOUT = 0.2
#: The base of the wavelengths of the sinusoidal position encoding.
POSITION_ENCODING_BASE = 10_000

LSTM_EMBEDDING_SIZE = 16
#: For each direction.
LSTM_HIDDEN_SIZE = 32
LSTM_ATTENTION_SIZE = 32
LSTM_DROPOUT = 0.1


class _TransformerModule(nn.Module):
    """A Transformer encoder that classifies a sequence by the state of its first token."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(
            vocabulary_size, TRANSFORMER_EMBEDDING_SIZE, padding_idx=PADDING_INDEX
        )
        self.dropout = nn.Dropout(TRANSFORMER_DROPOUT)
        layer = nn.TransformerEncoderLayer(
            d_model=TRANSFORMER_EMBEDDING_SIZE,
            nhead=TRANSFORMER_HEAD_COUNT,
            dim_feedforward=TRANSFORMER_EMBEDDING_SIZE,
            batch_first=True,
        )
        self.encoder = nn.TransformerEncoder(
            layer, num_layers=TRANSFORMER_LAYER_COUNT, enable_nested_tensor=False
        )
        self.output = nn.Linear(TRANSFORMER_EMBEDDING_SIZE, CLASS_COUNT)

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        """Return logits of shape (n_pairs, 2) for `token_ids` of shape (n_pairs, n_tokens)."""
        position_encoding = _encode_positions(token_ids.shape[1], TRANSFORMER_EMBEDDING_SIZE)
        inputs = self.dropout(self.embedding(token_ids) + position_encoding.to(token_ids.device))
        states = self.encoder(inputs, src_key_padding_mask=token_ids == PADDING_INDEX)
        logits: torch.Tensor = self.output(states[:, 0])
        return logits


def _encode_positions(token_count: int, embedding_size: int) -> torch.Tensor:
    """Return the sinusoidal position encoding, of shape (token_count, embedding_size)."""
    even_dimensions = torch.arange(0, embedding_size, 2)
    frequencies = torch.exp(even_dimensions * -math.log(POSITION_ENCODING_BASE) / embedding_size)
    angles = torch.arange(token_count)[:, None] * frequencies
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(start_dim=1)


class _BiLSTMModule(nn.Module):
    """A bidirectional LSTM that classifies a sequence by its attention-pooled states."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        state_size = 2 * LSTM_HIDDEN_SIZE
        self.embedding = nn.Embedding(
            vocabulary_size, LSTM_EMBEDDING_SIZE, padding_idx=PADDING_INDEX
        )
        self.dropout = nn.Dropout(LSTM_DROPOUT)
        self.lstm = nn.LSTM(
            LSTM_EMBEDDING_SIZE, LSTM_HIDDEN_SIZE, batch_first=True, bidirectional=True
        )
        self.attention = nn.Sequential(
            nn.Linear(state_size, LSTM_ATTENTION_SIZE), nn.Tanh(), nn.Linear(LSTM_ATTENTION_SIZE, 1)
        )
        self.output = nn.Linear(state_size, CLASS_COUNT)

    def forward(self, token_ids: torch.Tensor) -> torch.Tensor:
        """Return logits of shape (n_pairs, 2) for `token_ids` of shape (n_pairs, n_tokens)."""
        is_padding = token_ids == PADDING_INDEX
        lengths = (~is_padding).sum(dim=1).cpu()
        packed_inputs = nn.utils.rnn.pack_padded_sequence(
            self.dropout(self.embedding(token_ids)), lengths, batch_first=True, enforce_sorted=False
        )
        packed_states, _ = self.lstm(packed_inputs)
        states, _ = nn.utils.rnn.pad_packed_sequence(packed_states, batch_first=True)
        attention_scores = self.attention(states).masked_fill(is_padding[..., None], -math.inf)
        pooled_states = (attention_scores.softmax(dim=1) * states).sum(dim=1)
        logits: torch.Tensor = self.output(self.dropout(pooled_states))
        return logits


class _TorchClassifier(PairClassifier):
    """Trains `module_class` with Adam and early stopping, on a GPU if one is available."""

    module_class: ClassVar[type[nn.Module]]
    learning_rate: ClassVar[float]
    #: Multiplies the learning rate after each epoch without improvement.
    learning_rate_decay: ClassVar[float]

    def __init__(self, phonemic: bool = False, random_state: int = 0) -> None:
        self.phonemic = phonemic
        self.random_state = random_state

    def _tokenize_pair(self, pair: Pair) -> list[str]:
        """Return the module's input sequence for `pair`."""
        raise NotImplementedError

    def fit(self, X: Sequence[Pair], y: ArrayLike) -> Self:
        labels = self._encode_labels(X, y)
        tokens = sorted({token for pair in X for token in self._tokenize_pair(pair)})
        self.vocabulary_ = {
            token: index for index, token in enumerate(tokens, start=RESERVED_INDEX_COUNT)
        }
        self.device_ = "cuda" if torch.cuda.is_available() else "cpu"
        training_rows, validation_rows = train_test_split(
            np.arange(len(X)),
            test_size=max(round(VALIDATION_FRACTION * len(X)), CLASS_COUNT),
            stratify=labels,
            random_state=self.random_state,
        )
        token_ids = self._encode_pairs(X)
        targets = torch.tensor(labels, device=self.device_)
        with torch.random.fork_rng():
            torch.manual_seed(self.random_state)
            self.module_ = self.module_class(len(tokens) + RESERVED_INDEX_COUNT).to(self.device_)
            self._train_module(token_ids, targets, training_rows, validation_rows)
        return self

    def _train_module(
        self,
        token_ids: torch.Tensor,
        targets: torch.Tensor,
        training_rows: np.ndarray,
        validation_rows: np.ndarray,
    ) -> None:
        """Train `module_`, and restore the parameters with the lowest validation loss."""
        optimizer = torch.optim.Adam(self.module_.parameters(), lr=self.learning_rate)
        best_loss = math.inf
        best_state = self.module_.state_dict()
        epochs_without_improvement = 0
        for _ in range(MAX_EPOCH_COUNT):
            self._train_epoch(optimizer, token_ids, targets, training_rows)
            logits = self._predict_logits(token_ids[validation_rows])
            loss = nn.functional.cross_entropy(logits, targets[validation_rows]).item()
            if loss < best_loss:
                best_loss = loss
                best_state = copy.deepcopy(self.module_.state_dict())
                epochs_without_improvement = 0
                continue
            optimizer.param_groups[0]["lr"] *= self.learning_rate_decay
            epochs_without_improvement += 1
            if epochs_without_improvement >= MAX_EPOCHS_WITHOUT_IMPROVEMENT:
                break
        self.module_.load_state_dict(best_state)

    def _train_epoch(
        self,
        optimizer: torch.optim.Optimizer,
        token_ids: torch.Tensor,
        targets: torch.Tensor,
        training_rows: np.ndarray,
    ) -> None:
        self.module_.train()
        shuffled_rows = torch.tensor(training_rows)[torch.randperm(len(training_rows))]
        for rows in shuffled_rows.split(TRAINING_BATCH_SIZE):
            optimizer.zero_grad()
            logits = self._compute_batch_logits(token_ids[rows])
            nn.functional.cross_entropy(logits, targets[rows]).backward()
            optimizer.step()

    def _encode_pairs(self, pairs: Sequence[Pair]) -> torch.Tensor:
        """Return padded token indices of shape (n_pairs, n_tokens)."""
        sequences = []
        for pair in pairs:
            tokens = self._tokenize_pair(pair)
            indices = [self.vocabulary_.get(token, UNKNOWN_INDEX) for token in tokens]
            sequences.append(torch.tensor(indices))
        return nn.utils.rnn.pad_sequence(sequences, batch_first=True).to(self.device_)

    def _compute_batch_logits(self, token_ids: torch.Tensor) -> torch.Tensor:
        """Return logits of shape (n_pairs, 2), after dropping the columns that are all padding."""
        max_length = int((token_ids != PADDING_INDEX).sum(dim=1).max())
        logits: torch.Tensor = self.module_(token_ids[:, :max_length])
        return logits

    @torch.no_grad()
    def _predict_logits(self, token_ids: torch.Tensor) -> torch.Tensor:
        self.module_.eval()
        batches = token_ids.split(INFERENCE_BATCH_SIZE)
        return torch.cat([self._compute_batch_logits(batch) for batch in batches])

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        logits = self._predict_logits(self._encode_pairs(X)).cpu().double().numpy()
        log_odds: np.ndarray = logits[:, 1] - logits[:, 0]
        return log_odds


class TransformerClassifier(_TorchClassifier):
    """The Transformer of Dinu et al. (2024), which reads both words as one sequence."""

    module_class = _TransformerModule
    learning_rate = 0.001
    learning_rate_decay = 0.6

    def _tokenize_pair(self, pair: Pair) -> list[str]:
        upper_row, lower_row = get_alignment(pair, self.phonemic)
        return ["[CLS]", *remove_gaps(upper_row), "[SEP]", *remove_gaps(lower_row)]


class BiLSTMClassifier(_TorchClassifier):
    """The BiLSTM with attention of Cristea et al. (2021), which reads only the first word."""

    module_class = _BiLSTMModule
    learning_rate = 0.005
    learning_rate_decay = 1.0

    def _tokenize_pair(self, pair: Pair) -> list[str]:
        word_row, _ = get_alignment(pair, self.phonemic)
        return ["$", *remove_gaps(word_row), "$"]
