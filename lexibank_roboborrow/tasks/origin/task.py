"""The task `origin`."""

from ..base import TableSchema
from ..task import Task
from .evaluation import OriginEvaluator
from .explanation import OriginExplainer
from .labels import LABEL_COLUMN, OriginLabelReader
from .parsing import OriginParser
from .prediction import OriginFormatter, OriginPredictor
from .training import OriginTrainer

ORIGIN = Task(
    name="origin",
    schema=TableSchema(
        layouts=[("language", "word"), ("language", "segments")],
        label_column=LABEL_COLUMN,
        output_columns=[
            "verdict",
            "p_inherited",
            "p_borrowed",
            "p_formed",
            "predicted_origin",
            "p_origin",
            "predicted_source",
            "p_source",
            "alternatives",
            "letter_alignment",
        ],
    ),
    parser=OriginParser(),
    predictor=OriginPredictor(),
    formatter=OriginFormatter(),
    label_reader=OriginLabelReader(),
    trainer=OriginTrainer(),
    evaluator=OriginEvaluator(),
    explainer=OriginExplainer(),
)
