# The checks and test suites. Each leaves its exit status, and its JUnit report if any, in RESULTS.

RESULTS=$PWD/build/results

# check NAME COMMAND...
check() {
    local status=0
    say "$1"
    "${@:2}" || status=$?
    echo "$status" >"$RESULTS/$1.status"
    return "$status"
}

# pytest_suite NAME PYTHON ARGUMENT...
pytest_suite() {
    check "$1" "$2" -m pytest -q -p no:cacheprovider --junitxml="$RESULTS/$1.xml" "${@:3}"
}

c_files() {
    find src solver include tests examples -name "$1" -print0
}

clang_format() { c_files '*.[ch]' | xargs -0 clang-format --dry-run --Werror; }
clang_tidy() { c_files '*.c' | xargs -0 -n 8 -P 2 clang-tidy --quiet -p build/lint 2>/dev/null; }

run_linters() {
    check clang-format clang_format
    # Only for its list of compile commands, which must have the sources that libFuzzer replaces.
    [[ -f build/lint/build.ninja ]] || quietly meson setup build/lint -Dtests=enabled
    quietly ninja -C build/lint build.ninja
    check clang-tidy clang_tidy
    check ruff "$TOOLS/ruff" check --no-cache .
    check ruff-format "$TOOLS/ruff" format --no-cache --check .
    check mypy "$TOOLS/mypy" --cache-dir build/mypy
}

# c_suites BUILD BUILDER
c_suites() {
    check "$1-build" "$2" || return
    check "$1-unit" meson test -C "build/$1" --print-errorlogs
    cp "build/$1/meson-logs/testlog.junit.xml" "$RESULTS/$1-unit.xml"
    TV_BUILD=build/$1 pytest_suite "$1-cli" "$TOOLS/python" tests/cli
}

suites_without_pytorch() {
    run_linters
    c_suites sanitized build_sanitized
    c_suites newer-z3 build_with_newer_z3
}

suites_with_pytorch() {
    local index
    for index in "${!PYTHONS[@]}"; do
        with_package pytest_suite "torch-${TORCH_VERSIONS[index]}" "${PYTHONS[index]}" \
            tests/pytorch "$@"
    done
    TV_TORCH_PYTHON=${PYTHONS[0]} pytest_suite install "$TOOLS/python" tests/install
}

prepare() {
    debian_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    TOOLS=$(tools)
    rm -rf "$RESULTS"
    mkdir -p "$RESULTS"
}

run_linters_alone() {
    prepare
    run_linters || true
    "$TOOLS/python" tests/dev/tally.py "$RESULTS"
}

# A failed suite does not stop the others; the tally fails for it.
run_suites() {
    local version
    prepare
    PYTHONS=()
    for version in "${TORCH_VERSIONS[@]}"; do PYTHONS+=("$(python_with_torch "$version")"); done
    newer_z3 >/dev/null
    install_package
    { suites_without_pytorch || true; } >"$RESULTS/without-pytorch.log" 2>&1 &
    suites_with_pytorch "$@" || true
    say 'The checks that ran meanwhile'
    wait $!
    cat "$RESULTS/without-pytorch.log"
    "$TOOLS/python" tests/dev/tally.py "$RESULTS"
}
