"""The examples that need no PyTorch."""

from running import BUILD, ROOT, check, load, run


def test_the_dump_to_edit_does_what_its_comment_says():
    content = load(ROOT / "examples" / "padding.json")
    assert check(content)["model"] == {"x.size(0)": 2}
    content["guards"].append(content["comment"].split('"')[1])
    assert check(content)["verdict"] == "valid"


def test_the_shape_compiler_is_right_unless_it_is_sloppy(tmp_path):
    compiler = BUILD / "examples" / "shape_compiler"
    assert run(program=compiler).stdout == "valid: network, 3 steps proved\n"
    sloppy = run("--sloppy", tmp_path / "dump.json", program=compiler)
    assert sloppy.returncode == 1 and "  ==> x.length: 13\n" in sloppy.stdout
    from_the_dump = run(tmp_path / "dump.json").stdout
    assert from_the_dump.replace(f"{tmp_path / 'dump.json'}: ", "") == sloppy.stdout
