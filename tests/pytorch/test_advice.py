"""What `explain` must not advise, and the causes that are easily mistaken."""

import torch
from analysing import answer


def explained(run):
    return answer("explain", run.folder / "dumps")[1]


def fixes(run):
    functions = explained(run)["functions"]
    return [fix for each in functions for cause in each["causes"] for fix in cause["fixes"]]


def code(run):
    return [line for fix in fixes(run) for line in fix["code"]]


def steps(run):
    return {step["kind"]: step for step in explained(run)["recommendation"]}


def call_with_sizes(function, *sizes, **options):
    compiled = torch.compile(function, **{"backend": "eager", **options})
    for size in sizes:
        compiled(torch.ones(size))


def test_graph_breaks_are_named_and_their_pieces_get_no_code(run):
    def broken(x):
        y = x + 1
        torch._dynamo.graph_break()
        return y * 2

    call_with_sizes(broken, 4, 5)
    assert code(run) == ["torch._dynamo.mark_dynamic(x, 0)"]
    assert list(steps(run)) == ["dynamic", "graph_breaks"]
    (line,) = steps(run)["graph_breaks"]["lines"]
    assert line["code"].strip() == "torch._dynamo.graph_break()"


def test_no_mark_on_what_is_not_always_there(run):
    compiled = torch.compile(lambda x, cache: x + sum(c.sum() for c in cache), backend="eager")
    for cache in ([], [torch.ones(4)], [torch.ones(5)]):
        compiled(torch.ones(3), cache)
    assert code(run) == [] and "dynamic" in steps(run)


def test_no_mark_dynamic_on_a_size_that_a_branch_fixes(run):
    call_with_sizes(lambda x: x + 1 if x.size(0) == 6 else x - 1, 4, 5, 6)
    assert code(run) == ["torch._dynamo.maybe_mark_dynamic(x, 0)"]


def test_no_mark_unbacked_on_a_size_that_an_operator_asks_about(run):
    call_with_sizes(lambda x: x[:10].sum(), 4, 1, dynamic=True)
    (fix,) = fixes(run)
    assert (fix["cause"], fix["code"]) == ("zero_one", [])


def test_the_static_operand_is_named(run):
    compiled = torch.compile(lambda x, y, w: x * w + y.sum(), backend="eager")
    for size in (4, 6):
        x = torch.ones(size)
        torch._dynamo.maybe_mark_dynamic(x, 0)
        compiled(x, torch.ones(4), torch.ones(size))
    assert "against a static one: `w.size(0)`." in fixes(run)[0]["text"]


def test_an_operator_that_fixes_a_size_is_not_taken_for_a_python_loop(run):
    compiled = torch.compile(lambda a, out: torch.bmm(a, a, out=out), backend="aot_eager")
    for size in (2, 3, 4, 5):
        compiled(torch.ones(size, 3, 3), torch.empty(size, 3, 3))
    first = fixes(run)[0]
    assert "range(n)" not in first["text"]
    assert first["cause"] == "static_size" or "torch.bmm" in first["text"]


def test_a_loop_over_a_size_is_told_to_pad(run):
    call_with_sizes(lambda x: sum(x[i] for i in range(x.size(0))), 3, 4, 5)
    assert list(steps(run)) == ["buckets"] and "range(n)" in fixes(run)[0]["text"]


def test_a_list_index_is_the_programs_own_doing(run):
    call_with_sizes(lambda x: x * [1, 2, 3, 4, 5, 6][int(x.size(0))], 3, 4, 5)
    assert "plain Python number" in fixes(run)[0]["text"]


def test_dynamic_false_is_named(run):
    call_with_sizes(lambda x: x + 1, 3, 4, 5, dynamic=False)
    assert list(steps(run)) == ["dynamic"] and "dynamic=False" in steps(run)["dynamic"]["text"]


def test_a_built_in_module_is_named_by_its_class_and_caller(run):
    call_with_sizes(torch.nn.ReLU(), 3, 4)
    (function,) = explained(run)["functions"]
    assert (function["title"], function["caller"]["function"]) == (
        "ReLU.forward",
        "call_with_sizes",
    )
