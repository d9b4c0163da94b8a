import json
from itertools import combinations

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from triage_bot.classifier.bank import QUESTIONS, bank_path, bank_rows
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.encoders.adapter import SHIPPED
from triage_bot.classifier.model import LANES

WRITERS = {"train": "A", "validation": "A", "calibration": "B", "holdout": "C"}


def test_the_english_splits_are_large_enough():
    least = {"train": 9000, "validation": 300, "calibration": 1000, "holdout": 2000}
    assert all(len(bank_rows("english", split)) >= rows for split, rows in least.items())


@pytest.mark.parametrize("lane", LANES)
def test_rows_are_whole_and_each_split_has_its_own_writers(lane):
    ids = []
    for split, writers in WRITERS.items():
        for row in map(json.loads, bank_path(lane, split).read_bytes().splitlines()):
            assert list(row) == ["id", "text", *QUESTIONS, "writers", "rubric"]
            assert row["writers"] == writers
            ids.append(row["id"])
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("lane", LANES)
def test_no_near_duplicates_across_splits(lane):
    texts = {split: [clean(row.text) for row in bank_rows(lane, split)] for split in WRITERS}
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), use_idf=False, binary=True)
    grams.fit([text for split in texts.values() for text in split])
    vectors = {split: grams.transform(rows) for split, rows in texts.items()}
    for first, second in combinations(WRITERS, 2):
        assert (vectors[first] @ vectors[second].T).max() < 0.85, (first, second)


def test_the_shipped_weights_stay_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.glob("*.safetensors")) < 15_000_000
