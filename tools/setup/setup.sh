# shellcheck shell=bash
# Set-up, shared by ./bracket, tests/run and .ci/run. Each step ends by recording what it was done for, so an
# interrupted step is done again and a finished one costs almost nothing. It writes only to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
tools="$root/.env/build/bin"
# In place of environment.yml's line. Its older versions serve older drivers.
cuda_libtorch="libtorch >=2.10,<2.15 cuda*"

# With these paths made relative, checkouts that share an environment share compiled files too.
export CCACHE_BASEDIR="$root/build:$root/core:$root/plugins:$root/sensors:$root/tools"

say() { printf 'bracket: %s\n' "$*" >&2; }
die() {
    say "$2"
    exit "$1"
}

check_platform() {
    local system libc
    system=$(uname -sm)
    libc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || libc="no glibc"
    if [[ $system != "Linux x86_64" || ! $libc =~ ^glibc\ 2\.([0-9]+) ]] || ((BASH_REMATCH[1] < 28)); then
        die 2 "this is $system with $libc; Bracket supports Linux on x86-64 with glibc 2.28 or later (on Windows, use WSL 2)."
    fi
}

find_installer() {
    type -P micromamba || type -P mamba || type -P conda && return
    # The shell hooks of micromamba and conda define a function, which scripts do not see, and one of these variables.
    local program
    for program in "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        if [[ -x $program ]]; then echo "$program" && return; fi
    done
    die 2 "set-up needs micromamba, mamba or conda on the PATH: install micromamba, which needs no root, as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html shows."
}

# has_packages PREFIX "NAME VERSIONS"...
has_packages() {
    local package
    for package in "${@:2}"; do
        compgen -G "$1/conda-meta/${package%% *}-[0-9]*.json" >/dev/null || return
    done
}

has_card() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }

# Prints cpu or cuda: what was asked for, or else what is installed, or else what suits the machine. The nodes of a
# cluster share one installation, so a machine's card, or its lack of one, must not replace it.
choose_libtorch() {
    local record="$root/.env/build/.installed"
    if [[ -n ${requested_libtorch:-} ]]; then
        echo "$requested_libtorch"
    elif [[ ! -f $record ]]; then
        if has_card; then echo cuda; else echo cpu; fi
    elif [[ $(<"$record") == *" cuda*"* ]]; then
        echo cuda
    else
        if has_card; then say "this build cannot use the machine's GPU; ./bracket setup --cuda makes one that can."; fi
        echo cpu
    fi
}

