"""A person at a browser. The server stores their attempts, so there is nothing to run."""

from ownbench.errors import InputError
from ownbench.harnesses.baselines import Nothing
from ownbench.harnesses.protocol import Services
from ownbench.records import Config


class Human(Nothing):
    def __init__(self, config: Config, services: Services) -> None:
        raise InputError("people play in the browser. Remove this configuration, and start: ownbench serve")
