"""An example task: are two words related at all? It reuses the components for pairs of words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lexibank_roboborrow.errors import RoboborrowError
from lexibank_roboborrow.explanation.explanation import Explanation, format_percent
from lexibank_roboborrow.features.batch import PairBatch
from lexibank_roboborrow.io.tables import Table
from lexibank_roboborrow.lexicon.lexicon import Lexicon
from lexibank_roboborrow.models.methods import Method
from lexibank_roboborrow.models.pair_model import PairModel
from lexibank_roboborrow.sources.dictionary import Dictionary
from lexibank_roboborrow.sources.records import Etymology
from lexibank_roboborrow.tasks import base, metrics, protocols
from lexibank_roboborrow.tasks.direction.parsing import SPELLING_LAYOUT, DirectionParser
from lexibank_roboborrow.tasks.pairs import explanation, prediction, training
from lexibank_roboborrow.tasks.pairs.decision import MAIN_HEAD, UNRELATED, PairJudgement, PairPolicy
from lexibank_roboborrow.tasks.task import Task
from lexibank_roboborrow.text.alignment import Pair
from lexibank_roboborrow.text.profile import Profile
lazy from lexibank_roboborrow.models.classifiers import RelatednessClassifier

RELATED = "related"


class RelatednessPredictor(prediction.PairPredictor):
    def list_judged_sides(self, pair: Pair) -> list[Pair]:
        return [pair, pair.swap_words()]

    def select_head(self, model: PairModel, pair: Pair) -> str:
        return MAIN_HEAD

    def judge_batch(
        self, model: PairModel, head: str, pairs: Sequence[Pair], options: base.PredictionOptions
    ) -> list[PairJudgement]:
        threshold = PairPolicy.from_model(model).min_related
        batch = PairBatch(pairs, model.lexicon)
        outputs = prediction.apply_main_head(model, head, batch, even_prior=False)
        return [
            PairJudgement(RELATED if probability >= threshold else UNRELATED, probability)
            for probability in outputs.probabilities
        ]


class RelatednessFormatter(protocols.OutputFormatter[Pair, PairJudgement]):
    def format_cells(self, case: Pair | str, judgement: PairJudgement) -> dict[str, Any]:
        return {"verdict": judgement.verdict, "p_related": judgement.probability}

    def get_alignment(self, case: Pair, judgement: PairJudgement) -> Pair:
        return case

    def is_contradicted(
        self,
        profile: Profile,
        case: Pair,
        judgement: PairJudgement,
        etymologies: Sequence[Etymology],
    ) -> bool:
        return False


class RelatednessLabelReader(protocols.LabelReader[Pair, str]):
    def build_labelled_table(
        self, dictionary: Dictionary, include_excluded: bool = False
    ) -> tuple[Table, list[str]]:
        raise RoboborrowError("The task relatedness needs a table with the column label.")

    def parse_labels(
        self, profile: Profile, table: Table, cases: Sequence[Pair | str]
    ) -> list[str]:
        return [cell if cell in (RELATED, UNRELATED) else "" for cell in table.get_column("label")]


class RelatednessTrainer(training.PairTrainer):
    def iter_training_sets(
        self,
        method: Method,
        examples: training.LabelledPairs,
        lexicon: Lexicon,
        scope: base.TrainingScope,
    ) -> Iterator[training.HeadTrainingSet]:
        binary_examples = training.binarize_labels(examples, [RELATED], [UNRELATED])
        training.check_class_sizes(binary_examples, "related and of unrelated words")
        yield MAIN_HEAD, method.build_estimator(RelatednessClassifier, lexicon), binary_examples


class RelatednessEvaluator(protocols.Evaluator[Pair, str, PairJudgement]):
    def compute_scores(
        self,
        profile: Profile,
        cases: Sequence[Pair],
        labels: Sequence[str],
        judgements: Sequence[PairJudgement],
    ) -> metrics.Scores:
        groups = np.array([pair.language1 for pair in cases])
        probabilities = np.array([judgement.probability for judgement in judgements])
        return metrics.compute_binary_scores(
            groups, np.array(labels) == RELATED, probabilities, weighted=False, benchmark_groups=()
        )

    def compute_doubt(
        self, cited_words: Sequence[str], case: Pair, label: str, judgement: PairJudgement
    ) -> base.LabelDoubt:
        doubt = abs((label == RELATED) - (judgement.probability or 0))
        suggestion = "" if judgement.verdict == label else judgement.verdict
        return base.LabelDoubt(label, round(doubt, base.DECIMAL_PLACES), suggestion, ())


class RelatednessExplainer(protocols.Explainer[PairModel, Pair, PairJudgement]):
    word_counts = (2,)

    def explain_judgement(self, request: explanation.PairRequest) -> Explanation:
        pair = request.case
        column_texts = explanation.describe_correspondences(request.model, pair)
        percent = format_percent(request.judgement.probability or 0)
        return Explanation(
            task=request.model.task,
            title=explanation.format_title(request, " ~ "),
            sentence=f"They are related with a probability of {percent}.",
            judgement=request.judgement,
            pair=pair,
            answers=(UNRELATED, RELATED),
            reasons=explanation.build_reasons(
                request.model, MAIN_HEAD, pair, column_texts, prior_languages=[pair.language1]
            ),
        )


RELATEDNESS = Task(
    name="relatedness",
    schema=base.TableSchema([SPELLING_LAYOUT], "label", output_columns=["verdict", "p_related"]),
    parser=DirectionParser(),
    predictor=RelatednessPredictor(),
    formatter=RelatednessFormatter(),
    label_reader=RelatednessLabelReader(),
    trainer=RelatednessTrainer("relatedness", RelatednessPredictor(), PairPolicy()),
    evaluator=RelatednessEvaluator(),
    explainer=RelatednessExplainer(),
)
