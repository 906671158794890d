"""Where did this word come from? Inheritance, loans and their sources in Romance, as CLDF."""

from .version import __version__ as __version__

# Every cldfbench command imports this package, so each module is loaded on first use.
lazy from .annotating import annotate, load_annotated
lazy from .dataset.loading import load_wordlist
lazy from .errors import RoboborrowError
lazy from .evaluation.audit import audit
lazy from .evaluation.evaluation import evaluate
lazy from .models.classifiers import DirectionClassifier, InheritanceClassifier, WordClassifier
lazy from .models.storage import load_model, save_model
lazy from .reports.pages import write_page
lazy from .reports.reproduction import reproduce
lazy from .sources.formats import extract
lazy from .tasks.explaining import explain
lazy from .tasks.prediction import aligned_pairs, predict
lazy from .tasks.training import train

__all__ = [
    "DirectionClassifier",
    "InheritanceClassifier",
    "RoboborrowError",
    "WordClassifier",
    "aligned_pairs",
    "annotate",
    "audit",
    "evaluate",
    "explain",
    "extract",
    "load_annotated",
    "load_model",
    "load_wordlist",
    "predict",
    "reproduce",
    "save_model",
    "train",
    "write_page",
]
