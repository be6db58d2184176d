# The builds under build/, and the wheel.

# PyTorch's default backend needs g++ too.
BUILD_PACKAGES=(gcc g++ meson ninja-build pkg-config libz3-dev libgmp-dev libcjson-dev zlib1g-dev
    libmd-dev)
TEST_PACKAGES=(libcmocka-dev clang-format clang-tidy cvc5 chromium git patchelf man-db)

# build NAME [MESON OPTION]...
build() {
    local folder=build/$1
    debian_packages "${BUILD_PACKAGES[@]}" libcmocka-dev
    [[ -f $folder/build.ninja ]] || quietly meson setup "$folder" -Dtests=enabled "${@:2}" || return
    quietly ninja -C "$folder"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

SANITIZED=(-Dbuildtype=debugoptimized "-Db_sanitize=address,undefined" -Db_lundef=false
    -Dc_args=-fno-sanitize-recover=all)

build_release() { build release; }
build_sanitized() { build sanitized "${SANITIZED[@]}" -Dwerror=true; }

build_with_newer_z3() {
    local folder
    folder=$(newer_z3) && build newer-z3 -Dwerror=true -Dpkg_config_path="$folder"
}

build_fuzzers() {
    debian_packages clang libclang-rt-dev
    CC=clang build fuzz "${SANITIZED[@]}" -Dfuzzers=true \
        '-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' \
        -Dc_link_args=-fsanitize=fuzzer-no-link
}

# Leaves in build/wheel a wheel that uses this machine's Z3, GMP and cJSON.
build_wheel() {
    local bin
    debian_packages "${BUILD_PACKAGES[@]}"
    bin=$(tools)
    rm -rf build/wheel
    PATH=$bin:$PATH quietly "$bin/python" -m pip wheel --no-build-isolation --no-deps \
        -w build/wheel -Cbuild-dir=build/python .
}

# build_portable_wheel FOLDER
build_portable_wheel() {
    local bin unpacked=build/wheel/unpacked notices package
    debian_packages patchelf
    build_wheel
    bin=$(tools)
    quietly "$bin/auditwheel" repair -w build/wheel/repaired build/wheel/*.whl
    quietly "$bin/wheel" unpack -d "$unpacked" build/wheel/repaired/*.whl
    # The libraries' licences ask that their notices go with them.
    notices=$(echo "$unpacked"/*/*.dist-info)/licenses
    mkdir -p "$notices" "$1"
    for package in libz3-dev libgmp-dev libcjson-dev libmd-dev; do
        cp "/usr/share/doc/$package/copyright" "$notices/${package%-dev}"
    done
    cp /usr/share/common-licenses/{L,}GPL-3 "$notices"
    "$bin/wheel" pack -d "$1" "$unpacked"/*
}

# Installs into build/site, so that no Python of the user's is changed.
install_package() {
    say 'Building tv-check and its Python package into build/site'
    build_wheel
    rm -rf build/site
    quietly "$(tools)/python" -m pip install --no-index --target build/site build/wheel/*.whl
}

with_package() {
    PYTHONPATH=$PWD/build/site${PYTHONPATH:+:$PYTHONPATH} PATH=$PWD/build/site/bin:$PATH "$@"
}
