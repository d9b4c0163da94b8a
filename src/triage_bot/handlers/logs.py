"""One JSON object a line, on standard error, with no message text and no tokens."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from triage_bot.config.errors import TriageError

OURS = "triage_bot"
BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    """Libraries and exceptions quote payloads in their messages, so only their type and place are logged."""

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line: dict[str, object] = {"time": moment, "level": record.levelname.lower(), "logger": record.name}
        if record.name.startswith(OURS):
            line["message"] = record.getMessage()
            line |= {name: value for name, value in vars(record).items() if name not in BUILT_IN}
        else:
            line["message"] = f"Reported by {record.module}.{record.funcName}, line {record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            if isinstance(error, TriageError):
                line["why"] = str(error)
            else:
                frames = traceback.extract_tb(error.__traceback__)[-4:]
                line["at"] = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames]
        return json.dumps(line, default=str)


def configure(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger(OURS).setLevel(level)
