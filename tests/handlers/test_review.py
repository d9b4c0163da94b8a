"""Leads review what agents labelled."""

from copy import deepcopy

from tests.kit import BUG, QUOTE, REFUND, both_transports, whispered
from tests.review_kit import home_showing, open_home, store, told
from triage_bot.bot.review import leading
from triage_bot.sandbox import labels_of, text_of


def statuses(bot):
    return [row["status"] for row in bot.labels()]


@both_transports
async def test_a_correction_is_shown_approved_and_undone_after_a_restart(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.open_form("agent_a", card, "Edit labels")
    await slack.submit("agent_a", {"Department": "Technical", "Reason": "a <!here> bug"})
    home = await open_home(slack, "Corrections to review: 1")
    assert all(words in text_of(home) for words in (REFUND, "Model: Billing", "*Technical*", "a &lt;!here&gt; bug"))
    await slack.click("lead", home, "Approve")
    await home_showing(slack, "1 approved label not yet learned")

    await bot.stop()
    await bot.start()
    await slack.click("lead", home, "Undo")
    await home_showing(slack, "Corrections to review: 1")
    history = bot.rows("SELECT action, status FROM label_history")
    assert [tuple(row.values()) for row in history] == [
        ("given", "candidate"),
        ("approved", "approved"),
        ("undone", "candidate"),
    ]


async def test_confident_mistakes_come_first_and_pages_fit_home(slack, bot):
    store(bot.home, *[(f"mistake {n}.", "sales", {"sure": 0.5 + n / 20}) for n in range(8)])
    store(bot.home, *[(f"agreed {n}.", "billing") for n in range(30)])
    home = await open_home(slack, "Confirmations to review: 30")
    assert [n for n in range(8) if f"mistake {n}." in text_of(home)] == [2, 3, 4, 5, 6, 7]
    assert text_of(home).index("mistake 7.") < text_of(home).index("mistake 6.")
    lead = slack.user("lead").id
    assert len(await leading.review_section(bot.desk, lead) + await leading.models_section(bot.desk, lead)) <= 42

    await slack.click("lead", home, "Next: page 2 of 2")
    await home_showing(slack, "mistake 0.")
    await slack.click("lead", home, "Approve this page (2)")
    await home_showing(slack, "mistake 7.")
    await slack.click("lead", home, "Approve this page (12)")
    await home_showing(slack, "Confirmations to review: 18")
    await slack.click("lead", home, "Undo")
    await home_showing(slack, "You approved 2 labels")
    assert [row["text"] for row in bot.labels() if row["status"] == "approved"] == ["mistake 0.", "mistake 1."]


async def test_a_stale_page_approves_only_what_was_shown_and_is_unchanged(slack, bot):
    _, card = await bot.card_for(REFUND)
    await bot.click("agent_a", card, "Technical", "was Billing")
    store(bot.home, (BUG, "technical"))
    stale = deepcopy(await open_home(slack, "Corrections to review: 2"))
    await bot.click("agent_a", card, "Change", "Sales")
    await bot.click("agent_a", card, "Sales", "✎ Sales")
    store(bot.home, (QUOTE, "sales"))
    await slack.click("lead", stale, "Approve this page")
    await told(slack, "Approved 1 of 2")
    assert statuses(bot) == ["candidate", "approved", "candidate"]


async def test_the_second_of_two_leads_changes_nothing(slack, start):
    bot = await start(slack={"leads": ["@leads", slack.user("agent_b").id]})
    store(bot.home, (BUG, "technical"))
    first, second = await open_home(slack, BUG), await open_home(slack, BUG, "agent_b")
    await slack.click("lead", first, "Reject")
    undoable = deepcopy(await home_showing(slack, "You rejected 1 label"))
    await slack.click("agent_b", second, "Approve")
    await told(slack, "already been rejected", "agent_b")
    await home_showing(slack, "Corrections to review: none", "agent_b")
    assert statuses(bot) == ["rejected"]

    await slack.click("lead", undoable, "Undo")
    await slack.click("lead", undoable, "Undo")
    await told(slack, "already been undone")
    assert statuses(bot) == ["candidate"]


async def test_a_disagreement_is_one_conflict_that_only_a_lead_settles(slack, bot):
    _, card = await bot.card_for(REFUND)
    before = deepcopy(card)
    await bot.click("agent_a", card, "Billing", "Change")
    await slack.click("agent_b", before, "Technical")
    await slack.until(lambda: len(bot.labels()) == 2)
    store(bot.home, (QUOTE, "sales"))
    home = await open_home(slack, "Conflict")
    assert text_of(home, controls=False).count(f"“{REFUND}”\n*Conflict") == 1
    assert "Confirmations to review: none" in text_of(home)
    await slack.click("lead", home, "Approve this page (1, no conflicts)")
    await home_showing(slack, "Corrections to review: 1")
    await slack.click("lead", home, f"{slack.user('agent_b').name} is right")
    await home_showing(slack, "You settled a conflict")
    assert statuses(bot) == ["rejected", "approved", "approved"]


async def test_the_command_reviews_in_place_and_an_edit_fills_nothing_in(slack, bot):
    store(bot.home, (BUG, "sales"))
    await slack.command("lead", "/triage review")
    shown = await whispered(slack, "lead", BUG)
    await bot.open_form("lead", shown, "Edit")
    assert (await slack.submit("lead", {"Department": None})).body["response_action"] == "errors"
    await slack.submit("lead", {"Department": "Technical"})
    await slack.until(lambda: "You edited and approved 1 label" in text_of(shown))
    [row] = bot.labels()
    assert (row["labels"], row["status"]) == ({"department": "technical"}, "approved")


async def test_in_a_shared_channel_the_review_is_a_modal(slack, bot):
    store(bot.home, (REFUND, "billing"))
    await slack.command("lead", "/triage review", "#ext-acme")
    await slack.until(lambda: REFUND in text_of(slack.modal("lead") or {}))
    await slack.click("lead", slack.modal("lead"), "Reject")
    await slack.until(lambda: "You rejected" in text_of(slack.modal("lead")))
    assert statuses(bot) == ["rejected"] and not slack.ephemerals("lead")


async def test_a_long_text_and_a_removed_option_can_be_read_and_edited(slack, bot):
    store(bot.home, ("<!channel> " + "word " * 7000 + "the end", "legal"))
    home = await open_home(slack, "legal (no longer in the config)")
    assert "the end" not in text_of(home)
    assert [block["text"]["type"] for block in home["blocks"] if "<!channel>" in str(block)] == ["plain_text"]
    await slack.click("lead", home, "Read all")
    await told(slack, "the end")
    await bot.open_form("lead", home, "Edit")
    await slack.submit("lead", {"Department": "Other"})
    assert bot.labels()[0]["labels"] == {"department": "other"}


async def test_only_leads_see_or_do_any_of_it(slack, bot):
    store(bot.home, (BUG, "technical"))
    assert BUG not in text_of(await open_home(slack, "Waiting for a team", "agent_a"))
    await slack.command("agent_a", "/triage review")
    await whispered(slack, "agent_a", "Only leads")
    home = await open_home(slack, BUG)
    for label in ("Approve", "Edit", "Reject", "Read all", "Approve this page", "Train"):
        await slack.click("agent_a", home, label)
        await told(slack, "Only leads", "agent_a")

    slack.modal_stacks[slack.user("agent_a").id].append(await bot.open_form("lead", home, "Edit"))
    assert "Only leads" in str((await slack.submit("agent_a")).body["errors"])
    assert statuses(bot) == ["candidate"] and not bot.desk.trainer.running


async def test_with_no_leads_it_says_how_to_set_them(slack, start):
    await start(slack={"leads": []})
    assert "Train" not in labels_of(await open_home(slack, "No leads are set"))
    await slack.command("lead", "/triage review")
    await whispered(slack, "lead", "`leads` under [slack]")
