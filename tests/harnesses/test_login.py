"""Subscription logins: made-up login files and stand-in programs, which connect to nothing."""

import json

import pytest

from ownbench.harnesses import HARNESSES, Services
from ownbench.records import Config
from tests.support.agent_model import only_these_clis, quick, stand_in
from tests.support.shop import FIX

TOKEN, REFRESH, OTHER = "made-up-access-0123", "made-up-refresh-4567", "made-up-other-secret"
COMMAND = f"echo {TOKEN}"
CLAUDE_TURN = {
    "type": "assistant",
    "message": {
        "id": "msg_1",
        "content": [
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "name": "Bash", "input": {"command": COMMAND}},
        ],
        "usage": {"input_tokens": 7, "output_tokens": 3},
    },
}
PRICE = {"input": 1, "output": 10, "cache_read": 0.5}
# Each CLI's way to say: 700 fresh tokens, 300 from the cache, and 50 written.
VENDORS = {
    "claude-code": (
        "anthropic/claude-sonnet-4-6",
        ".claude/.credentials.json",
        {"claudeAiOauth": {"accessToken": TOKEN, "refreshToken": REFRESH}, "mcpOAuth": OTHER},
        [
            CLAUDE_TURN,
            {
                "type": "result",
                "result": f"Done with {TOKEN}.",
                "modelUsage": {
                    "main": {"inputTokens": 600, "cacheReadInputTokens": 300, "outputTokens": 40},
                    "side": {"inputTokens": 100, "outputTokens": 10},
                },
            },
        ],
    ),
    "codex": (
        "openai/gpt-5.5",
        ".codex/auth.json",
        {"tokens": {"access_token": TOKEN, "refresh_token": REFRESH}, "OPENAI_API_KEY": OTHER},
        [
            {"type": "item.started", "item": {"type": "command_execution", "command": COMMAND}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": f"Done with {TOKEN}."}},
            {
                "type": "turn.completed",
                "usage": {"input_tokens": 1000, "cached_input_tokens": 300, "output_tokens": 50},
            },
        ],
    ),
    "gemini-cli": (
        "google/gemini-2.5-pro",
        ".gemini/oauth_creds.json",
        {"access_token": TOKEN, "refresh_token": REFRESH, "note": OTHER},
        [
            {"type": "tool_use", "tool_name": "run_shell_command", "parameters": {"command": COMMAND}},
            {"type": "message", "role": "assistant", "content": f"Done with {TOKEN[:5]}"},
            {"type": "message", "role": "assistant", "content": f"{TOKEN[5:]}."},
            {
                "type": "result",
                "status": "success",
                "stats": {"total_tokens": 1050, "input_tokens": 1000, "cached": 300, "output_tokens": 30},
            },
        ],
    ),
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    only_these_clis(tmp_path, monkeypatch)
    return tmp_path / "home"


def log_in(home, harness):
    _, file, content, _ = VENDORS[harness]
    path = home / file
    path.parent.mkdir()
    path.write_text(json.dumps(content))
    return path


def configure(project, harness, script="", events=None, **keys):
    model, *_, usual = VENDORS[harness]
    program = stand_in(project.root.parent, usual if events is None else events, script)
    project.configure(agent={"harness": harness, "model": model, "login": True, "command": [program]} | keys)


@pytest.mark.parametrize("harness", VENDORS)
def test_a_login_is_lent_priced_and_kept_out_of_the_store(shop, home, harness):
    path = log_in(home, harness)
    before = path.read_bytes()
    (path.parent / "history").write_text(OTHER)
    lent = f"~/{path.relative_to(home)}"
    script = f"""
        {FIX}; (env; cat $(dirname {lent})/* {lent}) | tee seen.txt >&2
        echo '{{"access_token": "made-up-renewed-89"}}' | tee {lent} >&2
    """
    configure(quick(shop).project, harness, script, price=PRICE)

    trial = shop.run("agent")

    assert trial["output"] == "Done with [redacted]."
    assert '"[redacted]"' in trial["diff"]
    assert "HTTPS_PROXY=http://127.0.0.1:" in trial["diff"]
    assert "_API_KEY" not in trial["diff"]
    assert "made-up" not in json.dumps(trial)
    assert [step["command"] for step in trial["steps"] if step["kind"] == "call"] == ["echo [redacted]"]
    assert [trial["usage"][kind] for kind in ("input", "cache_read", "output")] == [700, 300, 50]
    assert trial["cost_usd"] == pytest.approx((700 + 150 + 500) / 1e6)
    assert shop.project.standings("report")["agent"]["cost_is_equivalent"]
    assert trial["grade"]["score"] == 1
    assert path.read_bytes() == before


def test_a_token_variable_is_lent_and_a_timeout_keeps_what_was_used(shop, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", TOKEN)
    turn = json.dumps(CLAUDE_TURN)
    script = f"echo $CLAUDE_CODE_OAUTH_TOKEN > seen.txt; echo '{turn}'; echo '{turn}'; sleep 60"
    configure(quick(shop).project, "claude-code", script, timeout=1)

    trial = shop.run("agent")

    assert (trial["outcome"], trial["output"]) == ("timeout", "Looking.")
    assert "+[redacted]" in trial["diff"]
    assert trial["cost_usd"] == pytest.approx((7 * 3 + 3 * 15) / 1e6)


@pytest.mark.parametrize(
    ("harness", "domains"),
    [
        ("claude-code", ("anthropic.com", "claude.com")),
        ("codex", ("chatgpt.com", "openai.com")),
        ("gemini-cli", ("googleapis.com",)),
    ],
)
def test_only_the_vendors_hosts_are_allowed(home, harness, domains):
    log_in(home, harness)
    config = Config(harness=harness, model=VENDORS[harness][0], login=True, command=(stand_in(home, []),))

    services = Services(clients=None, workspaces=None, solution=None, ready=None)
    hosts = HARNESSES[harness](config, services).allowed_hosts()

    assert hosts
    assert all(host.endswith(domains) and "*" not in host for host in hosts)


@pytest.mark.parametrize("content", [None, "not JSON", "[]", '{"OPENAI_API_KEY": "made-up"}'])
def test_a_missing_login_is_one_line_before_the_run(shop, home, content):
    if content:
        log_in(home, "codex").write_text(content)
    configure(quick(shop).project, "codex")

    assert f"no subscription login in {home}/.codex/auth.json. Run: codex login" in shop.project.refusal(
        "run"
    )


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"model": "ollama/qwen3"}, "reaches only openai/ models"),
        ({"harness": "opencode"}, "opencode cannot use a subscription login"),
    ],
)
def test_a_login_is_only_for_its_vendor(project, keys, words):
    project.configure(agent={"harness": "codex", "model": "openai/gpt-5.5", "login": True} | keys)
    project.write("evals/tasks/a.yaml", {"id": "a", "prompt": "?", "answer": "1"})

    assert words in project.refusal("run", "-c", "agent")


def test_doctor_asks_for_the_login_and_for_no_key(project, home):
    def state():
        return next(each["state"] for each in project.json("doctor")["findings"] if each["name"] == "agent")

    configure(project, "codex")
    assert state() == "absent"
    log_in(home, "codex")
    assert state() == "ok"
