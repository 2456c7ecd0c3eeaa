"""Reaching models: one file for each wire protocol, and one retry loop, throttle and ledger for all."""

from ownbench.providers.catalog import is_alias
from ownbench.providers.client import Client
from ownbench.providers.ledger import Ledger
from ownbench.providers.pool import ClientPool, provider_for
from ownbench.providers.protocol import Fault, Provider, ProviderError, Reply

__all__ = [
    "Client",
    "ClientPool",
    "Fault",
    "Ledger",
    "Provider",
    "ProviderError",
    "Reply",
    "is_alias",
    "provider_for",
]
