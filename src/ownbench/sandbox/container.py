"""Docker and Podman."""

from ownbench.sandbox.protocol import Launch, Layout, SandboxError, Tools


class _Engine:
    name: str
    isolates = True
    runs_images = True
    overlays = False

    def problem(self) -> str | None:
        return f"{self.name} is not supported yet."

    def tools(self, image: str | None) -> Tools:
        raise SandboxError(f"{self.name} is not supported yet.")

    def launch(self, layout: Layout, command: list[str]) -> Launch:
        raise SandboxError(f"{self.name} is not supported yet.")


class Docker(_Engine):
    name = "docker"


class Podman(_Engine):
    name = "podman"
