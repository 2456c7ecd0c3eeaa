"""Qwen Code."""

import json

from ownbench.harnesses.clis.claude_code import ClaudeCode
from ownbench.harnesses.clis.cli import PATIENCE_MS, Cli, Endpoint, Invocation
from ownbench.harnesses.clis.events import Event, Report
from ownbench.harnesses.clis.programs import Program
from ownbench.sandbox import Box, Finished

_FLAGS = "--approval-mode yolo --output-format stream-json"
_AUTH_TYPES = {"chat": "openai", "responses": "openai-responses"}
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "chatRecording": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {"exclude": ["web_search", "web_fetch"]},
    # These spend tokens on sessions that will never come, and write into the workspace.
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False, "enableAutoSkill": False},
}
_LIMITS = {53: "all its turns", 55: "all the time or tool calls that its flags allow"}


class QwenCode(Cli):
    program = Program("qwen", "@qwen-code/qwen-code", quiet={"QWEN_USAGE_STATISTICS_ENABLED": "false"})
    speaks = tuple(_AUTH_TYPES)
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

    def invocation(self, endpoint: Endpoint | None, home: str, prompt: str) -> Invocation:
        assert endpoint
        generation: dict[str, object] = {"timeout": PATIENCE_MS, "streamIdleTimeoutMs": 0}
        if (effort := self.config.effort) and endpoint.protocol == "responses":
            generation["reasoning"] = {"effort": effort}
        elif effort:
            # Its own setting changes the level to suit the model, and most servers ignore the form it sends.
            generation["extra_body"] = {"reasoning_effort": effort}
        settings = _SETTINGS | {"model": {"generationConfig": generation}}
        env = {
            "OPENAI_BASE_URL": endpoint.versioned,
            "OPENAI_API_KEY": endpoint.key,
            "QWEN_HOME": f"{home}/.qwen",
            "QWEN_STREAM_MAX_LIFETIME_MS": "0",
        }
        files = {".qwen/settings.json": json.dumps(settings)}
        choices = ("--auth-type", _AUTH_TYPES[endpoint.protocol], "--model", self.config.model_id)
        return Invocation([*_FLAGS.split(), *choices], env, files)

    @staticmethod
    def note(event: Event, report: Report) -> None:
        ClaudeCode.note(event, report)

    async def report(self, box: Box, finished: Finished) -> Report:
        report = await super().report(box, finished)
        report.limit = report.limit or _LIMITS.get(finished.status or 0)
        return report
