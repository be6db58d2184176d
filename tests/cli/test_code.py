"""The proofs about generated code, on stored modules and on small ones written here."""

import copy
import json
import os
import random
import re
import textwrap

import pytest
from running import PATIENT, ROOT, check, check_many, dump, load, report, results, run

STORED = ROOT / "tests" / "dumps" / "code"
MUTATIONS = int(os.environ.get("TV_DUMPS", "25"))
# ruff: noqa: E501
N = {"source": "L['x'].size()[0]", "symbol": "n", "hint": 40, "min": 0}
ARGUMENTS = [
    {"name": "a", "expr": "n"},
    {"name": "x", "dtype": "float32", "sizes": ["n"], "strides": ["1"]},
]


def module(kernel, calls, guards=("2 <= n",), **fields):
    """`x` has n elements, and `out` is a new buffer of as many."""
    body = f"n, x = args\nout = empty_strided_cpu((n, ), (1, ), torch.float32)\n{calls}\nreturn (out, )"
    text = f"{kernel}\ndef call(args):\n{textwrap.indent(body, '    ')}\n"
    code = {"text": text, "arguments": ARGUMENTS, "vector_bytes": 32, **fields}
    return dump(guards=guards, inputs=[N], code=[code])


def cpp(body, calls="k(x, out, n)", **fields):
    head = 'extern "C" void kernel(const float* in_ptr0, float* out_ptr0, const int64_t ks0)'
    return module(
        f"k = async_compile.cpp_pybinding([], '''\n{head}\n{{\n{body}\n}}''')", calls, **fields
    )


def each(statements, **fields):
    return cpp(f"for(int64_t x0=0L; x0<ks0; x0+=1L) {{ {statements} }}", **fields)


def triton(body, guards=("2 <= n", "n <= 2147483647"), heuristic="pointwise", **fields):
    kernel = f"""k = async_compile.triton('k', '''
@triton_heuristics.{heuristic}(size_hints={{'x': 64}},
    triton_meta={{'signature': {{'in_ptr0': '*fp32', 'out_ptr0': '*fp32', 'ks0': 'i64', 'xnumel': 'i32'}},
                 'constants': {{}}, 'configs': [{{}}]}},
    inductor_meta={{'grid_type': 'Grid1D'}})
@triton.jit
def k(in_ptr0, out_ptr0, ks0, xnumel, XBLOCK : tl.constexpr):
    xoffset = tl.program_id(0) * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[:]
    xmask = xindex < xnumel
    x0 = xindex
{textwrap.indent(textwrap.dedent(body), "    ")}
''')"""
    return module(kernel, "k.run(x, out, n, n, stream=0)", guards, **fields)


def kind_of(content):
    result = check(content)
    return result["code"]["kind"] if result["verdict"] == "diverges" else result["verdict"]


