"""The task `inheritance`."""

from ..base import TableSchema
from ..pairs.parsing import ALIGNMENT_COLUMNS
from ..task import Task
from .decision import InheritancePolicy
from .evaluation import InheritanceEvaluator
from .explanation import InheritanceExplainer
from .labels import LABEL_COLUMN, InheritanceLabelReader
from .parsing import InheritanceParser
from .prediction import InheritanceFormatter, InheritancePredictor
from .training import InheritanceTrainer

_NAME = "inheritance"

INHERITANCE = Task(
    name=_NAME,
    schema=TableSchema(
        layouts=[("language", "word"), ("language", "segments")],
        label_column=LABEL_COLUMN,
        output_columns=[
            "verdict",
            "p_borrowed",
            "prior_borrowed",
            "evidence",
            "p_related",
            "p_other",
            *ALIGNMENT_COLUMNS,
        ],
        options=["even_prior", "known_etymon", "reflex"],
        layout_by_option={"reflex": ("language", "etymon")},
        output_column_by_option={"reflex": "regular_reflex"},
    ),
    parser=InheritanceParser(),
    predictor=InheritancePredictor(),
    formatter=InheritanceFormatter(),
    label_reader=InheritanceLabelReader(),
    trainer=InheritanceTrainer(_NAME, InheritancePredictor(), InheritancePolicy()),
    evaluator=InheritanceEvaluator(),
    explainer=InheritanceExplainer(),
)
