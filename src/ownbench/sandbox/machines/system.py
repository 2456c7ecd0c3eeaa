"""What stands in for an image's system where there is no image: the host's, which is never changed."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ownbench.records.machine import Build, Need, Obstacle
from ownbench.sandbox.host import host_tools
from ownbench.sandbox.machines.room import OWN

STAND_INS = "/env/stand-ins"
OWNERS_LOG = f"{OWN}/owners"
"""Pairs of a user and either its number or a path that it is given. Each word ends in a zero byte."""

_IN_THE_PRIVATE_PYTHON = ("python3", "python3-pip", "python3-venv", "python3-dev", "python-is-python3")
_NOT_MISSED = ("ca-certificates", "tzdata", "locales", "apt-utils", "sudo")

_APT = """\
for word do
  case $word in install) installing=1 ;; -*) ;; *)
    [ -z "$installing" ] || case " {given} " in *" $word "*) ;; *)
      command -v "$word" >/dev/null || { echo "E: $word cannot be installed without an image" >&2; exit 100; }
    esac
  esac
done
"""
_CHOWN = f"""\
depth='-maxdepth 0' user=
for word do
  case $word in --recursive | -R* | -[a-z]*R*) depth= ;; esac
done
for word do
  case $word in -*) continue ;; esac
  if [ -z "$user" ]; then user=${{word%%[:.]*}}; [ -n "$user" ] || exit 0; continue; fi
  find "$(realpath -- "$word")" $depth -printf "$user\\\\0%p\\\\0" >>{OWNERS_LOG} || exit
done
"""
_USERADD = f"""\
home= user= uid=
while [ $# -gt 0 ]; do
  case $1 in
    -d | --home | --home-dir) home=$2; shift ;;
    -u | -[a-z]*u | --uid) uid=$2; shift ;;
    --uid=*) uid=${{1#*=}} ;;
    -[cgGs] | -[a-z]*[gGs] | --shell | --gid | --gecos | --groups | --ingroup | --comment) shift ;;
    -*) ;;
    *) user=${{user:-$1}} ;;
  esac
  shift
done
[ -z "$uid" ] || printf '%s\\0' "$user" "$uid" >>{OWNERS_LOG}
mkdir -p "${{home:=/home/$user}}" && chown "$user" "$home"
"""
_IDLE = ("groupadd", "addgroup", "usermod", "chgrp", "update-ca-certificates", "locale-gen")


def obstacle_to(build: Build) -> Obstacle | None:
    """Why the host's system cannot take the image's place."""
    if build.obstacle:
        return build.obstacle
    for need in build.needs:
        if not _has(need.name):
            return Obstacle(
                f"this machine lacks {need.name}. Install it here, or use Docker or Podman.", need.place
            )
    return None


def write_stand_ins(tree: Path, needs: Sequence[Need]) -> None:
    """Commands that would change the system only check it, or note whom they would have made an owner."""
    apt = _APT.replace("{given}", " ".join([*_IN_THE_PRIVATE_PYTHON, *_NOT_MISSED, *(n.name for n in needs)]))
    scripts = {"apt-get": apt, "apt": apt, "chown": _CHOWN, "useradd": _USERADD, "adduser": _USERADD}
    folder = tree / STAND_INS.lstrip("/")
    folder.mkdir()
    for name, script in (scripts | dict.fromkeys(_IDLE, "")).items():
        (folder / name).write_text(f"#!/bin/sh\n{script}")
        (folder / name).chmod(0o755)


@cache
def _has(name: str) -> bool:
    if name in (*_IN_THE_PRIVATE_PYTHON, *_NOT_MISSED):
        return True
    if shutil.which(name, path=os.pathsep.join(host_tools().path)):
        return True
    if not (query := shutil.which("dpkg-query")):
        return False
    asked = [query, "--show", "--showformat=${Status}", "--", name]
    return "ok installed" in subprocess.run(asked, capture_output=True, text=True, check=False).stdout
