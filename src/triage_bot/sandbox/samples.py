"""The page's one-click messages. Each has a sender of its own, so that two in a row are not one person's burst."""

CHATS = {
    "Refund": (
        "finance",
        "Our card was charged twice for the March invoice. Please refund the second charge by Friday.",
    ),
    "Outage": ("engineer", "Every API call has returned a 503 for twenty minutes. Our checkout is completely down."),
    "Threat": (
        "director",
        "This is the third week that exports fail. If it isn't fixed this month, we will cancel our contract.",
    ),
    "Sales question": ("buyer", "We'd like to add 40 seats next quarter. Could you quote us for the enterprise plan?"),
    "Thanks": ("analyst", "Thanks a lot, everyone. Have a good weekend!"),
    "Vague": ("assistant", "Something looks off with our account since yesterday, can someone check?"),
    "Spanish": ("Madrid office", "Hola, desde esta mañana no podemos iniciar sesión y tenemos que cerrar el mes hoy."),
}
EMAIL_SUBJECT = "Wrong VAT number on invoice 2291"
EMAIL_BODY = """Hello,

Invoice 2291 shows our old VAT number. Could you send a corrected copy?

Kind regards,
Accounts Payable
Initech | +1 555 0100

This e-mail is confidential and intended only for its addressee."""
TICKET_TITLE = "Ticket 4812: Calendar sync stops"
TICKET_TEXT = "Since the last update, calendar sync stops with a timeout error after a few minutes."
NAMES = [*CHATS, "E-mail", "Helpdesk post", "Screenshot"]
