"""promptfoo's test files, rewritten as a suite. Nothing in them is ever run."""

from ownbench.exchange.promptfoo_tests.losses import Loss
from ownbench.exchange.promptfoo_tests.recognising import holds_promptfoo_tests
from ownbench.exchange.promptfoo_tests.suite import import_promptfoo_tests
from ownbench.exchange.promptfoo_tests.summary import ImportedSuite

__all__ = ["ImportedSuite", "Loss", "holds_promptfoo_tests", "import_promptfoo_tests"]
