import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage_bot.classifier.cleaning import clean, own_words
from triage_bot.classifier.languages import lane_of
from triage_bot.config.errors import TriageError


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("<@U123> *still* down :fire: see <https://a.example|the status page>", "still down see the status page"),
        ("@vendor fees &amp; taxes https://a.example/x at 10:30:15", "fees & taxes at 10:30:15"),
        ("https://a.example/only-a-link", "https://a.example/only-a-link"),
        ("Login fails.\n\nBest regards,\nAccounts Team\nAcme Ltd\n+1 555 0100", "Login fails."),
        ("Fixed now.\n\nOn Mon, 4 Jan 2027, Support <s@a.example> wrote:\n> Do you want a refund?", "Fixed now."),
        ("Login fails.\nRegards,\nAcme\nP.S. please refund March.", "Login fails. P.S. please refund March."),
        ("Two things:\n- login fails\n- refund please", "Two things: - login fails - refund please"),
        ("Hi\nThanks for nothing, we are leaving", "Hi Thanks for nothing, we are leaving"),
    ],
)
def test_what_the_encoder_reads(text, cleaned):
    assert clean(text) == cleaned


HEADER = "From: Acme <it@acme.example>\nSent: 4 January 2027\nSubject: Re: Invoice"


@pytest.mark.parametrize(
    "template",
    [
        "Login fails.\nThanks,\n{}",
        "Login fails.\n- {}",
        "Hello\nWarning: {} Your mail bounces.",
        f"Please take this one\n{HEADER}\n\n{{}}",
        f"Hello,\nsee below.\n--- Forwarded message ---\n{HEADER}\n{{}}",
        f"Hello,\nsee below.\nBegin forwarded message:\n> {HEADER.replace(chr(10), chr(10) + '> ')}\n> {{}}",
        "Hello,\nOn 4 Jan 2027, Support <s@a.example> wrote:\n> Does it work?\n{}",
        "Hello,\nOn Monday your colleague wrote:\nall is well\n{}",
        "My ticket\nFrom: Berlin\nTo: {}",
        "Hello\nRegards,\nAcme\nDisclaimer: This e-mail is confidential.\n{}",
        "line\n" * 500 + "{}",
    ],
    ids=range(11),
)
@pytest.mark.parametrize("sentence", ["Refund please", "URGENT!", "PLEASE CALL ME", "请退款"])
def test_a_customers_sentence_is_never_dropped(template, sentence):
    assert sentence in clean(template.format(sentence))


def test_an_emails_subject_tells_a_forward_from_a_reply():
    body = f"Hello,\nover to you.\n{HEADER}\nOlder words."
    assert own_words(body, "RE: Invoice") == "Hello,\nover to you."
    assert own_words(body, "FW: Invoice").endswith("Older words.")


@pytest.mark.parametrize("sign_off", ["", "Regards,\nAcme\nSent from my iPhone\n"])
def test_a_confidentiality_footer_is_dropped(sign_off):
    footer = f"Confidential: This e-mail is {'strictly ' * 20}for the\nperson named above."
    assert clean(f"Login fails.\n{sign_off}\n{footer}") == "Login fails."


@pytest.mark.parametrize(
    "text",
    ["help &#" + "9" * 39_000, "help a" + "\u0315" * 19_000 + "\u0300" * 19_000, "help\n" + "Am schrieb " * 3000],
    ids=["a huge entity", "a run of accents", "half a header"],
)
def test_hostile_text_at_the_limit_is_read(text):
    assert clean(text).startswith("help ")


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), (" \n\u200b", "empty"), ("a" * 40_001, "limit is 40,000")])
def test_unreadable_text_is_refused(text, cause):
    with pytest.raises(TriageError, match=cause):
        clean(text)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.lists(st.sampled_from(["\n", "--", "<@", ">", "Regards,", "From: a", "\ud800", "&#0;"])))
def test_any_text_with_a_word_cleans_to_one_encodable_line(text, pieces):
    cleaned = clean("help " + text + "".join(pieces))
    assert cleaned.encode()
    assert "\n" not in cleaned


@pytest.mark.parametrize(
    ("text", "lane"),
    [
        ("pls fix asap", "english"),
        ("ok", "english"),
        ("504", "english"),
        ("👍", "english"),
        ("Me cobraron dos veces este mes", "multilingual"),
        ("O aplicativo não abre desde ontem", "multilingual"),
        ("Die Rechnung für März ist falsch", "multilingual"),
        ("Je veux résilier mon abonnement", "multilingual"),
        ("Non riesco ad accedere al mio account", None),
        ("我无法登录我的账户", None),
    ],
)
def test_languages(text, lane):
    assert lane_of(text) == lane
