"""The task `direction`."""

from ..base import TableSchema
from ..pairs.parsing import ALIGNMENT_COLUMNS
from ..task import Task
from .decision import DirectionPolicy
from .evaluation import DirectionEvaluator
from .explanation import DirectionExplainer
from .labels import LABEL_COLUMN, DirectionLabelReader
from .parsing import SPELLING_LAYOUT, DirectionParser
from .prediction import DirectionFormatter, DirectionPredictor
from .training import DirectionTrainer

_NAME = "direction"

DIRECTION = Task(
    name=_NAME,
    schema=TableSchema(
        layouts=[SPELLING_LAYOUT, ("language1", "segments1", "language2", "segments2")],
        label_column=LABEL_COLUMN,
        output_columns=[
            "verdict",
            "p_loan",
            "p_donor1",
            "prior_donor1",
            "evidence",
            "p_related",
            "p_parallel",
            *ALIGNMENT_COLUMNS,
        ],
        options=["even_prior", "known_loan"],
    ),
    parser=DirectionParser(),
    predictor=DirectionPredictor(),
    formatter=DirectionFormatter(),
    label_reader=DirectionLabelReader(),
    trainer=DirectionTrainer(_NAME, DirectionPredictor(), DirectionPolicy()),
    evaluator=DirectionEvaluator(),
    explainer=DirectionExplainer(),
)
