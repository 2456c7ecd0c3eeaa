"""Whether a model's chat template can carry tool calls, found out without loading its weights."""

import json

from ownbench.errors import InputError
from ownbench.providers.dialects import DIALECTS, Tool, ToolCall
from ownbench.providers.local.model import load_tokenizer
from ownbench.text import excerpt

_TOOL = Tool("probe", "Described here.", {"type": "object", "properties": {"a": {"type": "string"}}})
_ARGUMENTS = {"a": "b"}


def check_tools(source: str) -> None:
    """The template must show the tools, and write a call in a form that can be read back."""
    dialect = DIALECTS["local"]
    call = dialect.echo({"text": json.dumps({"name": _TOOL.name, "arguments": _ARGUMENTS})})
    request = dialect.with_tools({"conversation": [dialect.user_turn("Hello"), *call]}, [_TOOL])
    try:
        text = load_tokenizer(source).apply_chat_template(**request, tokenize=False)
    except Exception as error:
        raise InputError(
            f"the chat template of {source} cannot be used: {excerpt(str(error), 200)}"
        ) from None
    said = dialect.said({"text": text.rpartition("Hello")[2]})
    calls = [(each.name, json.loads(each.arguments)) for each in said if isinstance(each, ToolCall)]
    if _TOOL.description not in text or (_TOOL.name, _ARGUMENTS) not in calls:
        raise InputError(
            f"the chat template of {source} has no tool calls in JSON. Name a model whose template has, "
            'or serve this one over HTTP and name it as "openai-compatible/".'
        )
