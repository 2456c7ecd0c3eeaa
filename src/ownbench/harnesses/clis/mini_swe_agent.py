"""mini-swe-agent."""

import yaml

from ownbench.harnesses.clis.cli import PATIENCE_MS, Cli, Endpoint, Invocation
from ownbench.harnesses.clis.events import Event, Report, read_events
from ownbench.harnesses.clis.programs import Program
from ownbench.sandbox import Box, Finished

_FLAGS = "--yolo --exit-immediately --config mini.yaml"
_PREFIXES = {"anthropic": "anthropic", "gemini": "gemini", "chat": "openai", "responses": "openai"}
_LIMITS = {
    "LimitsExceeded": "all its turns",
    "TimeExceeded": "all the time that its settings allow",
    "RepeatedFormatError": "too many turns in a row without a valid tool call",
}
_TRAJECTORY = "trajectory.json"


class MiniSweAgent(Cli):
    program = Program(
        "mini",
        "mini-swe-agent",
        installer="uv tool install",
        version_flag="--help",
        quiet={"MSWEA_CONFIGURED": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
    )
    speaks = tuple(_PREFIXES)
    efforts = ("minimal", "low", "medium", "high", "xhigh", "max")

    def invocation(self, endpoint: Endpoint | None, home: str, prompt: str) -> Invocation:
        assert endpoint
        protocol = endpoint.protocol
        arguments = {
            "api_base": endpoint.origin if protocol == "anthropic" else endpoint.versioned,
            "api_key": endpoint.key,
            "timeout": PATIENCE_MS // 1000,
        }
        model = {
            "model_name": f"{_PREFIXES[protocol]}/{self.config.model_id}",
            "model_class": "litellm_response" if protocol == "responses" else "litellm",
            "model_kwargs": arguments | self._effort(protocol),
            "cost_tracking": "ignore_errors",
        }
        # Its own limit of $3 would bind only the models that LiteLLM has a price for.
        settings = {"run": {"task": prompt}, "agent": {"cost_limit": 0}, "model": model}
        return Invocation(
            [*_FLAGS.split(), "--config", f"{home}/ownbench.yaml", "--output", f"{home}/{_TRAJECTORY}"],
            files={"ownbench.yaml": yaml.safe_dump(settings)},
        )

    def _effort(self, protocol: str) -> dict[str, object]:
        """LiteLLM drops `reasoning_effort` for a model that it does not know, but never `extra_body`."""
        if not (effort := self.config.effort):
            return {}
        if protocol == "chat":
            return {"extra_body": {"reasoning_effort": effort}}
        return {"reasoning": {"effort": effort}} if protocol == "responses" else {"reasoning_effort": effort}

    async def report(self, box: Box, finished: Finished) -> Report:
        """It prints for people, and keeps its events in a file."""
        try:
            trajectory = await box.read(f"{box.places.home}/{_TRAJECTORY}")
        except OSError:
            return Report()
        return read_events(trajectory.decode(errors="replace").replace("\n", ""), self.note)

    @staticmethod
    def note(event: Event, report: Report) -> None:
        """The whole trajectory is one event."""
        for message in event.get("messages", ()):
            match message:
                case {"role": "assistant", "content": str(text)}:
                    report.say(text)
                case {"output": list(items)}:
                    said = (item["content"] for item in items if item.get("type") == "message")
                    report.say("".join(part.get("text", "") for parts in said for part in parts))
                case {"role": "exit", "extra": {"exit_status": status} as ending}:
                    report.concluded, report.limit = True, _LIMITS.get(status)
                    report.say(ending.get("submission") or "")
                    if status != "Submitted":
                        report.failure = f"{status}: {ending.get('exception_str', '')}"
