"""A Hugging Face chat model that runs in this process."""

from ownbench.providers.local.provider import Local

__all__ = ["Local"]
