"""Files within office documents, which are owned up to where they are not read."""

from temos.shared.core.documents import ReadingWarning, WarningCode
from temos.shared.core.messages import Message

OFFICE_PROGRAMS = "Word.", "Excel.Sheet", "PowerPoint.", "Acro", "Outlook.", "Package"
"""The programs whose objects hold text. Those of others are formulas, charts and drawings."""
SEND_IT_ALONE = Message("send it as a file of its own")


def not_read(cause: str = SEND_IT_ALONE) -> ReadingWarning:
    message = Message("an embedded part was not read: %(cause)s", cause=cause)
    return ReadingWarning(WarningCode.PART_SKIPPED, message)
