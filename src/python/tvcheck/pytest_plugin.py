"""`pytest --tv-check`. Every pytest run imports this file, so the work is in `pytest_session`."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tv-check").addoption(
        "--tv-check",
        action="store_true",
        help="validate every graph that PyTorch compiles, and fail a test that compiles a bad one",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "max_recompiles(n): with --tv-check, fail if torch.compile recompiles more than n times",
    )
    if config.getoption("--tv-check"):
        from .pytest_session import Session

        config.pluginmanager.register(Session(config), "tv-check-session")
