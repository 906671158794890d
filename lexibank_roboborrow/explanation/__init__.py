"""The parts of an explanation that do not depend on the task."""