COPY = "out_ptr0[x0] = in_ptr0[x0];"
GATHER = "auto tmp0 = c10::convert<int64_t>(in_ptr0[x0]); {} out_ptr0[x0] = in_ptr0[tmp0];"
STORE = "tl.store(out_ptr0 + (x0), {}, xmask)"
UNMASKED = "tl.store(out_ptr0 + (x0), 1.0, None)"
SLICE = "tmp0 = x0 >= 3\ntmp1 = (x0 + (-3)) % 2 == 1\ntmp2 = x0 < ks0\ntmp3 = {}\n" + STORE.format(
    "tl.where(tmp3, 1.0, 2.0)"
)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (each(COPY), "valid"),
        (each("out_ptr0[x0] = in_ptr0[x0 - 1L];"), "load"),
        (each("out_ptr0[x0] = x0 > 0 ? in_ptr0[x0 - 1L] : 0;"), "valid"),
        (each("out_ptr0[ks0 - 1L - x0] = 0;"), "valid"),
        (each("out_ptr0[x0] = in_ptr0[(x0 - 1L) % ks0];"), "truncation"),
        (each("out_ptr0[x0] = in_ptr0[c10::div_mod(x0 - 1L, ks0)];"), "valid"),
        (each("out_ptr0[x0] = (x0 - 1L) % 2L == 0;"), "valid"),
        (each("out_ptr0[x0] = out_ptr0[x0];"), "unwritten"),
        (each(COPY + "out_ptr0[x0] = out_ptr0[x0];"), "valid"),
        (each(COPY + "out_ptr0[0] = 1;"), "overlap"),
        (each("if (x0 != 100) { out_ptr0[x0] = 1; }"), "unwritten"),
        (each("atomic_add(&out_ptr0[x0], 1);"), "unwritten"),
        (each("float tmp1[4]; tmp1[x0] = 1;" + COPY), "store"),
        (each(GATHER.format('TORCH_CHECK((0 <= tmp0) & (tmp0 < ks0), "");')), "valid"),
        (each(GATHER.format('TORCH_CHECK((-1 <= tmp0) & (tmp0 < ks0), "");')), "load"),
        (each("auto tmp0 = 1 << 20; out_ptr0[x0] = c10::convert<float>(tmp0 * tmp0);"), "overflow"),
        (each("auto tmp0 = 1L << 20; out_ptr0[x0] = c10::convert<float>(tmp0 * tmp0);"), "valid"),
        (each("out_ptr0[x0] = c10::convert<float>((ks0*ks0*ks0*ks0) & 7L);"), "valid"),
        (each("out_ptr0[x0] = c10::convert<float>((ks0*ks0*ks0*ks0) | 7L);"), "overflow"),
        (each("out_ptr0[x0] = randn_cpu(1, c10::convert<int32_t>(x0));"), "valid"),
        (each("out_ptr0[x0] = std::sin(c10::convert<int32_t>(x0));"), "unknown"),
        (each("out_ptr0[x0] = c10::convert<float>(ks0*ks0);", calls="y = empty_strided_cpu((0, n, n), (n*n, n, 1), torch.int8)\nk(x, out, n)"), "valid"),
        (cpp("", buffers=[{"name": "out", "uninitialised": True}]), "valid"),
        (each(COPY, calls="k(x, out, n)\nout = out; del y  # reuse"), "unwritten"),
        (each(COPY, calls="k(x, out, n)\ny = reinterpret_tensor(out, (n, ), (2, ), 0)"), "view"),
        (each(COPY, calls="out = empty_strided_cpu((n, ), (1, ), torch.float16)\nk(x, out, n)"), "store"),
        (each(COPY, calls="extern_kernels.mm(x, x, out=out)"), "valid"),
        (each(COPY, calls="extern_kernels.mm(out, x, out=out)"), "unwritten"),
        (each(COPY, calls="if n > 50:\n    k(x, out, n)"), "unwritten"),
        (triton(STORE.format("1.0")), "valid"),
        (triton(STORE.format("1.0"), guards=["2 <= n"]), "unknown"),
        (triton(UNMASKED), "store"),
        (triton(UNMASKED, guards=["4096 <= n <= 2147483647", "n % 4096 == 0"]) | {"inputs": [N | {"hint": 8192}]}, "valid"),
        (triton(UNMASKED, guards=["4096 <= n <= 2147483647", "n % 2048 == 0"]) | {"inputs": [N | {"hint": 8192}]}, "store"),
        (triton(STORE.format("(70000*x0*ks0).to(tl.float32)"), guards=["2 <= n < 100000"]), "overflow"),
        (triton(STORE.format("(ks0*x0*70000).to(tl.float32)"), guards=["2 <= n < 100000"]), "valid"),
        (triton("tmp0 = 70000*x0\n" + STORE.format("tmp0"), uses=["int32"]), "valid"),
        (triton(SLICE.format("(tmp0 & tmp2) & tmp1")), "valid"),
        (triton(SLICE.format("tmp2 & tmp1")), "truncation"),
    ],
)  # fmt: skip
def test_verdicts(content, expected):
    assert kind_of(content) == expected


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (each(GATHER.format("")), "no assert bounds"),
        (each("out_ptr0[x0] = ;"), "not understood"),
        (each("micro_gemm(in_ptr0 + 2L*ks0, out_ptr0);"), "C++ template"),
        (each(COPY + "x0 += 1;"), "not understood"),
        (each("\n#define in_ptr0 0\n" + COPY), "not understood"),
        (each(COPY, calls="k(x, out, n)\ntry:\n    k(x, out, n + 1)\nfinally:\n    pass"), "statement of the wrapper"),
        (each(COPY, calls="k(foo(), out, n)"), "layout"),
        (each(COPY, calls="k(x, out, foo(n))"), "says too little"),
        (each(COPY, calls="other.run(x, out)"), "not in the module"),
        (each("out_ptr0[x0] = in_ptr0[2L*x0];", uses=["as_strided"]), "as_strided"),
        (each(f"out_ptr0[x0] = {'(' * 5000}1{')' * 5000};"), "not understood"),
        (triton(UNMASKED, heuristic="template"), "Triton template"),
        (triton(UNMASKED, heuristic="user_autotune"), "program's own"),
        (triton("helper(out_ptr0 + (x0))"), "helper"),
        (module("def f(args):\n    return f(args)", "f(0)"), "too large"),
        (dump(code=[{"text": "nonsense ((("}]), "entry is not understood"),
    ],
)  # fmt: skip
def test_what_is_not_read_is_counted_and_never_refuted(content, reason):
    result = check(content)
    assert result["verdict"] == "valid" and result["skipped"] and reason in result["report"]
    assert report(content, "--fail-on", "skipped").returncode == 3


