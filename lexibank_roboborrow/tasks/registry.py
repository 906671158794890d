"""The tasks by name."""

from ..errors import RoboborrowError
from .direction.task import DIRECTION
from .inheritance.task import INHERITANCE
from .origin.task import ORIGIN
from .task import AnyTask

__all__ = ["DIRECTION", "INHERITANCE", "ORIGIN", "TASKS", "get_task"]

#: `explain` uses the first task that accepts its words.
TASKS: dict[str, AnyTask] = {
    ORIGIN.name: ORIGIN,
    INHERITANCE.name: INHERITANCE,
    DIRECTION.name: DIRECTION,
}


def get_task(name: str) -> AnyTask:
    """Return the task with that `name`."""
    if not isinstance(name, str) or name not in TASKS:
        raise RoboborrowError(f"The task is one of {', '.join(TASKS)}, not {name}.")
    return TASKS[name]
