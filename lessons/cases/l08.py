"""Sets up cases for lesson 8's review."""

from pathlib import Path
from typing import Any

from lessons.cases.order_desk import OrderDesk, reply
from lessons.worlds.project import write_files

__all__ = ["Desk", "project", "reply"]


class Desk(OrderDesk):
    def step(self, **options: Any) -> Any:
        return self.call("step", **options)

    def run_agent(self, max_steps: int = 5, **options: Any) -> Any:
        return self.call("run_agent", max_steps, **options)


def project(folder: Path, files: dict[str, str]) -> Path:
    """Make a project in `folder`, and give its root. A name that starts with ../ is beside it."""
    root = folder.resolve() / "project"
    root.mkdir(exist_ok=True)
    write_files(root, files)
    return root
