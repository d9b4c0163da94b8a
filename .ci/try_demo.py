"""Start `triage-bot demo`, write as a customer, and fail unless the model answers on a card."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

START_SECONDS = 900  # a first run builds the model
CARD_SECONDS = 120
MESSAGE = "I was charged twice on my last invoice. Please refund the duplicate payment."

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(what, find, demo, seconds):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        if demo.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"The demo gave no {what}.")
        time.sleep(0.2)
    return found


def act(url, action, **form):
    request = urllib.request.Request(
        f"{url}/page/{action}", json.dumps(form).encode(), {"Content-Type": "application/json"}
    )
    with direct.open(request, timeout=30) as response:
        return json.load(response)


def card_in_feed(url):
    [feed] = [channel for channel in act(url, "state", user="lead")["channels"] if channel["name"] == "triage"]
    return next((text for message in feed["messages"] if MESSAGE in (text := json.dumps(message["blocks"]))), None)


def try_demo(command, output):
    with output.open("wb") as file:
        demo = subprocess.Popen([command, "demo", "--port", "0"], stdout=file)
    try:
        url = wait_for("address", lambda: re.search(r"ready at (\S+) ", output.read_text()), demo, START_SECONDS)[1]
        act(url, "say", channel="#ext-acme", text=MESSAGE)
        card = wait_for("card", lambda: card_in_feed(url), demo, CARD_SECONDS)
        if "Model offline" in card or not re.search(r"\d%", card):
            sys.exit(f"The card has no answer from the model: {card}")
    finally:
        demo.terminate()
        try:
            demo.wait(30)
        finally:
            demo.kill()
    if demo.returncode:
        sys.exit(f"The demo stopped with status {demo.returncode}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: try_demo.py PATH_TO_TRIAGE_BOT")
    with tempfile.TemporaryDirectory() as folder:
        try_demo(sys.argv[1], Path(folder) / "output")
    print("The demo answered a customer's message.")
