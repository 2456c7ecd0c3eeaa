"""What `suite redact` prints."""

from collections import Counter

from ownbench.curation.redaction import Redaction
from ownbench.terminal.screen import Screen
from ownbench.text import counted


def print_redaction(redaction: Redaction) -> None:
    screen = Screen()
    pages = Counter(copy.treatment for copy in redaction.copies)
    screen.line(
        f"{counted(len(redaction.copies), 'image')} in {redaction.out}: {pages['real']:,} redacted, "
        f"{pages['decoy'] + pages['moved_decoy']:,} with decoys, "
        f"{pages['photo'] + pages['no_room']:,} with neither.",
        "bold",
    )
    for note in redaction.notes:
        screen.note(f"• {note}")
    screen.line(f"Look through them, then point your tasks at {redaction.out}.")
    screen.line(f"Keep {redaction.record} from models: it says which boxes are decoys.")
