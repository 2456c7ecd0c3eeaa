"""Tool calls in each wire protocol: checking an agent's requests, reading them, and writing our own."""

from ownbench.providers.dialects.anthropic import AnthropicDialect
from ownbench.providers.dialects.chat import ChatDialect
from ownbench.providers.dialects.gemini import GeminiDialect
from ownbench.providers.dialects.local import LocalDialect
from ownbench.providers.dialects.protocol import Dialect, Tool, ToolCall, ToolResult
from ownbench.providers.dialects.responses import ResponsesDialect

__all__ = ["DIALECTS", "Dialect", "Tool", "ToolCall", "ToolResult"]

DIALECTS: dict[str, Dialect] = {
    "chat": ChatDialect(),
    "responses": ResponsesDialect(),
    "anthropic": AnthropicDialect(),
    "gemini": GeminiDialect(),
    "local": LocalDialect(),
}
