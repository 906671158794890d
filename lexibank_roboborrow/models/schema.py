"""The model format: the stored name of every class and attribute that a model file may hold.

Python names may change freely, since only this table relates them to the file. To change a stored
name or add a field, raise `storage.FORMAT_VERSION` and add a migration to `legacy`.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..features.citations import (
    AncestorStemOverlap,
    EtymonCitations,
    ExternalCitations,
    NearestReflex,
    WordCitations,
)
from ..features.dates import FirstQuotation
from ..features.distances import Distances, Length
from ..features.frequency import ForeignSpellingOverlap, Frequency, StemFrequency
from ..features.kernels import KernelRegression
from ..features.loan_likelihood import LoanLikelihood
from ..features.markov import MarkovModel
from ..features.nativeness import Nativeness
from ..features.packed_sequences import HashVocabulary
from ..features.phonetic_similarity import (
    Doublets,
    ForeignSimilarity,
    RivalEtymon,
    SisterReflexSimilarity,
)
from ..features.reflexes import SiblingReflexes
from ..features.wordlist_context import KnownParts, ReverseMarkov, WordlistNeighbors
from ..lexicon.candidate_lexicon import CandidateLexicon
from ..lexicon.citation_index import CitationIndex
from ..lexicon.contacts import ContactLanguages
from ..lexicon.lemmas import LemmaIndex
from ..lexicon.lexicon import Lexicon
from ..sound_laws.laws import SoundLaw
from ..sound_laws.outcomes import OutcomeModel
from ..sound_laws.reflex_generator import LetterClassifier, ReflexGenerator
from ..sound_laws.sound_change import SoundChangeModel
from ..text.profile import Profile
from .donor_classifier import DonorClassifier
from .etymon_search import EtymonSearch, StemEmbedding
from .grouping import FoldIndex
from .head import Head, InputPipeline
from .linear import NgramModel
from .network import Network
from .origin.base_rules import BaseRules
from .origin.candidates import CandidateRetriever
from .origin.embedding_bag import EmbeddingBag
from .origin.labels import OriginLabels
from .origin.model import OriginModel
from .origin.ranker import Ranker
from .origin.vector_index import VectorIndex
from .pair_model import PairModel
from .priors import Prior
from .provenance import Provenance


class PartSchema(NamedTuple):
    """How the instances of one class are stored."""

    #: The name of the class in a model file.
    kind: str
    part_class: type
    #: By stored field name, the attribute, which is also a parameter of the constructor.
    fields: Mapping[str, str]
    #: The stored fields that may be loaded as `PackedStrings` in place of a list.
    packed_fields: Collection[str] = ()


PARTS = (
    PartSchema(
        "provenance",
        Provenance,
        {
            "method": "method",
            "seed": "seed",
            "release": "release",
            "rows": "rows",
            "checksum": "checksum",
            "espeak": "espeak",
        },
    ),
    PartSchema(
        "profile",
        Profile,
        {"tables": "tables", "romanises": "romanises", "keeps_vowel_signs": "keeps_vowel_signs"},
    ),
    PartSchema("buckets", HashVocabulary, {"met": "bitset"}),
    PartSchema(
        "pair model",
        PairModel,
        {
            "task": "task",
            "provenance": "provenance",
            "lexicon": "lexicon",
            "letters": "letters",
            "sounded": "segmented_languages",
            "ancestors": "ancestors",
            "heads": "heads",
            "sound_change": "sound_change",
            "donors": "donor_classifier",
            "thresholds": "thresholds",
        },
    ),
    PartSchema(
        "donors",
        DonorClassifier,
        {
            "origins": "origins",
            "looks": "word_ngram_weights",
            "soundalikes": "foreign_similarity",
            "heirs": "reflex_similarity",
            "weights": "weights",
        },
    ),
    PartSchema(
        "lexicon",
        Lexicon,
        {"profile": "profile", "witnesses": "citation_indexes", "centuries": "centuries"},
    ),
    PartSchema(
        "testimony",
        CitationIndex,
        {
            "words": "words",
            "languages": "languages",
            "cited": "cited_word_indices",
            "speakers": "citing_language_indices",
            "spellings": "spellings",
        },
    ),
    PartSchema(
        "head", Head, {"inputs": "pipeline", "network": "network", "typical": "input_means"}
    ),
    PartSchema(
        "inputs",
        InputPipeline,
        {
            "languages": "languages",
            "prior": "prior",
            "routes": "fold_index",
            "linear": "ngram_model",
            "chains": "markov_models",
            "features": "features",
        },
    ),
    PartSchema(
        "prior", Prior, {"odds": "log_odds", "shift": "shift", "decisive": "offset_threshold"}
    ),
    PartSchema("routes", FoldIndex, {"hashes": "hashes", "folds": "folds"}),
    PartSchema(
        "linear",
        NgramModel,
        {
            "views": "specs",
            "parity": "parity",
            "vocabulary": "vocabulary",
            "weights": "weights",
            "step": "weight_scale",
        },
    ),
    PartSchema(
        "chains",
        MarkovModel,
        {"track": "track_name", "order": "order", "vocabulary": "vocabulary", "counts": "counts"},
    ),
    PartSchema("space", StemEmbedding, {"bags": "embedding_bag", "stems": "stems"}),
    PartSchema(
        "regression",
        KernelRegression,
        {
            "language": "language",
            "contacts": "contacts",
            "loans": "loan_shares",
            "weights": "weights",
            "held_out": "held_out_scores",
        },
    ),
    PartSchema(
        "contacts",
        ContactLanguages,
        {
            "widespread": "major_donors",
            "words": "words",
            "loans": "loans",
            "keeps_vowel_signs": "keeps_vowel_signs",
        },
    ),
    PartSchema(
        "network",
        Network,
        {
            "names": "input_names",
            "typical": "input_means",
            "weights": "hidden_weights",
            "biases": "hidden_biases",
            "outputs": "output_weights",
            "intercept": "intercept",
        },
    ),
    PartSchema(
        "sound change",
        SoundChangeModel,
        {
            "lemmas": "lemmas",
            "ancestors": "ancestors",
            "outcomes": "outcome_models",
            "laws": "laws",
            "speller": "reflex_generator",
        },
    ),
    PartSchema(
        "lemmas", LemmaIndex, {"profile": "profile", "lines": "lines", "long_vowels": "long_vowels"}
    ),
    PartSchema("outcomes", OutcomeModel, {"counts": "counts"}),
    PartSchema(
        "law",
        SoundLaw,
        {
            "language": "language",
            "source": "source",
            "outcome": "outcome",
            "environment": "environment",
            "condition": "condition",
            "words": "word_count",
            "total": "total_count",
            "examples": "examples",
            "exceptions": "exceptions",
        },
    ),
    PartSchema("speller", ReflexGenerator, {"rewriters": "classifiers"}),
    PartSchema(
        "rewriter",
        LetterClassifier,
        {"facts": "feature_names", "outcomes": "outcomes", "weights": "weights"},
    ),
    PartSchema(
        "origin model",
        OriginModel,
        {
            "provenance": "provenance",
            "profile": "profile",
            "letters": "letters",
            "finder": "retriever",
            "looks": "word_ngram_weights",
            "edits": "edit_ngram_weights",
            "ranker": "ranker",
            "thresholds": "thresholds",
        },
    ),
    PartSchema(
        "finder",
        CandidateRetriever,
        {"classes": "labels", "search": "index", "bases": "base_rules"},
    ),
    PartSchema(
        "classes",
        OriginLabels,
        {
            "origins": "origins",
            "names": "language_names",
            "of_languages": "origin_by_language",
            "of_entries": "origin_by_entry",
            "role_table": "role_table",
        },
    ),
    PartSchema(
        "search",
        VectorIndex,
        {
            "stock": "lexicon",
            "space": "embedding_bag",
            "tags": "language_tags",
            "shelves": "language_partitions",
            "cells": "word_clusters",
            "centres": "centroids",
            "cell_shelves": "cluster_partitions",
        },
    ),
    PartSchema(
        "wordstock",
        CandidateLexicon,
        {
            "languages": "languages",
            "starts": "language_offsets",
            "words": "words",
            "glosses": "glosses",
            "origin_names": "origin_names",
            "origins": "origin_indices",
            "mentions": "mention_counts",
            "frequencies": "frequencies",
            "centuries": "centuries",
            "citing": "citing_indices",
            "cited": "cited_indices",
            "kinds": "citation_kinds",
        },
        packed_fields=("words", "glosses"),
    ),
    PartSchema(
        "bases",
        BaseRules,
        {"prefixes": "prefixes", "drops": "replaced_endings", "counts": "counts"},
    ),
    PartSchema(
        "bags", EmbeddingBag, {"buckets": "vocabulary", "vectors": "vectors", "step": "scale"}
    ),
    PartSchema(
        "ranker",
        Ranker,
        {
            "word_inputs": "word_feature_names",
            "candidate_inputs": "candidate_feature_names",
            "members": "members",
        },
    ),
    PartSchema("feature: distances", Distances, {}),
    PartSchema("feature: other reflex", Doublets, {}),
    PartSchema("feature: etymon's witnesses", EtymonCitations, {}),
    PartSchema("feature: first quotation", FirstQuotation, {}),
    PartSchema("feature: frequency", Frequency, {}),
    PartSchema("feature: further witnesses", ExternalCitations, {"languages": "languages"}),
    PartSchema("feature: heirs abroad", SisterReflexSimilarity, {"sisters": "sisters"}),
    PartSchema("feature: known parts", KnownParts, {"lists": "loan_shares"}),
    PartSchema("feature: length", Length, {}),
    PartSchema("feature: like the ancestor", AncestorStemOverlap, {}),
    PartSchema(
        "feature: lookalikes",
        ForeignSpellingOverlap,
        {"outsiders": "outsiders", "sisters": "sisters"},
    ),
    PartSchema("feature: nativeness", Nativeness, {}),
    PartSchema("feature: nearest heir", NearestReflex, {}),
    PartSchema("feature: neighbours", WordlistNeighbors, {"by_language": "regressions"}),
    PartSchema("feature: oddest letter", ReverseMarkov, {"chains": "markov_model"}),
    PartSchema("feature: own origin", LoanLikelihood, {"chains": "markov_model"}),
    PartSchema(
        "feature: reflexes",
        SiblingReflexes,
        {"stems": "stems", "languages": "languages", "words": "words", "scores": "scores"},
    ),
    PartSchema("feature: rival etymon", RivalEtymon, {}),
    PartSchema(
        "feature: soundalikes", ForeignSimilarity, {"outsiders": "outsiders", "sisters": "sisters"}
    ),
    PartSchema(
        "feature: stem in use", StemFrequency, {"outsiders": "outsiders", "sisters": "sisters"}
    ),
    PartSchema("feature: witnesses", WordCitations, {}),
    PartSchema("feature: etymon search", EtymonSearch, {"spaces": "embeddings"}),
)
