"""Dumps as people save them, broken dumps, and hostile ones."""

import gzip
import json
import resource

import jsonschema
import pytest
from running import BUILD, CASES, INDUCTOR_MODELS, MODELS, ROOT, dump, load, results, run

NAME = "größe_大小_𠮷"
CONTENT = dump([(f"({NAME} // 2) // -3", f"{NAME} // -6")], [f"2 <= {NAME}"], [{"source": NAME}])
TEXT = json.dumps(CONTENT, indent=1, ensure_ascii=False)
FORMS = {
    "plain": TEXT.encode(),
    "escaped": json.dumps(CONTENT).encode(),
    "keys sorted": json.dumps(CONTENT, sort_keys=True).encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "utf-16": (TEXT + "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-16 without a mark": TEXT.encode("utf-16-le"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16")),
    "unknown fields": json.dumps(CONTENT | {"later": [{"a": 1}], "defs": None}).encode(),
}


def answer(tmp_path, data, **options):
    path = tmp_path / "a dump.json"
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    (result,) = results(path, **options)
    return result


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(tmp_path, form):
    assert answer(tmp_path, FORMS[form])["model"] == {NAME: 7}


def edited(old, new):
    text = json.dumps(dump([("n", "n")], ["n > 0"]))
    assert old in text
    return text.replace(old, new, 1).encode()


def with_hint(hint):
    return edited('"symbol": "n"', f'"symbol": "n", "hint": {hint}')


BROKEN = [
    (b"", "the file is empty"),
    (b"[1]", "line 1, column 1: a dump is one JSON object"),
    (b'{"a": 1}', "format: this field is required"),
    (TEXT.encode()[:-30], "the file may have been cut short"),
    (TEXT.encode() * 2, "there is more text after the dump"),
    (gzip.compress(TEXT.encode())[:-9], "the gzip data is damaged or cut short"),
    (TEXT.encode("utf-32"), "save the dump as UTF-8"),
    (edited('"version": 1', '"version": 2'), "version: this dump has version 2"),
    (edited('"guards"', '"gaurds"'), 'guards: this field is required; is "gaurds" a misspelling'),
    (
        edited('"guards"', '"guards": [], "guards"'),
        "guards, line 1, column 123: this key appears twice",
    ),
    (edited('"expr": "n"', '"expr": "1", "expr": "n"'), "steps[0].expr: this key appears twice"),
    (edited('"expr"', '"Expr"'), "steps[0].expr: this field is required"),
    (edited("n > 0", "n > 0\\u0000 and 0"), "a string cannot hold \\u0000"),
    (edited("n > 0", "n > 0\\uZZZZ"), "four hexadecimal digits"),
    (edited('"n > 0"', '"n > 0",'), "guards[1], line 1, column 128: this is not valid JSON"),
    (with_hint(2**53 + 1), "inputs[0].hint: a JSON number cannot hold an integer beyond 2^53"),
    (with_hint("NaN"), 'write a non-finite float as "inf", "-inf" or "nan"'),
    (with_hint(1.5), "inputs[0].hint: n is an int, and this value is not"),
    (with_hint('"1 + 1"'), "inputs[0].hint: expected a number"),
    (dump([("n", "n"), ("n + * 2", "n")]), "steps[1].expr, column 5: expected a value, found '*'"),
    (
        dump([{"expr": "n", "compiled": "n", "given": ["1", "q"]}]),
        "steps[0].given[1], column 1: unknown name q",
    ),
    (
        dump([{"expr": "n", "compiled": "n", "check": "yes"}]),
        "steps[0].check: expected true or false",
    ),
    (dump(guards=[3]), "guards[0]: expected a string"),
    (dump(inputs="n n"), "inputs[1]: the name n is declared twice"),
    (dump(inputs=[{}]), "inputs[0]: an input needs a source or a symbol"),
    (dump(inputs=[{"symbol": "n", "type": "str"}]), "inputs[0].type: expected"),
    (dump(defs=[{"name": "d", "expr": "d + 1"}]), "defs[0].expr, column 1: unknown name d"),
    (dump(requires=["tensors"]), 'requires[0]: this dump needs "tensors"'),
    (dump(incomplete=["all"]), 'incomplete[0]: expected "steps" or "guards"'),
    (dump(assume="n > 0"), "assume: expected a list"),
]


@pytest.mark.parametrize(("data", "message"), BROKEN, ids=[message for _, message in BROKEN])
def test_a_broken_dump_names_place_and_cause(tmp_path, data, message):
    result = answer(tmp_path, data)
    assert result["verdict"] == "error" and message in result["error"]


def test_integers_up_to_2_53_are_numbers_and_larger_ones_strings(tmp_path):
    for hint in (2**53, str(2**53 + 1), str(-(10**40))):
        content = dump(guards=[f"n == {hint}"], inputs=[{"symbol": "n", "hint": hint}])
        assert answer(tmp_path, content)["verdict"] == "valid"


def chain(template, length):
    defs = [{"name": f"d{i + 1}", "expr": template.replace("@", f"d{i}")} for i in range(length)]
    return [{"name": "d0", "expr": "n"}, *defs]


def hinted(steps, names="n", **fields):
    return dump(steps, inputs=[{"symbol": name, "hint": 12, "min": 2} for name in names], **fields)


HOSTILE = {
    "brackets": (lambda: hinted([("(" * 10**6 + "n" + ")" * 10**6, "n")]), "error"),
    "signs": (lambda: hinted([("-" * 10**6 + "n", "n")]), "error"),
    "json brackets": (lambda: b'{"a": ' + b"[" * 10**6, "error"),
    "long sum": (lambda: hinted([("n" + " + n" * 10**6, "n")]), "error"),
    "deep sum": (lambda: hinted([("n" + " + n" * 9000, "9001 * n")]), "valid"),
    "long integer": (lambda: hinted([("9" * 10**6, "n")]), "error"),
    "tower": (lambda: hinted([("2**2**2**2**2**n", "n")]), "unknown"),
    "shift": (lambda: hinted([("n << 10**14", "n")]), "unknown"),
    "power of a sum": (
        lambda: hinted([("(a+b+c+n)**400", "(n+c+b+a)**399 * (a+b+c+n)")], "abcn"),
        "unknown",
    ),
    "squarings": (
        lambda: hinted([("d200", "d199 * d199 + 1 + 0")], defs=chain("@ * @ + 1", 200)),
        "valid",
    ),
    "deep sharing": (
        lambda: hinted([("d2000 >= 0", "True")], defs=chain("max(@, @ // 3) % 77", 2000)),
        "valid",
    ),
    "lazy sharing": (
        lambda: hinted([("d300 > 0", "True")], defs=chain("@ and 1 // @ + @", 300)),
        "valid",
    ),
    "gzip bomb": (lambda: gzip.compress(b" " * 2**24) * 300, "error"),
}


def memory_cap(size):
    if b"__asan_init" in (BUILD / "tv-check").read_bytes():
        return None  # ASan reserves terabytes
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_dump_gets_an_answer(tmp_path, name):
    make, expected = HOSTILE[name]
    result = answer(tmp_path, make(), preexec_fn=memory_cap(2 << 30))
    assert result["verdict"] in (expected, "unknown" if expected == "valid" else expected)
    assert "memory" not in result.get("error", "")


@pytest.mark.parametrize(
    "expr",
    [
        "bool(math.ceil(n**4) + int(f / 0.7) - g(n, int(f * 0.7) - round(n, -1) - 0.5))",
        "bool(1" + "-" * 900 + "g(n) * 47)",
    ],
    ids=["roundings", "unknown type"],
)
def test_the_huge_coefficients_of_floats_do_not_exhaust_memory(tmp_path, expr):
    inputs = [{"symbol": "n", "min": 2}, {"symbol": "f", "type": "float"}]
    (tmp_path / "d.json").write_text(json.dumps(dump([(expr, "False")], inputs=inputs)))
    prover = BUILD / "tests" / "algebra_alone"
    done = run(tmp_path / "d.json", program=prover, preexec_fn=memory_cap(400 << 20))
    assert json.loads(done.stdout)["proved"] == [0]


KEPT = sorted((ROOT / "tests" / "dumps" / "formats").glob("*.json"))
SCHEMA = jsonschema.Draft202012Validator(load(ROOT / "docs" / "dump.schema.json"))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.name)
def test_each_released_format_version_still_opens_whole(path):
    (result,) = results(path)
    assert {key: result[key] for key in load(path)["expected"]} == load(path)["expected"]


def test_dumps_fit_the_schema(tmp_path):
    run(tmp_path / "written.json", program=BUILD / "examples" / "shape_compiler")
    paths = [*CASES.glob("*.json"), *MODELS.iterdir(), *KEPT, tmp_path / "written.json"]
    for path in [*paths, *INDUCTOR_MODELS.iterdir(), ROOT / "examples" / "padding.json"]:
        SCHEMA.validate(load(path))
    for broken in (dump(guards=[3]), dump(inputs=[{}]), dump(incomplete=["all"]), {"version": 1}):
        assert not SCHEMA.is_valid(broken)


@pytest.mark.parametrize("target", ["dump", "code", "expression", "algebra"])
def test_fuzz_targets_pass_their_seeds(target):
    texts = list((ROOT / "tests" / "fuzz" / ("modules" if target == "code" else "seeds")).iterdir())
    seeds = [*CASES.glob("*.json"), *KEPT] if target == "dump" else texts
    assert seeds and run(*seeds, program=BUILD / "tests" / f"fuzz_{target}").returncode == 0


@pytest.mark.parametrize("section", ["compile", "failure", "program", "question"])
def test_a_check_ignores_the_sections_of_other_commands(tmp_path, section):
    assert answer(tmp_path, CONTENT | {section: {"version": 99}})["verdict"] == "diverges"
    assert answer(tmp_path, CONTENT | {section: 7})["verdict"] == "diverges"


@pytest.mark.parametrize("ending", [b"\x00", b"\x00\xdc", b"\x00\xd8 \x00"])
def test_damaged_utf_16_is_refused(tmp_path, ending):
    assert "UTF-16 text is damaged" in answer(tmp_path, TEXT.encode("utf-16") + ending)["error"]