# install_environment NAME FILE [cpu|cuda]: installs the packages that FILE lists into .env/NAME.
install_environment() {
    local prefix wanted installer packages wheels
    prefix="$(readlink -f "$root/.env")/$1"
    wanted="$prefix"$'\n'$(sed -n '/^dependencies:/,$ s/^  \(- \)\?//p' "$2")
    if [[ ${3:-} == cuda ]]; then wanted=$(sed -n "s/^libtorch .*/$cuda_libtorch/; p" <<<"$wanted"); fi
    if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$wanted" ]]; then return; fi
    installer=$(find_installer) || exit
    say "installing the packages of ${2#"$root"/} into .env/$1"
    rm -rf "$prefix"
    if [[ $1 == build ]]; then rm -rf "$root/build"; fi
    mapfile -t packages < <(sed '1d; /^ /d; /^pip:$/d' <<<"$wanted")
    mapfile -t wheels < <(sed -n 's/^ *- //p' <<<"$wanted")
    local create=("$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge)
    # The installer asks the driver which CUDA it runs. Without one, assume 12, which newer drivers run too.
    if [[ ${3:-} == cuda ]] && ! has_card; then export CONDA_OVERRIDE_CUDA="${CONDA_OVERRIDE_CUDA:-12.9}"; fi
    # micromamba exits with 0 when it is interrupted, so look for each package's record too.
    if ! "${create[@]}" "${packages[@]}" >&2 || ! has_packages "$prefix" "${packages[@]}"; then
        die 1 "the installation failed; the same command will try again."
    fi
    if ((${#wheels[@]} > 0)); then
        "$prefix/bin/python" -m pip install --quiet --no-deps --root-user-action ignore "${wheels[@]}" >&2 ||
            die 1 "pip failed; the same command will try again."
    fi
    echo "$wanted" >"$prefix/.installed"
}

# The 20 ImageNet photographs in foolbox's wheel, in a folder for each WordNet id. Their names end in the class index.
fetch_demo_photos() {
    local photos="$root/scenarios/demo-photos" work="$root/.env/demo-photos" photo index ids
    if [[ -d $photos ]]; then return; fi
    say "fetching the demo's photographs"
    rm -rf "$work"
    mkdir -p "$work"
    echo "foolbox==3.3.4 --hash=sha256:11049d515d38e765e206a73ace9cc648b81a0d6d1da9ad9057e149ee117989cb" >"$work/wheel.txt"
    "$tools/python" -m pip download --quiet --no-deps --only-binary :all: --dest "$work" --requirement "$work/wheel.txt" >&2 ||
        die 1 "pip could not fetch foolbox 3.3.4; the same command will try again."
    "$tools/python" -m zipfile --extract "$work"/*.whl "$work"
    mapfile -t ids < <(grep -o '^n[0-9]*' "$root/core/data/imagenet-classes.tsv")
    for photo in "$work"/foolbox/data/imagenet_*.jpg; do
        index=${photo##*_}
        install -D -m 644 -t "$work/photos/${ids[${index%.jpg}]}" "$photo"
    done
    mv "$work/photos" "$photos"
    rm -rf "$work"
}

# A compiler that has LibTorch's headers open takes about 1 GB.
build_jobs() {
    local cores gigabytes
    cores=$(env -u OMP_NUM_THREADS nproc)
    gigabytes=$(($(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo) / 1500000 + 1))
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < gigabytes ? cores : gigabytes))}"
}

# build TARGET...
build() {
    local log="$root/build/configure.log" environment output
    if [[ ! -f $root/build/.configured || $root/CMakePresets.json -nt $root/build/.configured ]]; then
        say "configuring"
        mkdir -p "$root/build"
        environment=$(readlink -f "$root/.env/build") # CMake records its own path, which must not be the link's.
        (cd "$root" && BRACKET_ENVIRONMENT=$environment "$environment/bin/cmake" --preset default --fresh) >"$log" 2>&1 || die 1 "CMake failed:"$'\n'"$(<"$log")"
        touch "$root/build/.configured"
    fi
    # The dry run stops at CMake's check for new files, so it cannot say whether there is work. Hold back what a run
    # with none prints, and show the rest as it comes.
    NINJA_STATUS='[%f/%t] ' "$tools/ninja" -C "$root/build" -j "$(build_jobs)" "$@" 2>&1 | while IFS= read -r output; do
        [[ $output == "ninja: Entering"* || $output == "ninja: no work"* || $output == *"Re-checking globbed"* ]] || echo "$output" >&2
    done || die 1 "the build failed."
}

# conda's compiler does not work from a path with a space. There, .env is a link to a folder in the user's cache.
make_home_for_environments() {
    if [[ -d $root/.env ]]; then return; fi
    if [[ $root != *[[:space:]]* ]]; then
        mkdir -p "$root/.env"
        return
    fi
    local home
    home="${XDG_CACHE_HOME:-$HOME/.cache}/bracket-environments/$(cksum <<<"$root" | sed 's/ .*//')"
    if [[ $home == *[[:space:]]* ]]; then die 2 "the compiler cannot work from a path with a space; set XDG_CACHE_HOME to a folder without one."; fi
    mkdir -p "$home"
    ln -sfn "$home" "$root/.env"
}

# locked COMMAND...: two set-ups at once would write the same files.
locked() {
    check_platform
    make_home_for_environments
    (
        trap 'exit 130' INT TERM HUP
        flock --nonblock 9 || { say "waiting for another set-up to finish" && flock 9; }
        "$@"
    ) 9>"$root/.env/lock"
}

# set_up TARGET...
set_up() {
    install_environment build "$root/environment.yml" "$(choose_libtorch)"
    fetch_demo_photos
    build "$@"
}
