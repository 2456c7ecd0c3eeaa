"""The default image, and the commands that fit any image to a box."""

import shlex
from collections.abc import Sequence

from ownbench.records import digest

DEFAULT_RECIPE = """\
FROM docker.io/library/python:3.12-bookworm
COPY --from=docker.io/library/node:22-bookworm-slim /usr/local/ /opt/node/
COPY --from=docker.io/library/golang:1-bookworm /usr/local/go/ /usr/local/go/
COPY --from=docker.io/library/rust:1-slim-bookworm /usr/local/rustup/ /usr/local/rustup/
COPY --from=docker.io/library/rust:1-slim-bookworm /usr/local/cargo/ /usr/local/cargo/
ENV RUSTUP_HOME=/usr/local/rustup PATH=/opt/node/bin:/usr/local/go/bin:/usr/local/cargo/bin:$PATH
"""
DEFAULT_IMAGE = f"localhost/ownbench:{digest(DEFAULT_RECIPE)}"

# It prints nothing, and still succeeds, if there is no Python that can run the supervisor.
FIND_PYTHON = [
    "/bin/sh",
    "-c",
    "python3 -I -S -c 'import json, sys; sys.version_info >= (3, 8) and print(sys.executable)'; exit 0",
]

_GET_PYTHON = (
    "command -v python3 || { apt-get update && apt-get install -y --no-install-recommends python3; } "
    "|| apk add python3 || dnf install -y python3"
)

# The image's commands name its own Python, which cannot see what setup installs, so each gets a stand-in.
_SHARE_PACKAGES = """\
import glob, importlib.metadata, os, pathlib, shutil, site
private = os.environ["VIRTUAL_ENV"]
[packages] = glob.glob(private + "/lib/*/site-packages")
lines = ("import site; site.addsitedir(%r)\\n" % folder for folder in site.getsitepackages())
pathlib.Path(packages, "image.pth").write_text("".join(lines))
for package in importlib.metadata.distributions():
    for entry in package.entry_points:
        stand_in = pathlib.Path(private, "bin", entry.name)
        if entry.group == "console_scripts" and not stand_in.exists() and (found := shutil.which(entry.name)):
            first, _, rest = pathlib.Path(found).read_bytes().partition(b"\\n")
            if first.startswith(b"#!") and b"python" in first:
                stand_in.write_bytes(os.fsencode("#!%s/bin/python\\n" % private) + rest)
                stand_in.chmod(0o755)
"""


def fitted(image: str, shared: Sequence[str]) -> str:
    """A Dockerfile that gives `image` the supervisor's Python, and folders that any user can write."""
    folders = shlex.join(shared)
    return f"FROM {image}\nUSER root\nRUN mkdir -p {folders} && chmod 1777 {folders}\nRUN {_GET_PYTHON}\n"


def share_packages(python: str) -> str:
    """A command that lets the private environment use the image's packages, after its own."""
    return shlex.join([python, "-I", "-c", _SHARE_PACKAGES])
