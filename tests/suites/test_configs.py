import pytest

from ownbench.errors import InputError
from ownbench.records import Config
from ownbench.suites import Configs, Project

BASE = {"model": "openai-compatible/m", "base_url": "http://127.0.0.1:8000/v1"}
KEY = "sk-test-Zx81QwErTy0123456789AbCdEf"
HEX = "F98E7D6C5B4A39281706F5E4D3C2B1A0"


def resolved(project, **keys):
    project.configure(a=BASE | keys)
    return Configs(Project.find()).named("a")


def test_chat_configurations_resolve_as_written(project):
    project.write(
        "evals/ownbench.yaml",
        """
configs:
  sonnet:     {model: anthropic/claude-sonnet-4-6, effort: high}
  open-fp8:
    model: openrouter/qwen/qwen3-32b
    route: {min_quantization: fp8, ignore: [some-host]}   # also: only, order
    temperature: 0.6
    tags: [open, consumer-gpu]
  my-server:
    model: openai-compatible/my-model
    base_url: http://127.0.0.1:8000/v1
    api_key_env: MY_KEY                 # optional
    price: {input: 0.2, output: 0.6}    # USD a million; also cache_read, cache_write
    stream: false
    version: 1.10
judge: sonnet
defaults: {attempts: 3, effort: high, tokens_per_point: 8196}
repos: {shop: ../shop}
""",
    )
    configs = Configs(Project.find())
    sonnet, routed, mine = map(configs.named, configs.names)
    assert (configs.attempts, configs.judge().name, sonnet.effort) == (3, "sonnet", "high")
    assert (routed.route.ignore, routed.temperature) == (("some-host",), 0.6)
    assert (mine.price.output, mine.stream, mine.version, mine.effort) == (0.6, False, "1.10", None)
    assert "my-server: the default effort" in configs.warnings[-1]


def test_set_beats_the_configuration_which_beats_defaults(project):
    defaults = {"max_tokens": 1, "timeout": 1, "retries": 1, "temperature": 1}
    project.configure(defaults=defaults, a=BASE | {"max_tokens": 2, "timeout": 2, "temperature": None})
    config = Configs(Project.find(), {"max_tokens": "3"}).named("a")
    assert (config.max_tokens, config.timeout, config.retries, config.temperature) == (3, 2, 1, None)


def test_defaults_and_set_leave_baselines_alone(project):
    project.configure(defaults={"template": "{context}", "max_tokens": 5}, mine={"harness": "reference"})
    configs = Configs(Project.find(), {"timeout": "1"})
    assert configs.named("nothing") == Config(name="nothing", harness="nothing")
    assert configs.named("mine") == Config(name="mine", harness="reference")


@pytest.mark.parametrize("judge", ["a", BASE["model"], {"model": BASE["model"]}])
def test_of_the_defaults_the_judge_takes_only_how_to_reach_a_model(project, judge):
    defaults = {"base_url": BASE["base_url"], "max_tokens": 5, "tokens_per_point": 5, "temperature": 2}
    project.configure(judge=judge, defaults=defaults, a={"model": BASE["model"], "system": "Rhyme."})
    assert Configs(Project.find()).judge().fingerprint() == resolved(project).fingerprint()


def test_an_alias_gets_a_warning(project):
    configs = Configs(Project.find())
    configs.named("ollama/qwen3:8b")
    assert not configs.warnings
    configs.named("ollama/qwen3:latest")
    assert "is an alias" in configs.warnings[0]


def test_a_fingerprint_is_the_same_in_every_release(project):
    """Paid trials are found by this value."""
    assert resolved(project, temperature=0).fingerprint() == "f3e6f2d652a0050ee8195bb3"


@pytest.mark.parametrize(
    ("key", "value", "counts"),
    [
        ("model", "openai-compatible/other", True),
        ("base_url", "http://127.0.0.1:8001/v1", True),
        ("system", "S", True),
        ("template", "{prompt}!", True),
        ("effort", "low", True),
        ("temperature", 0, True),
        ("max_tokens", 9, True),
        ("tokens_per_point", 9, True),
        ("timeout", 9, True),
        ("extra_body", {"seed": 1}, True),
        ("version", "2", True),
        ("base_url", "http://127.0.0.1:8000/v1/", False),
        ("tokens_per_point", 8196, False),
        ("harness", "chat", False),
        ("api_key_env", "MY_KEY", False),
        ("price", {"input": 1, "output": 2}, False),
        ("stream", False, False),
        ("concurrency", 2, False),
        ("retries", 0, False),
        ("tags", ["x"], False),
    ],
)
def test_only_what_can_change_a_result_is_in_the_fingerprint(project, key, value, counts):
    assert (resolved(project, **{key: value}).fingerprint() != resolved(project).fingerprint()) is counts


def test_depends_on_counts_by_content_and_not_by_path(project):
    for name, text in {"a": "one", "b": "one", "c": "two"}.items():
        project.write(name, text)
    a, b, c = (resolved(project, depends_on=name).fingerprint() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    "text",
    [
        "KEY",
        "KEY: 1",
        "judge: KEY",
        "defaults: {attempts: KEY}",
        "configs: {a: KEY}",
        "configs: {a: {model: ollama/m, api_key: KEY}}",
        "configs: {a: {model: ollama/m, api_key:KEY}}",
        "configs: {a: {model: ollama/m, api_key_env: KEY}}",
        "configs: {a: {model: ollama/m, api_key_env: [KEY]}}",
        "configs: {a: {model: ollama/m, extra_body: {api_key: KEY}}}",
    ],
)
@pytest.mark.parametrize("key", [KEY, HEX])
def test_a_pasted_key_is_refused_and_not_repeated(project, text, key):
    project.write("ownbench.yaml", text.replace("KEY", key))

    def read():
        configs = Configs(Project.find())
        return configs.attempts, configs.judge(), configs.named("a")

    with pytest.raises(InputError, match=r"^ownbench\.yaml:1: ") as caught:
        read()
    assert key[10:22] not in str(caught.value)
