"""A team's home folder, driven through the command line as its operator would."""

import csv
import json
import time

from typer.testing import CliRunner

from tests.kit import rows
from triage_bot.bot.store import labels, open_database, requests, transaction
from triage_bot.handlers.cli import app


def teams(*names, question="department"):
    """The tables of a config with one question."""
    return {"questions": {question: {"type": "choice", "criteria": dict.fromkeys(names, "")}}}


class Operator:
    def __init__(self, folder, home="home"):
        self.folder, self.home, self.config = folder, folder / home, folder / f"{home}.toml"
        self.config.write_text("")

    def run(self, *arguments):
        """What the command printed. A refusal is raised."""
        variables = {"TRIAGE_BOT_HOME": str(self.home), "TRIAGE_BOT_CONFIG": str(self.config)}
        result = CliRunner().invoke(app, list(map(str, arguments)), env=variables, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def set_teams(self, *names, question="department"):
        criteria = ", ".join(f'{name} = ""' for name in names)
        self.config.write_text(f'[questions.{question}]\ntype = "choice"\ncriteria = {{ {criteria} }}\n')

    def export(self, status="all"):
        return [json.loads(line) for line in self.run("labels", "export", "--status", status).splitlines()]

    def load(self, records, *options):
        """Import records as a spreadsheet would save them."""
        with (self.folder / "sheet.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
        return self.run("labels", "import", self.folder / "sheet.csv", *options)

    def label(self, text, status="candidate", request=None, who="U1", reason=None, **given):
        """Store a label as a click would, and return its request."""
        with open_database(self.home) as db, transaction(db):
            request = request or requests.create(db, "C1", "1.000001", 1)
            about = {"who": who, "at": time.time(), "kind": "correction", "rubric": 1, "reason": reason}
            labels.add(db, "given", who, request=request, text=text, labels=given, status=status, **about)
        return request

    def rows(self, sql):
        return rows(self.home, sql)

    def stored(self):
        return [(row["text"], json.loads(row["labels"]), row["status"]) for row in self.rows("SELECT * FROM labels")]
