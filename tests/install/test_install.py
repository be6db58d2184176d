"""Each way to install, tried outside the checkout. TV_TORCH_PYTHON names a Python with PyTorch."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Nothing may lead back to the checkout or to another install.
CLEAN = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("TV_", "PYTHON")) and name != "LD_LIBRARY_PATH"
}
MODEL = "  ==> L['x'].size()[0]: 7\n"


def run(*command, status=0, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env=CLEAN | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "tv-check"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "build", "dist"))
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "All")):
        run("git", *arguments, cwd=folder)
    return folder


def environment_with_torch(folder):
    """A new environment that borrows PyTorch, since there may be no index to get it from."""
    python = os.environ["TV_TORCH_PYTHON"]
    run(python, "-m", "venv", "--without-pip", folder)
    borrowed = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    (next(folder.glob("lib/python3.*/site-packages")) / "borrowed.pth").write_text(borrowed)
    return folder / "bin"


def do_the_main_job(programs, folder):
    script = shutil.copy(ROOT / "examples" / "miscompile.py", folder)
    cache = str(folder / "cache")
    stopped = run(
        programs / "python",
        script,
        status=1,
        cwd=folder,
        TV_CHECK="1",
        TORCHINDUCTOR_CACHE_DIR=cache,
    )
    assert "TranslationValidationError" in stopped and MODEL in stopped
    assert MODEL in run(programs / "tv-check", "tv-dumps", status=1, cwd=folder)


def test_the_wheel_carries_its_libraries(repository, tmp_path):
    run(repository / "dev", "wheel")
    (wheel,) = (repository / "dist").iterdir()
    assert "-py3-none-manylinux" in wheel.name
    programs = environment_with_torch(tmp_path / "env")
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", wheel)
    (checker,) = (tmp_path / "env").glob("lib/python3.*/site-packages/*.scripts/tv-check")
    loaded = dict(re.findall(r"(libz3|libgmp|libcjson)\S* => (\S+)", run("ldd", checker)))
    assert len(loaded) == 3 and all(path.startswith(str(tmp_path)) for path in loaded.values())
    notices = {path.name for path in (tmp_path / "env").rglob("*.dist-info/licenses/*")}
    assert notices >= {"libz3", "libgmp", "libcjson", "LGPL-3"}
    do_the_main_job(programs, tmp_path)


def test_pip_installs_from_git(repository, tmp_path):
    programs = environment_with_torch(tmp_path / "env")
    tools = Path(sys.executable).parent
    # Without an index, the build backend has to come from the environment that runs these tests.
    run(
        *(programs / "python", "-m", "pip", "install", "--no-build-isolation", "--no-index"),
        f"git+{repository.as_uri()}",
        PYTHONPATH=str(Path(pytest.__file__).parents[1]),
        PATH=f"{tools}{os.pathsep}{os.environ['PATH']}",
    )
    do_the_main_job(programs, tmp_path)


@pytest.fixture(scope="module")
def prefix(repository, tmp_path_factory):
    build, prefix = tmp_path_factory.mktemp("build"), tmp_path_factory.mktemp("prefix")
    run("meson", "setup", build, repository, "--prefix", prefix, "--libdir=lib", "-Dtests=disabled")
    run("meson", "install", "-C", build)
    return prefix


def flags(prefix):
    found = run("pkg-config", "--cflags", "--libs", "tv", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    return [*shlex.split(found), f"-Wl,-rpath,{prefix}/lib"]


def test_a_c_program_finds_the_library_through_pkg_config(prefix, tmp_path):
    program = tmp_path / "shape_compiler"
    run("cc", ROOT / "examples" / "shape_compiler.c", *flags(prefix), "-o", program)
    assert "x.length: 13" in run(program, "--sloppy", tmp_path / "dump.json", status=1)
    assert "x.length: 13" in run(prefix / "bin" / "tv-check", tmp_path / "dump.json", status=1)


def test_the_program_of_the_manual(prefix, tmp_path):
    (code,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "c-api.md").read_text(), re.S)
    (tmp_path / "program.c").write_text(code)
    run("cc", tmp_path / "program.c", *flags(prefix), "-o", tmp_path / "program")
    assert run(tmp_path / "program") == "valid: graph, 1 step proved\n"


def test_each_header_stands_alone_as_c_and_as_cxx(prefix, tmp_path):
    headers = sorted(path.name for path in (prefix / "include" / "tv").iterdir())
    assert headers == sorted(path.name for path in (ROOT / "include" / "tv").iterdir())
    for header in headers:
        source = tmp_path / "program.c"
        source.write_text(f"#include <tv/{header}>\nint main(void) {{ return !tv_version(); }}\n")
        for compiler in (("cc", "-std=c11"), ("c++", "-xc++", "-std=c++11")):
            strict = ("-Wall", "-Wextra", "-pedantic", "-Werror")
            run(*compiler, *strict, source, *flags(prefix), "-o", tmp_path / "program")
            run(tmp_path / "program")


def test_the_library_exports_its_public_api_alone_under_a_versioned_name(prefix):
    library = prefix / "lib" / "libtv.so"
    headers = "".join(path.read_text() for path in (prefix / "include" / "tv").iterdir())
    declared = set(re.findall(r"^TV_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    assert set(run("nm", "-D", "--defined-only", "-j", library).split()) == declared
    assert "[libtv.so.0]" in run("readelf", "-d", library)


def test_the_man_page_has_every_command_and_option(prefix):
    page = run("man", "--warnings", "-M", prefix / "share" / "man", "tv-check", MANWIDTH="1000")
    assert "warning: " not in page.split("NAME")[0] and "troff" not in page
    checker = prefix / "bin" / "tv-check"
    commands = re.findall(r"^  tv-check (\w+) ", run(checker, "--help"), re.MULTILINE)
    assert commands and all(f"tv-check {command}" in page for command in commands)
    for command in [(), *((name,) for name in commands)]:
        options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(checker, *command, "--help"), re.M)
        assert options and [option for option in options if option not in page] == []
