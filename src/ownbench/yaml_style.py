"""How YAML is written for people to read."""

import yaml


class BlockDumper(yaml.SafeDumper):
    """Text of several lines is shown as it reads."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
