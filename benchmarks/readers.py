"""Three ways to read a question that nothing was trained on, tried on the default four."""

import time
from pathlib import Path

import numpy as np

from benchmarks import common, rivals
from benchmarks.common import CONFIG, QUESTIONS, by_option
from triage_bot.classifier.cleaning import clean
from triage_bot.classifier.engine import Classifier
from triage_bot.classifier.maths import softmax
from triage_bot.classifier.prompts import prompt_for, statement
from triage_bot.classifier.readers import SIMILARITY_SCALE, Readers
from triage_bot.classifier.tables import read_rows

ROWS = 250
ROBERTA, REVISION = "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
BATCH = 16
CLOZES = {
    "department": ("This is a message for the <mask> team.", ["billing", "technical", "sales", "general"]),
    "urgency": ("The urgency of this message is <mask>.", ["low", "medium", "high"]),
    **{name: (f"{q.instructions} <mask>.", ["No", "Yes"]) for name, q in QUESTIONS.items() if q.type == "noul"},
}

Logits = dict[str, np.ndarray]
"""By question, [texts, options in declared order]."""


def similarity(readers: Readers, texts: list[str]) -> Logits:
    """A noul's options have no descriptions, so its claim and the claim's denial stand in."""
    embeddings, logits = readers.embed(texts), {}
    for name, question in QUESTIONS.items():
        prompt = prompt_for(name, question)
        if question.type == "noul":
            claim = statement(prompt.instructions)
            prompt.phrases = {"true": claim, "false": f"It is not true that {claim.lower()}"}
        logits[name] = SIMILARITY_SCALE * embeddings @ readers.targets(prompt, question.options).T
    return logits


def entailment(readers: Readers, texts: list[str]) -> Logits:
    """A noul is its question as a claim; other options get the zero-shot pipeline's hypotheses."""
    logits = {}
    for name, question in QUESTIONS.items():
        if question.type == "noul":
            logits[name] = np.pad(readers.entailed(texts, statement(question.instructions))[:, :1], ((0, 0), (1, 0)))
        else:
            claims = [rivals.HYPOTHESES[name][option] for option in question.options]
            logits[name] = np.hstack([readers.entailed(texts, claim)[:, :1] for claim in claims])
    return logits


def label_words(_: Readers, texts: list[str]) -> Logits:
    """Each word's logit less its logit for a text that says nothing, since some words are commoner than others."""
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    torch = rivals.load_torch()
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA, revision=REVISION)
    network = AutoModelForMaskedLM.from_pretrained(ROBERTA, revision=REVISION, dtype=torch.float32).eval()

    @torch.inference_mode()
    def fill(batch: list[str], cloze: str, words: list[str]) -> np.ndarray:
        quoted = [f'A customer writes: "{text.replace("<mask>", "")}"' for text in batch]
        inputs = tokenizer(quoted, [cloze] * len(batch), padding=True, truncation="only_first", return_tensors="pt")
        states = network.base_model(**inputs).last_hidden_state[inputs["input_ids"] == tokenizer.mask_token_id]
        return network.lm_head(states)[:, [tokenizer.encode(f" {word}")[1] for word in words]].numpy()

    order = np.argsort([len(text) for text in texts])
    batches = [[texts[index] for index in order[start : start + BATCH]] for start in range(0, len(texts), BATCH)]
    return {
        name: np.vstack([fill(batch, *cloze) for batch in batches])[np.argsort(order)] - fill(["N/A"], *cloze)
        for name, cloze in CLOZES.items()
    }


READERS = {
    "Description similarity, all-mpnet-base-v2": similarity,
    "Entailment, deberta-v3-base-zeroshot-v2.0": entailment,
    "Label words at a masked position, roberta-base": label_words,
}


def main() -> None:
    parser = common.arguments(__doc__, f"Score a seeded sample of N rows. Default: {ROWS}.", ROWS)
    parser.add_argument("file", type=Path, help="Rows labelled for the default questions.")
    given = parser.parse_args()
    rows = common.sample(read_rows(given.file, QUESTIONS), given.limit)
    texts = [clean(row.text) for row in rows]

    common.begin(f"Readers on {len(rows):,} rows of {given.file.name}")
    nouls = [name for name, question in QUESTIONS.items() if question.type == "noul"]
    yeses = ", ".join(f"{name} {sum(row.labels.get(name) == 'true' for row in rows)}" for name in nouls)
    common.table(f"No training. Rows labelled true: {yeses}.", "reader", *common.F1_HEADINGS, "seconds")
    with common.scratch_home() as home:
        readers = Classifier(CONFIG, home, bulk=True).model.readers["english"]
        for title, read in READERS.items():
            start = time.perf_counter()
            found = {name: by_option(QUESTIONS[name].options, softmax(x)) for name, x in read(readers, texts).items()}
            common.line(title, *common.f1s(rows, found), round(time.perf_counter() - start))


if __name__ == "__main__":
    common.run(main)
