"""`explain`, and the sound laws that it cites."""

import pytest
from conftest import run_roboborrow
from scipy.special import expit

import lexibank_roboborrow as rb
from lexibank_roboborrow.models.storage import load_pretrained_model


@pytest.mark.parametrize("even_prior", [False, True])
@pytest.mark.parametrize(
    ("words", "premise_option"),
    [
        ("fr:droit la:directus", "known_etymon"),
        ("la:clavus es:clavo", "known_etymon"),
        ("es:tacaño it:taccagno", "known_loan"),
        ("es:espagueti it:spaghetti", "known_loan"),
        ("ro:garaj fr:garage", "known_loan"),
    ],
)
def test_reason_weights_sum_to_log_odds(words, premise_option, even_prior):
    explanation = rb.explain(*words.split(), even_prior=even_prior, **{premise_option: True})
    judgement = explanation.judgement
    prior, *reasons = explanation.summary()
    assert sum(reason.weight for reason in reasons) == pytest.approx(judgement.evidence, abs=1e-3)
    assert expit(prior.weight) == pytest.approx(judgement.prior, abs=1e-4)
    total_weight = sum(reason.weight for reason in explanation.reasons)
    assert expit(total_weight) == pytest.approx(judgement.probability, abs=1e-4)


def test_explain_command_prints_verdict_and_doublet_within_40_lines():
    lines = run_roboborrow("explain fr:droit la:directus").stdout.splitlines()
    assert lines[0] == "French droit < Latin directus: inherited"
    assert lines[1].startswith("French inherited it from Latin")
    assert any("doublet" in line and "direct" in line for line in lines)
    assert len(lines) <= 40


@pytest.mark.parametrize(
    ("words", "expected_text", "forbidden_text"),
    [
        ("es:hijo la:filius", "‹f› became ‹h›", "‹i› became ‹o›"),
        ("es:noche la:nox", "‹ct› between vowels became ‹ch›", "became ‹che›"),
        ("es:llave la:clavis", "doublet ‹clave›", "clavo"),
        ("fr:cavalier la:caballarius", "chevalier", "French inherited it"),
        ("fr:château la:castellum", "expect ‹château›", "became ‹a›"),
        ("es:mujer la:mulier", "expect ‹mujer›", "Laws that it breaks"),
        ("fr:hôtel la:hospitale", "hôtel", "‹t› between vowels before a was lost"),
        ("ro:bătrân la:veteranus", "bătrân", "became ‹ț› in"),
        ("es:noche it:notte", "cognates", "Spanish lent it"),
    ],
)
def test_explanation_cites_correct_sound_laws(words, expected_text, forbidden_text):
    text = str(rb.explain(*words.split()))
    assert expected_text in text
    assert forbidden_text not in text


def test_regular_reflex_requires_only_etymon():
    rows = [{"language": language_id, "etymon": "octō"} for language_id in ("es", "it")]
    predictions = rb.predict("inheritance", rows, reflex=True)
    assert [row["regular_reflex"] for row in predictions] == ["ocho", "otto"]


def test_explain_command_explains_origin_of_each_word():
    stdout = run_roboborrow("explain es:almohada es:noche").stdout
    assert all(text in stdout for text in ("Arabic", "Spanish almohada", "Spanish noche"))


@pytest.mark.parametrize(
    ("argument", "message"),
    [("droit", "as in fr:droit"), ("xx:droit", "does not know"), ("fr:", "empty")],
)
def test_explain_command_rejects_invalid_word(argument, message):
    result = run_roboborrow("explain", argument)
    assert result.status == 1
    assert message in result.log


@pytest.mark.parametrize(
    ("lemma", "continued_form"),
    [("color", "colōrem"), ("pes", "pedem"), ("lac", "lactem"), ("arbor", "arborem")],
)
def test_continued_form_has_correct_vowel_lengths(lemma, continued_form):
    lemmas = load_pretrained_model("inheritance").sound_change.lemmas
    assert lemmas.get_continued_form("la", lemma) == continued_form


def test_explain_command_logs_invalid_word_and_explains_other_words():
    result = run_roboborrow("explain es:noche es:n0che9 es:almohada")
    assert "Spanish noche: inherited" in result.stdout
    assert "Spanish almohada: borrowed" in result.stdout
    assert "es:n0che9 cannot be judged" in result.log


@pytest.mark.parametrize("option", ["--known-etymon", "--even-prior"])
def test_pair_option_does_not_switch_single_word_to_inheritance(option):
    result = run_roboborrow("explain es:almohada", option)
    assert (result.status, result.stdout) == (1, "")
    assert f"The task origin takes no {option}" in result.log