def test_the_report_names_both_lines_the_sizes_the_lane_and_the_element():
    frame = {"file": "model.py", "line": 7, "function": "f", "code": "y = x + 1"}
    content = triton(
        UNMASKED, stage="inductor", buffers=[{"name": "out", "node": "%add", "stack": [frame]}]
    )
    done = report(content)
    assert done.returncode == 1
    assert done.stdout.startswith("""\
model.py:7: error: a kernel stores to element 15 of out, which has 2
    7 | y = x + 1

Failure occurred while running node:
    %add

In k, of the inductor code:
   12 | tl.store(out_ptr0 + (x0), 1.0, None)

Model:
  ==> L['x'].size()[0]: 2

Iteration:
  ==> xindex: 15
  ==> XBLOCK: 16
""")
    result = check(content)
    assert (result["step"], result["node"], result["model"]) == (None, "%add", {N["source"]: 2})
    assert result["code"] == {
        **{"kind": "store", "kernel": "k", "line": 12, "name": "out", "value": 15, "limit": 2},
        "iteration": [["xindex", 15], ["XBLOCK", 16]],
    }


def test_a_wrap_that_is_far_off_comes_with_its_least_size_and_a_bound():
    content = triton(STORE.format("1.0"), guards=["2 <= n"])
    result = check(content)
    assert result["far_off"]["model"] == {N["source"]: 2**31}
    assert result["far_off"]["unless"] == f"{N['source']} <= {2**31 - 1}"
    assert check(content, "--assume", result["far_off"]["unless"])["verdict"] == "valid"
    assert kind_of(content | {"inputs": [N | {"hint": 2**31 + 5}]}) == "overflow"


def test_a_masked_tail_that_reads_on_only_warns():
    tail = """for(int64_t x0=0L; x0<ks0; x0+=8L) {
        auto tmp0 = at::vec::VecMask<float,1>::from(true).template loadu<float,1>(in_ptr0 + x0%s);
        if (x0 < 8L*c10::div_floor_integer(ks0, 8L)) { tmp0.store(out_ptr0 + x0); }
        if (x0 >= 8L*c10::div_floor_integer(ks0, 8L)) { tmp0.store(out_ptr0 + x0, ks0 %% 8L); }
    }"""
    result = check(cpp(tail % ""))
    assert (result["verdict"], result["overreads"]) == ("valid", 1)
    assert "discards it" in result["warnings"][0]
    assert kind_of(cpp(tail % " + 1L")) == "load"


def test_code_that_was_not_got_through_in_time_is_not_valid():
    (result,) = results("--timeout", "0.000001", STORED / "cpp-softmax.json.gz")
    assert result["verdict"] == "unknown"


def test_stored_modules_are_proved():
    checked = results(*PATIENT, STORED, ROOT / "tests" / "dumps" / "formats" / "code-1.json")
    assert len(checked) == 17
    assert [
        x["file"] for x in checked if x["verdict"] != "valid" or x["skipped"] or not x["accesses"]
    ] == []


def test_windows_line_endings_change_nothing():
    content = load(STORED / "triton-softmax.json.gz")
    expected = check(content)
    content["code"][0]["text"] = content["code"][0]["text"].replace("\n", "\r\n")
    assert check(content) == expected


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ([{}], "code[0].text"),
        ([{"text": "", "arguments": [{"name": "a", "expr": "m"}]}], "code[0].arguments[0].expr"),
        ([{"text": "", "names": [{"name": "a", "sizes": ["n"]}]}], "code[0].names[0].strides"),
    ],
)
def test_a_broken_section_is_refused_with_its_place(code, message):
    assert message in check(dump(code=code))["error"]


@pytest.mark.parametrize("flags", [(), ("--redact",)])
def test_reduce_keeps_the_fault_and_redaction_keeps_no_text(flags):
    content = load(STORED / "triton-pad.json.gz")
    content["code"][0]["text"] = content["code"][0]["text"].replace("tmp8 & xmask", "xmask")
    content["code"].insert(0, load(STORED / "triton-pad.json.gz")["code"][0])
    reduced = run("reduce", *flags, "--timeout", "120", "-", input=json.dumps(content)).stdout
    assert check(json.loads(reduced))["verdict"] == "diverges"
    if flags:
        assert not re.search(r"triton|tl\.|_ptr|xindex|XBLOCK|buf\d|programs\.py|\"code\"", reduced)
    else:
        assert [each["text"] for each in json.loads(reduced)["code"]] == [
            content["code"][1]["text"]
        ]


