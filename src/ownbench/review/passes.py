"""Who a link is for. Its token is the claim and a signature, so links outlive a restart of the server."""

import hmac
from typing import Literal, NamedTuple

Role = Literal["owner", "guest", "reviewer"]

USUAL_HOST = "127.0.0.1"
USUAL_PORT = 8765


class Visitor(NamedTuple):
    role: Role
    """The owner sees everything. A guest may vote and play, and a reviewer has one queue."""
    round: str = ""
    seat: int = 0
    """A reviewer's position among the round's."""


def token_for(visitor: Visitor, secret: bytes) -> str:
    claim = f"reviewer-{visitor.round}-{visitor.seat}" if visitor.role == "reviewer" else visitor.role
    return f"{claim}-{_signature(claim, secret)}"


def visitor_with(token: str, secret: bytes) -> Visitor | None:
    claim, _, signature = token.rpartition("-")
    if not token.isascii() or not hmac.compare_digest(signature, _signature(claim, secret)):
        return None
    if claim.startswith("reviewer-"):
        round_id, _, seat = claim.removeprefix("reviewer-").rpartition("-")
        return Visitor("reviewer", round_id, int(seat))
    return Visitor("owner" if claim == "owner" else "guest")


def link(visitor: Visitor, secret: bytes, host: str = USUAL_HOST, port: int = USUAL_PORT) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{token_for(visitor, secret)}/"


def _signature(claim: str, secret: bytes) -> str:
    return hmac.new(secret, claim.encode(), "sha256").hexdigest()[:32]
