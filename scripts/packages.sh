# Finds or installs Debian packages and Python environments. Functions print paths on stdout.
shopt -s inherit_errexit

TORCH_VERSIONS=(2.14.1 2.8.0)
MORE_TORCH_VERSIONS=(2.10.0) # for test-all
TRITON=3.6.0
NEWER_Z3=5.1
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tv-check

say() { printf '\n==> %s\n' "$*" >&2; }
fail() { printf 'dev: %s\n' "$*" >&2 && exit 1; }

debian_packages() {
    local package missing=() as_root=()
    command -v apt-get >/dev/null || return 0 # Elsewhere, meson names what it lacks.
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing with apt: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

# environment NAME 'CONDA PACKAGES' 'PIP PACKAGES': its folder, made anew when the list changes.
environment() {
    local folder=$CACHE/$1 conda packages
    if [[ $(cat "$folder/.packages" 2>/dev/null) != "$2" ]]; then
        mkdir -p "$CACHE"
        rm -rf "$folder"
        if conda=$(conda_program); then
            say "Installing from conda-forge into $folder: $2"
            read -ra packages <<<"$2"
            "$conda" create -y -q -p "$folder" -c conda-forge --override-channels \
                "${packages[@]}" >&2
        else
            debian_packages python3-venv python3-dev
            say "Installing with pip into $folder: $3"
            read -ra packages <<<"$3"
            python3 -m venv "$folder" >&2
            "$folder/bin/python" -m pip install -q "${packages[@]}" >&2
        fi
        echo "$2" >"$folder/.packages"
    fi
    echo "$folder"
}

# The folder of the linters, pytest and the packaging tools.
tools() {
    local both='ruff==0.16.9 mypy==1.20.0 pytest jsonschema meson-python pip wheel auditwheel' folder
    folder=$(environment tools "python=3.13 $both" "$both")
    echo "$folder/bin"
}

# python_with_torch VERSION|any. For the tests, a version, it needs their packages too.
python_with_torch() {
    local version=$1 python folder also='transformers diffusers lightning accelerate'
    also+=' pytest pytest-xdist jsonschema'
    [[ $version == any || $version == "${TORCH_VERSIONS[0]}" ]] || also+=' timm' # needs torchvision
    local suits='
import importlib.metadata as installed, sys
wanted, *also = sys.argv[1:]
found = installed.version("torch").split("+")[0]
if wanted == "any":
    sys.exit(tuple(map(int, found.split(".")[:2])) < (2, 8))
sys.exit(found != wanted or not all(map(installed.version, also)))'
    for python in python3 python; do
        # shellcheck disable=SC2086
        if "$python" -c "$suits" "$version" $also 2>/dev/null; then
            "$python" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    [[ $version != any ]] || version=${TORCH_VERSIONS[0]}
    folder=$(environment "torch-$version" "python=3.13 pytorch-cpu=$version $also" \
        "torch==$version $also")
    echo "$folder/bin/python"
}

# The folder to put on PYTHONPATH for Triton. Its interpreter needs none of its CUDA libraries.
triton_folder() {
    local folder
    folder=$(environment "triton-$TRITON" "--no-deps triton=$TRITON=*py313*" "triton==$TRITON")
    echo "$folder"/lib/python3.[0-9][0-9]/site-packages
}

# with_vector_kernels PYTHON COMMAND...
# conda-forge's PyTorch does not link its kernels to Sleef. Inductor's probe for vector
# instructions then fails, and it silently writes scalar code, which users of pip never get.
with_vector_kernels() {
    local sleef=${1%/bin/*}/lib/libsleef.so
    if [[ -f $sleef ]]; then
        LD_PRELOAD=$sleef${LD_PRELOAD:+:$LD_PRELOAD} "${@:2}"
    else
        "${@:2}"
    fi
}

# A folder with a z3.pc for the newer Z3, wherever its package keeps the header and the library.
newer_z3() {
    local folder header library
    folder=$(environment "z3-$NEWER_Z3" "libz3=$NEWER_Z3" "z3-solver==$NEWER_Z3.*")
    header=$(find "$folder" -name z3.h -print -quit)
    library=$(find "$folder" -name libz3.so -print -quit)
    [[ $header && $library ]] || fail "$folder has no z3.h or no libz3.so"
    mkdir -p build/z3-pkgconfig
    printf 'Name: z3\nDescription: Z3\nVersion: %s\nCflags: -I"%s"\nLibs: "%s" -Wl,-rpath,"%s"\n' \
        "$NEWER_Z3" "${header%/*}" "$library" "${library%/*}" >build/z3-pkgconfig/z3.pc
    echo "$PWD/build/z3-pkgconfig"
}
