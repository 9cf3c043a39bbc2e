"""Training, the model's file, and our arithmetic beside scikit-learn's."""

import json
from importlib.resources import files
from math import sqrt
from random import Random

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from rrspider.errors import ArgumentError
from rrspider.junk import Counts, JunkKind, features_of
from rrspider.junk.bayes import ALPHA, DOUBT, PADDING, Bayes
from rrspider.junk.training import Example, read_examples, train
from rrspider.parsing.documents import parse


def examples(seed):
    rng, words = Random(seed), [f"w{letter}" for letter in "abcdefghijklmnopqr"]
    made = []
    for number in range(90):
        place = number % len(JunkKind)
        title, heading, text, link = (" ".join(rng.choices(words[place * 2 :][:8], k=k)) for k in (3, 2, 12, 3))
        html = f"<title>{title}</title><h1>{heading}</h1><p>{text}</p><a href=/>{link}</a>"
        made.append(Example(features_of(parse(html)), list(JunkKind)[place], str(number)))
    return made


def fitted(part, family, training, vocabulary):
    """Scikit-learn's model of one part, with the good pages weighted to as many words as the junk."""
    used = [one for one in training if one.kind is JunkKind.OK or one.kind in family.kinds]
    vectorizer = CountVectorizer(analyzer=list, vocabulary=vocabulary)
    matrix, labels = vectorizer.transform(one.features[part] for one in used), [one.kind != "ok" for one in used]
    balance = matrix[labels].sum() / matrix[[not label for label in labels]].sum()
    weights = [1 if label else balance for label in labels]
    return vectorizer, MultinomialNB(alpha=ALPHA, fit_prior=False).fit(matrix, labels, sample_weight=weights)


def test_our_scores_equal_scikit_learns():
    training, pages = examples(1), [one.features for one in examples(2)[:12]]
    counts = Counts.loads(train(training).dumps())
    bayes = Bayes(counts)
    expected = [[family.prior for family in bayes.families] for _ in pages]
    for place, family in enumerate(bayes.families):
        for part, (towards, against) in family.weights.items():
            vocabulary = sorted(counts.known(part, set().union(*(one.features[part] for one in training))))
            if part == "style":  # these pages are too short to have one
                continue
            vectorizer, model = fitted(part, family, training, vocabulary)
            ratios = model.feature_log_prob_[1] - model.feature_log_prob_[0]
            points = towards * (ratios - DOUBT).clip(min=0) + against * ratios.clip(max=0)
            for scores, features in zip(expected, pages, strict=True):
                row = vectorizer.transform([features[part]])
                good, junk = model.predict_log_proba(row)[0]
                ours = sum(one.log_ratio for one in bayes.evidence(features, family) if one.part == part)
                assert ours == pytest.approx(junk - good, abs=1e-9)
                scores[place] += (row @ points)[0] / sqrt(len(features[part]) + PADDING)
    assert [bayes.score(features)[0] for features in pages] == pytest.approx(list(map(max, expected)))


def test_words_of_few_sites_are_left_out():
    private = [Example(features_of(parse("<p>Smithson")), JunkKind.OK, f"site{number % 2}") for number in range(9)]
    assert "smithson" not in train(examples(1) + private).dumps()


def test_the_shipped_model_is_small_and_holds_no_running_text():
    text = files("rrspider.data").joinpath("junk-model.tsv").read_text("utf-8")
    assert len(text.encode()) < 2_000_000 and Counts.loads(text).dumps() == text
    assert max(line.count(" ") for line in text.partition("[shape]")[0].splitlines()[2:]) == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (("format 1", "format 2"), "newer"),
        (("# rrspider", "x"), "not a junk model"),
        (("\nwa\t", "\nwa\tx"), "damaged"),
    ],
)
def test_a_bad_model_is_refused(damage, cause):
    with pytest.raises(ArgumentError, match=cause):
        Counts.loads(train(examples(1)).dumps().replace(*damage))


def test_training_needs_both_labels_and_some_pages():
    with pytest.raises(ArgumentError, match="both"):
        train([one for one in examples(1) if one.kind is JunkKind.OK])
    with pytest.raises(ArgumentError, match="too few"):
        train(examples(1)[:2])


def test_labelled_pages_are_read_with_their_sites_and_kinds(tmp_path):
    lines = [
        {"label": "junk", "kind": "parked", "url": "https://www.a.example/x", "html": "<p>a"},
        {"label": "junk", "kind": "ok", "id": "b-1", "html": "<p>b"},
        {"label": "ok", "kind": "short", "id": "b-2", "html": "<p>c"},
    ]
    path = tmp_path / "pages.jsonl"
    path.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), "utf-8")
    assert [one[1:] for one in read_examples(path)] == [("parked", "a.example"), ("spam", "b"), ("ok", "b")]
    path.write_text('{"label": "ok", "html": ""}\n{"label": "ham", "html": ""}')
    with pytest.raises(ArgumentError, match="line 2"):
        list(read_examples(path))
