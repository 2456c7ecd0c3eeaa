"""The variables that every command in a box gets."""

from collections.abc import Sequence

from ownbench.sandbox.protocol import Places

OFFLINE = {
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "PIP_RETRIES": "0",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
}
"""For all but setup, so that package managers fail at once rather than wait for a network."""


def environment(places: Places, path: Sequence[str]) -> dict[str, str]:
    own = [f"{places.env}/{name}/bin" for name in ("python", "npm", "go", "cargo")]
    return {
        "PATH": ":".join([*own, *path]),
        "HOME": places.home,
        "TMPDIR": places.tmp,
        "USER": "agent",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "VIRTUAL_ENV": f"{places.env}/python",
        "UV_PROJECT_ENVIRONMENT": f"{places.env}/python",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "npm_config_prefix": f"{places.env}/npm",
        "npm_config_update_notifier": "false",
        "GOPATH": f"{places.env}/go",
        "GOCACHE": f"{places.env}/go/cache",
        "CARGO_HOME": f"{places.env}/cargo",
        **{f"GIT_{who}_NAME": "Agent" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "agent@localhost" for who in ("AUTHOR", "COMMITTER")},
    }
