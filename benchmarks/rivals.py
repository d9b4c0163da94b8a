"""The peers' models, set up once for both accuracy and speed. They get as many threads as triage-bot does."""

from collections.abc import Callable
from typing import Any

from benchmarks.common import CONFIG, QUESTIONS
from triage_bot.classifier.encoders.backbones import BACKBONES
from triage_bot.classifier.encoders.runtime import thread_count

MPNET, DEBERTA = BACKBONES["english"], BACKBONES["entailment"]
MPNET_WINDOW = 384  # the length at which its publishers cut a text
MOST_TOKENS = 512

HYPOTHESES = {
    "department": {
        "billing": "This message is about billing: charges, invoices, payments, refunds or ending a subscription.",
        "technical": "This message is about a technical problem: a bug, an outage, logging in or using the product.",
        "sales": "This message is about buying: prices, quotes, trials or upgrades.",
        "other": "This message is thanks, chatter, feedback or about a delivery.",
    },
    "urgency": {
        "0": "This message is not urgent.",
        "1": "This message is time-sensitive.",
        "2": "The customer is completely blocked and needs help immediately.",
    },
    "refund_requested": {"true": "The customer asks for their money back."},
    "churn_risk": {"true": "The customer threatens or asks to cancel."},
}


def load_torch() -> Any:
    import torch
    import transformers

    torch.set_num_threads(thread_count(CONFIG.model))
    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return torch


def has_bf16() -> bool:
    return load_torch().cpu._is_avx512_bf16_supported()


def hasten(network: Any) -> None:
    """Multiply in bfloat16 where the CPU can. It is for accuracy runs only, which it shortens."""
    torch = load_torch()
    network.forward = torch.autocast("cpu", torch.bfloat16, enabled=has_bf16())(network.forward)


def zero_shot(hastened: bool = False) -> Callable[[str], dict[str, float]]:
    """The Transformers pipeline, with the nine hypotheses in one batch: how likely each is to be entailed."""
    from transformers import pipeline

    dtype = load_torch().float32  # the checkpoint's own float16 is far slower on a CPU
    pipe = pipeline(
        "zero-shot-classification", DEBERTA.repository, revision=DEBERTA.revision, dtype=dtype, device="cpu"
    )
    pipe.tokenizer.model_max_length = MOST_TOKENS
    if hastened:
        hasten(pipe.model)
    claims = [claim for options in HYPOTHESES.values() for claim in options.values()]

    def entailed(text: str) -> dict[str, float]:
        answer = pipe(text, claims, hypothesis_template="{}", multi_label=True, batch_size=len(claims))
        return dict(zip(answer["labels"], answer["scores"], strict=True))

    return entailed


def setfit_model() -> Any:
    """Untrained, with SetFit's default head."""
    load_torch()
    from sentence_transformers import SentenceTransformer
    from setfit import SetFitModel
    from sklearn.linear_model import LogisticRegression

    body = SentenceTransformer(MPNET.repository, revision=MPNET.revision, device="cpu")
    return SetFitModel(model_body=body, model_head=LogisticRegression())


def mpnet_tokenizer() -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(MPNET.repository, revision=MPNET.revision)


def bare_mpnet() -> Callable[[str], object]:
    """The float32 encoder and nothing else. It reads a long text whole, in windows that do not overlap."""
    from triage_bot.classifier.encoders.networks import load_encoder

    torch, tokenizer, encoder = load_torch(), mpnet_tokenizer(), load_encoder(MPNET.fetch({})).eval()

    @torch.inference_mode()
    def forward(text: str) -> object:
        ids = tokenizer(text, return_tensors="pt")["input_ids"]
        return [encoder(input_ids=window) for window in ids.split(MPNET_WINDOW, dim=1)]

    return forward


def laya_architecture() -> Callable[[str], object]:
    """Laya's network at ModernBERT-large size with random weights, for timing only. mpnet's tokenizer stands in."""
    torch, tokenizer = load_torch(), mpnet_tokenizer()
    from laya.common import QTYPES, DecisionModel, build_sequence, collate_items
    from transformers import AutoModel, ModernBertConfig

    large = ModernBertConfig(hidden_size=1024, intermediate_size=2624, num_hidden_layers=28, num_attention_heads=16)
    network = DecisionModel(AutoModel.from_config(large, attn_implementation="sdpa")).eval()
    asked = [{"t": q.type, "ins": q.instructions, "crit": q.criteria} for q in QUESTIONS.values()]

    @torch.inference_mode()
    def forward(text: str) -> object:
        items = []
        for question in asked:
            ids, markers = build_sequence(tokenizer, text, question, MOST_TOKENS)
            items.append({"ids": ids, "markers": markers, "qtype": QTYPES[question["t"]]})
        batch = collate_items([items], tokenizer.pad_token_id)
        return network(*(batch[key] for key in ("input_ids", "attention_mask", "marker_pos", "marker_mask", "qtype")))

    return forward
