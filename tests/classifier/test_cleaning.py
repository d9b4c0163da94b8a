import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage_bot.classifier.cleaning import clean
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
