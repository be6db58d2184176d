# The checks and test suites. Each leaves its exit status, and its JUnit report if any, in RESULTS.

RESULTS=$PWD/build/results
# Slow, and mostly about our own side. Only test-all runs them on the older PyTorchs as well.
NEWEST_ONLY=(architectures bisect_faults canary_runs diff_runs doctor processes pytest_plugin
    repro_scripts serving settings watching)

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

quick_linters() {
    check clang-format clang_format
    check ruff "$TOOLS/ruff" check --no-cache .
    check ruff-format "$TOOLS/ruff" format --no-cache --check .
    check mypy "$TOOLS/mypy" --cache-dir build/mypy
}

run_linters() {
    quick_linters
    # Only for its list of compile commands, which must have the sources that libFuzzer replaces.
    [[ -f build/lint/build.ninja ]] || quietly meson setup build/lint -Dtests=enabled
    quietly ninja -C build/lint build.ninja
    check clang-tidy clang_tidy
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

# pytorch_suite VERSION PYTEST ARGUMENT...
pytorch_suite() {
    local python=${PYTHONS[$1]}
    # Each new process would spend seconds on probing again for vector instructions.
    TORCHINDUCTOR_VEC_ISA_OK=1 TV_TRITON_PATH=$TRITON_FOLDER \
        with_package with_vector_kernels "$python" \
        pytest_suite "torch-$1" "$python" "${@:2}"
}

suites_with_pytorch() {
    local version older=("$@")
    (($#)) || mapfile -t older < <(printf -- '--ignore=tests/pytorch/test_%s.py\n' "${NEWEST_ONLY[@]}")
    pytorch_suite "${TORCH_VERSIONS[0]}" tests/pytorch "$@"
    for version in "${TORCH_VERSIONS[@]:1}"; do
        pytorch_suite "$version" tests/pytorch "${older[@]}"
    done
    TV_TORCH_PYTHON=${PYTHONS[${TORCH_VERSIONS[0]}]} pytest_suite install "$TOOLS/python" \
        tests/install
}

quick_suites_without_pytorch() {
    quick_linters
    c_suites release build_release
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
    "$TOOLS/python" scripts/tally.py "$RESULTS"
}

# side_by_side CHECKS_WITHOUT_PYTORCH COMMAND...
# A failed suite does not stop the others; the tally fails for it.
side_by_side() {
    local version
    declare -gA PYTHONS
    for version in "${TORCH_VERSIONS[@]}"; do PYTHONS[$version]=$(python_with_torch "$version"); done
    TRITON_FOLDER=$(triton_folder)
    install_package
    { "$1" || true; } >"$RESULTS/without-pytorch.log" 2>&1 &
    "${@:2}" || true
    say 'The checks that ran meanwhile'
    wait $!
    cat "$RESULTS/without-pytorch.log"
    "$TOOLS/python" scripts/tally.py "$RESULTS"
}

run_suites() {
    prepare
    newer_z3 >/dev/null
    side_by_side suites_without_pytorch suites_with_pytorch "$@"
}

run_all_suites() {
    TORCH_VERSIONS+=("${MORE_TORCH_VERSIONS[@]}")
    run_suites --full
}

run_quick_suites() {
    prepare
    TORCH_VERSIONS=("${TORCH_VERSIONS[0]}")
    side_by_side quick_suites_without_pytorch pytorch_suite "${TORCH_VERSIONS[0]}" \
        tests/pytorch/test_{dynamo,inductor,backward,data_dependent,dropped_guards,schema,text}.py
}