def mutated(content, choose):
    """With one number, comparison or name of its code changed."""
    text = content["code"][0]["text"]
    places = [
        place
        for place in re.finditer(
            r"(?<![\w.'])(\d+(?=L?\b(?![.']))|ks\d|[xy]\d|s\d\d|<(?= )|>=|[xy]mask)", text
        )
        if "triton_meta" not in text[text.rfind("\n", 0, place.start()) : place.start()]
    ]
    place = choose.choice(places)
    word = place[0]
    alike = {x[0] for x in places if not x[0].isdigit() and x[0][0] == word[0]} - {word}
    if word.isdigit():
        others = [str(int(word) + 1), str(max(int(word) - 1, 0)), str(2 * int(word))]
    else:
        others = (
            {"<": ["<="], ">=": [">"]}.get(word)
            or ["True"] * word.endswith("mask")
            or sorted(alike)
        )
    changed = copy.deepcopy(content)
    changed["code"][0]["text"] = (
        text[: place.start()] + choose.choice(others or [word]) + text[place.end() :]
    )
    return changed


def touched(content, model, block):
    given = [(each, model.get(each.get("source"))) for each in content["inputs"]]
    inputs = [each if value is None else each | {"hint": value} for each, value in given]
    done = run("addresses", "--block", block, "-", input=json.dumps(content | {"inputs": inputs}))
    return [json.loads(line) for line in done.stdout.splitlines()]


def faults_in_a_run(content, model, block):
    """For a module whose stores all go to its result."""
    accesses = touched(content, model, block)
    listed = [each for each in accesses if "elements" in each]
    faults = {x["kind"] for x in listed if any(not 0 <= i < x["extent"] for i in x["elements"])}
    stores = [x for x in listed if x["kind"] == "store"]
    written = {i for x in stores for i in x["elements"]}
    if listed == accesses and set(range(stores[0]["extent"])) - written:
        faults.add("unwritten")
    return faults


@pytest.mark.parametrize(
    "name",
    [
        "cpp-tiled",
        "cpp-cat",
        "cpp-pad-2.8",
        "triton-pad",
        "triton-cat",
        "triton-tiled",
        "triton-windows-2.8",
    ],
)
def test_verdicts_on_mutants_agree_with_running_them(tmp_path, name):
    content = load(STORED / f"{name}.json.gz")
    choose = random.Random(f"{name} {os.environ.get('TV_SEED', '')}")
    mutants = [mutated(content, choose) for _ in range(MUTATIONS)]
    corners = run("corners", "--most", "3", STORED / f"{name}.json.gz").stdout.splitlines()
    refuted = 0
    for result in check_many(tmp_path, mutants, "--timeout", "20"):
        mutant = load(tmp_path / result["file"])
        fault = result.get("code", {})
        if result["verdict"] == "valid" and not result["skipped"] and "overreads" not in result:
            for model in ({}, *(json.loads(line)["model"] for line in corners)):
                assert not faults_in_a_run(mutant, model, 4), result["file"]
        elif fault.get("kind") in ("load", "store") and fault["name"][:3] != "tmp":
            blocks = {value for name, value in fault["iteration"] if name.endswith("BLOCK")}
            if len(blocks) <= 1 and max(blocks, default=1) <= 1024:
                assert fault["kind"] in faults_in_a_run(
                    mutant, result["model"], max(blocks, default=1)
                )
                refuted += 1
    assert refuted


def test_code_is_proved_without_what_only_the_steps_assume():
    def assuming(**scope):
        return each("out_ptr0[x0] = in_ptr0[x0 > 99 ? ks0 : x0];") | {
            "assume": [{"expr": "n <= 100", **scope}]
        }

    assert kind_of(assuming()) == "valid"
    assert kind_of(assuming(steps_only=True)) == "load"
    reduced = run("reduce", "-", input=json.dumps(assuming(steps_only=True))).stdout
    assert kind_of(json.loads(reduced)) == "load"


def test_the_page_counts_skips_in_code_and_shows_a_fault_at_its_line(tmp_path):
    frame = {"file": "model.py", "line": 7, "function": "f", "code": "y = x + 1"}
    faulty = triton(UNMASKED, buffers=[{"name": "other"}, {"name": "out", "stack": [frame]}])
    (tmp_path / "a.json").write_text(json.dumps(faulty))
    (tmp_path / "b.json").write_text(json.dumps(triton(UNMASKED, heuristic="template")))
    run("report", tmp_path, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<td class='valid'>valid<td>0<td>2<td>" in page
    assert re.search(r"model\.py:7(?!: error)", page)
