"""The dictionary's words as CLDF forms, linked to their sources and grouped by etymon."""

import collections
import dataclasses
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from clldutils.misc import slug

from ..lexicon import meanings
from ..lexicon.lemmas import LemmaIndex
from ..sources.dictionary import ANCESTOR, OUTSIDE, SISTER, UNSTATED, Dictionary, Statement, WordKey
from ..sources.records import INHERITED, Lemma
from ..text.normalization import romanize_text, strip_accents
from .etymons import resolve_etymons

#: The prefix of a reconstructed etymon, as in *vetlus.
RECONSTRUCTION_PREFIX = "*"
#: The number of hexadecimal digits of the hash at the end of an ID.
_ID_HASH_LENGTH = 6
_SHORT_GLOSS_SENSE_COUNT = 2
#: The kinds of statement that yield forms, in the order in which they are processed.
_STATEMENT_KINDS = (ANCESTOR, SISTER, OUTSIDE)


def _build_id(word: WordKey, *discriminators: str) -> str:
    """Return a readable ID that depends only on the arguments, and so is stable across builds.

    `discriminators` distinguish homographs, and affect only the hash at the end of the ID.
    """
    digest = hashlib.sha256(" ".join([*word, *discriminators]).encode()).hexdigest()
    slugs = (slug(strip_accents(part).encode("ascii", "ignore").decode()) for part in word)
    return "-".join([*slugs, digest[:_ID_HASH_LENGTH]])


class EtymonFamily(NamedTuple):
    """The words that descend from one lemma of the ancestor or, failing that, one ultimate donor.

    The fields describe that lemma or donor word.
    """

    language: str
    word: str
    #: Distinguishes homographs.
    gloss: str = ""
    part_of_speech: str = ""

    @classmethod
    def from_lemma(cls, lemma: Lemma) -> EtymonFamily:
        return cls(lemma.language, lemma.lemma, lemma.gloss, lemma.part_of_speech)

    @property
    def id(self) -> str:
        """The family's ID in the ParameterTable."""
        romanized = self.word if self.word.isascii() else romanize_text(self.word)
        return _build_id((self.language, romanized), self.word, self.gloss, self.part_of_speech)

    @property
    def short_gloss(self) -> str:
        """The first senses of `gloss`."""
        return ", ".join(meanings.parse_senses(self.gloss)[:_SHORT_GLOSS_SENSE_COUNT])


@dataclasses.dataclass(eq=False, slots=True)
class DatasetForm:
    """One row of the FormTable. Homographs with different etymons are different forms."""

    id: str
    word: WordKey
    #: The spelling in the dictionary, before normalisation.
    cited_spelling: str
    #: The older stage that the word is cited from, if that stage is not a language of the dataset.
    stage: str
    #: Set only for an etymon in the ancestor and its direct reflexes. See `Forms.find_family`.
    family: EtymonFamily | None = None
    #: The form's membership of its family is uncertain.
    is_doubtful: bool = False
    #: The stem of its etymon, which is the ID discriminator of a second homograph.
    etymon_stem: str = ""
    #: The statements about the source of this form.
    statements: list[Statement] = dataclasses.field(default_factory=list)
    #: The bibliography keys of the dictionaries that mention it.
    references: set[str] = dataclasses.field(default_factory=set)

    @property
    def language_id(self) -> str:
        return self.word[0]

    @property
    def spelling(self) -> str:
        return self.word[1]


class FormLink(NamedTuple):
    """The two forms that a statement connects."""

    target: DatasetForm
    #: None if the source word is not a form of the dataset.
    source: DatasetForm | None


