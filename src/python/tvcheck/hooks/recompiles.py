"""Records why Dynamo compiles a function again."""

from types import ModuleType


def install(_: ModuleType) -> None:
    pass
