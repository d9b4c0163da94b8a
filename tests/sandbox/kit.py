"""Small Block Kit builders for the sandbox's own tests."""


def plain(text):
    return {"type": "plain_text", "text": text}


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def section(text, **fields):
    return {"type": "section", "text": mrkdwn(text), **fields}


def button(label, action_id=None, **fields):
    return {"type": "button", "text": plain(label), "action_id": action_id or label, **fields}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def menu(kind, *labels, **fields):
    return {"type": kind, "action_id": kind, "options": [option(label) for label in labels], **fields}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def field(label, element, **fields):
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element, **fields}


def modal(*blocks, **fields):
    view = {"type": "modal", "callback_id": "form", "title": plain("Edit labels"), "submit": plain("Save")}
    return {**view, "blocks": list(blocks), **fields}


FORM = modal(
    field("Team", menu("static_select", "Billing", "Technical", initial_option=option("Billing"))),
    field("Urgency", menu("static_select", "Normal", "Blocking")),
    field("Reason", {"type": "plain_text_input", "action_id": "words", "multiline": True}, optional=True),
)
