"""`with tvcheck.validate() as run:`"""

import threading

import pytest
import torch
import tvcheck

SIZE = "L['x'].size()[0]"


def call(function, *sizes, dynamic=True):
    compiled = torch.compile(function, dynamic=dynamic, backend="eager")
    return [compiled(torch.ones(size)) for size in sizes]


def right(x):
    return x[1:] * 2


def wrong(x):
    return x.new_ones(-((x.size(0) // 2) // -3))


def test_results_are_typed(run):
    with pytest.raises(tvcheck.TranslationValidationError) as error, tvcheck.validate() as seen:
        call(right, 12)
        call(wrong, 12)
    good, bad = seen.graphs
    assert (good.name, good.verdict, good.model, good.undecided) == ("right", "valid", None, ())
    assert (bad.file, bad.line) == (__file__, wrong.__code__.co_firstlineno)
    assert (bad.verdict, bad.model[SIZE]) == ("diverges", 7)
    assert bad.node == run.dumps()[1]["steps"][bad.step]["node"]
    assert bad.report in str(error.value)
    assert [graph.dump for graph in seen.graphs] == run.paths()
    assert [graph.steps for graph in seen.graphs] == [len(dump["steps"]) for dump in run.dumps()]
    assert (seen.valid, seen.failures) == (False, [bad])
    assert str(seen).splitlines()[1] == f"{__file__}:{bad.line}: diverges: wrong [1/0]"


def test_arguments_hold_within_their_block_alone(run):
    with tvcheck.validate("warn", folder=run.folder / "other") as outer:
        with tvcheck.validate("record") as inner:
            call(right, 12)
        call(wrong, 12)
    assert [graph.verdict for graph in inner.graphs] == ["recorded"]
    assert [graph.verdict for graph in outer.graphs] == ["recorded", "diverges"]
    assert {graph.dump.parents[1].name for graph in outer.graphs} == {"other"}
    assert not inner.valid
    # TV_CHECK is on, so the hooks stay.
    torch._dynamo.reset()
    run.refute(call, wrong, 12)
    assert len(outer.graphs) == 2


def test_assumptions(run):
    with tvcheck.validate(assume=["x.size(0) % 2 == 0", "x.size(0) > 0"], timeout=100) as seen:
        call(wrong, 12)
    assert seen.valid


def test_recompiles_on_any_thread(run):
    with tvcheck.validate() as seen:
        call(right, 5, dynamic=False)
        thread = threading.Thread(target=lambda: call(right, 6, 7, dynamic=False))
        thread.start()
        thread.join()
    assert [graph.id for graph in seen.recompiles] == ["0/1", "0/2"]


def test_block_that_compiles_nothing_is_not_valid(run):
    call(right, 12)
    with tvcheck.validate() as seen:
        call(right, 12)
    assert (seen.graphs, seen.valid) == ([], False)
    assert "torch.compiler.reset()" in run.warnings()[0]


def test_unchecked_graph_is_not_valid(run, monkeypatch):
    monkeypatch.setenv("TV_CHECK_BIN", str(run.folder / "absent"))
    with tvcheck.validate() as seen:
        call(right, 12)
    assert (seen.valid, seen.graphs[0].verdict) == (False, "unchecked")
    assert "absent" in seen.graphs[0].report


@pytest.mark.parametrize("arguments", [{"mode": "stict"}, {"timeout": 0}])
def test_bad_argument(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))), tvcheck.validate(**arguments):
        pass


def test_hooks_go_on_and_come_off_without_tv_check(run):
    done = run.script(
        """
        import sys, torch, tvcheck
        from tvcheck.runner import events

        def compile_wrong():
            torch.compiler.reset()
            wrong = lambda x: x * (len(x) // 2 // -3)
            torch.compile(wrong, dynamic=True, backend="aot_eager")(torch.ones(12))

        def is_hook(value):
            function = value.__func__ if type(value) is staticmethod else value
            code = function.__code__ if type(function) is type(is_hook) else None
            return code is not None and (
                code.co_filename.startswith(tvcheck.__path__[0])
                or is_hook(getattr(function, "__wrapped__", None))
            )

        def hooks():
            modules = [each for name, each in sys.modules.items() if name.startswith("torch")]
            values = [value for module in modules for value in vars(module).values()]
            classes = [value for value in values if issubclass(type(value), type)]
            values += [value for each in classes for value in vars(each).values()]
            return [*filter(is_hook, values), *events.listeners]

        finders = list(sys.meta_path)
        for _ in range(2):
            with tvcheck.validate("warn") as run:
                compile_wrong()
                import torch._inductor.compile_fx, torch._inductor.codegen.simd, torch.export._trace
                assert len(hooks()) > 50
            assert [graph.verdict for graph in run.graphs] == ["diverges"]
            assert hooks() == [], hooks()
            assert sys.meta_path == finders
            compile_wrong()
        """,
        TV_CHECK=None,
    )
    assert done.returncode == 0, done.stderr
    first, second = run.dumps()
    assert first["steps"] == second["steps"]