class FormGraph:
    """The graph of all forms of the dataset, whose edges are the dictionary's statements."""

    def __init__(self, dictionary: Dictionary, lemmas: LemmaIndex) -> None:
        self.dictionary = dictionary
        self.profile = dictionary.profile
        self.links: dict[Statement, FormLink] = {}
        #: The members of each family, sorted by ID.
        self.families: dict[EtymonFamily, list[DatasetForm]] = collections.defaultdict(list)
        self._forms_by_id: dict[str, DatasetForm] = {}
        self._etymons = resolve_etymons(
            (statement for statement in dictionary.statements if statement.kind == ANCESTOR), lemmas
        )

        statements = [
            statement for statement in dictionary.statements if statement.kind in _STATEMENT_KINDS
        ]
        for statement in sorted(statements, key=_get_processing_order):
            self._add_statement(statement)
        for form in sorted(self._forms_by_id.values(), key=lambda form: form.id):
            family, form.is_doubtful = self.find_family(form)
            self.families[family].append(form)

    def find_family(self, form: DatasetForm) -> tuple[EtymonFamily, bool]:
        """Return the family at the end of the form's loan chain, and if any step is doubtful."""
        chain = [form]
        is_doubtful = form.is_doubtful
        while form.family is None and form.statements:
            statement = form.statements[0]
            source = self.links[statement].source
            is_doubtful = is_doubtful or bool(statement.etymology.doubt)
            if source is None:
                _, source_spelling = statement.source
                root_word = statement.source if source_spelling else form.word
                return EtymonFamily(*root_word), is_doubtful
            if source in chain:  # A loan that is claimed in both directions.
                cycle = chain[chain.index(source) :]
                return EtymonFamily(*min(member.word for member in cycle)), is_doubtful
            # An entry does not state which of the donor word's homographs it refers to.
            is_doubtful = is_doubtful or source.is_doubtful or self._has_homographs(source)
            chain.append(source)
            form = source
        return form.family or EtymonFamily(*form.word), is_doubtful

    def _has_homographs(self, form: DatasetForm) -> bool:
        families = {
            self.links[statement].target.family
            for statement in self.dictionary.statements_by_word.get(form.word, ())
            if statement in self.links
        }
        return len(families) > 1

    def _add_statement(self, statement: Statement) -> None:
        if statement.kind == ANCESTOR:
            link = self._link_to_ancestor(statement)
        else:
            link = self._link_to_donor(statement)
        self.links[statement] = link
        link.target.statements.append(statement)
        for form in filter(None, link):
            form.references.add(statement.etymology.reference)

    def _link_to_ancestor(self, statement: Statement) -> FormLink:
        """Return the forms of a word and its etymon, after assigning both to a family."""
        etymology = statement.etymology
        lemma, is_ambiguous = self._etymons[statement]
        family = EtymonFamily.from_lemma(lemma)
        is_reconstructed = etymology.source_word.startswith(RECONSTRUCTION_PREFIX)
        discriminator = RECONSTRUCTION_PREFIX if is_reconstructed else ""

        first_source = self._get_or_create_form(
            statement.source, etymology.source_word, discriminator
        )
        if not first_source.etymon_stem:
            ancestor_id = etymology.source_language
            etymon = self.profile.normalize_word(
                ancestor_id, etymology.attested or etymology.source_word
            )
            first_source.family = family
            first_source.etymon_stem = self.profile.get_stem(ancestor_id, etymon)
        stem = first_source.etymon_stem
        if is_reconstructed:
            # A reconstruction is one form, whichever attested word an entry traces it to.
            is_ambiguous = is_ambiguous and first_source.family == family
            family = first_source.family or family

        source = self._assign_homograph(
            statement.source, etymology.source_word, [discriminator, family.id], family, stem
        )
        target = self._assign_homograph(
            statement.word, etymology.word, ["", stem, family.id], family, stem
        )
        # A form is doubtful only if every statement about it is.
        was_doubtful = target.is_doubtful or not target.statements
        target.is_doubtful = was_doubtful and (is_ambiguous or bool(etymology.doubt))
        return FormLink(target, source)

    def _link_to_donor(self, statement: Statement) -> FormLink:
        """Return the forms of a loan and, if the donor is a sister language, of its source."""
        etymology = statement.etymology
        target = self._get_or_create_form(statement.word, etymology.word)
        if statement.kind == OUTSIDE:
            if any(other.label == INHERITED for other in target.statements):
                # The loan is a homograph of an inherited word.
                target = self._get_or_create_form(
                    statement.word, etymology.word, discriminator=etymology.source_language
                )
            return FormLink(target, None)
        _, source_spelling = statement.source
        if not source_spelling:
            return FormLink(target, None)
        source = self._get_or_create_form(
            statement.source,
            etymology.source_word,
            discriminator=etymology.source_stage,
            stage=etymology.source_stage,
        )
        return FormLink(target, source)

    def _assign_homograph(
        self,
        word: WordKey,
        cited_spelling: str,
        discriminators: Sequence[str],
        family: EtymonFamily,
        stem: str,
    ) -> DatasetForm:
        """Assign `family` and `stem` to one homograph of `word`, and return it.

        `discriminators` are tried in order, until a form has either this etymon or none yet.
        """
        for discriminator in discriminators:
            form = self._get_or_create_form(word, cited_spelling, discriminator)
            if form.family is None or (form.family == family and form.etymon_stem == stem):
                break
        form.family = family
        form.etymon_stem = stem
        return form

    def _get_or_create_form(
        self, word: WordKey, cited_spelling: str, discriminator: str = "", stage: str = ""
    ) -> DatasetForm:
        """Return the form of `word` whose ID has `discriminator`.

        A stage that is also a language of the dataset, such as Old French, has the same form IDs
        as that stage of its descendant.
        """
        language_id, spelling = word
        if stage and (stage_id := self.profile.get_language(stage).id) in self.profile.languages:
            return self._get_or_create_form((stage_id, spelling), cited_spelling)
        descendant_id, language_stage = self.profile.resolve_stage(language_id)
        form_id = _build_id((descendant_id, spelling), language_stage + discriminator)
        if form_id not in self._forms_by_id:
            self._forms_by_id[form_id] = DatasetForm(form_id, word, cited_spelling, stage)
        return self._forms_by_id[form_id]


def _get_processing_order(statement: Statement) -> tuple[int, bool]:
    """Return a sort key by kind, and within a kind with stated relations first."""
    return _STATEMENT_KINDS.index(statement.kind), statement.exclusion_reason == UNSTATED
