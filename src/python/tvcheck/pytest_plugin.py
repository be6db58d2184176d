"""`pytest --tv-check`. Every pytest run imports this file, so the work is in `pytest_session`."""

from __future__ import annotations

import os

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tv-check").addoption(
        "--tv-check",
        action="store_true",
        help="validate every graph that PyTorch compiles, and fail a test that compiles a bad one",
    )
    parser.addini("tv_check_mode", "as TV_CHECK, which overrides it; implies --tv-check")
    parser.addini("tv_check_fail_on", "as TV_CHECK_FAIL_ON, which overrides it")
    parser.addini("tv_check_compare", "as TV_CHECK_COMPARE, which overrides it")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "max_recompiles(n): with --tv-check, fail if torch.compile recompiles more than n times",
    )
    is_on = config.getini("tv_check_mode") not in ("", "0") and os.environ.get("TV_CHECK") != "0"
    if is_on or config.getoption("--tv-check"):
        from .pytest_session import Session

        config.pluginmanager.register(Session(config), "tv-check-session")
