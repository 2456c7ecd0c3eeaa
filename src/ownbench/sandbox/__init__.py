"""Boxes to run untrusted code in, and the workspaces inside them."""

from ownbench.sandbox import source
from ownbench.sandbox.box import Box, Finished
from ownbench.sandbox.changes import Base, Change, FileChange
from ownbench.sandbox.host import installation
from ownbench.sandbox.output import shortened
from ownbench.sandbox.protocol import Mount, Places, Sandbox, SandboxError
from ownbench.sandbox.workspaces import View, Workspaces

__all__ = [
    "Base",
    "Box",
    "Change",
    "FileChange",
    "Finished",
    "Mount",
    "Places",
    "Sandbox",
    "SandboxError",
    "View",
    "Workspaces",
    "installation",
    "shortened",
    "source",
]
