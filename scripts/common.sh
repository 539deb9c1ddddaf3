# shellcheck shell=bash
# What the scripts share: installing what is missing, and building. Sourcing it sets `root` and `build`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

has_command() { command -v "$1" >/dev/null; }
has_library() { pkg-config --exists "$1" 2>/dev/null; }
has_header() { echo "#include <$1>" | "${CC:-cc}" -E - >/dev/null 2>&1; }
has_shared_library() { PATH=$PATH:/sbin ldconfig -p 2>/dev/null | grep -F "$1 " >/dev/null; }
has_file() { compgen -G "$1" >/dev/null; }
python_runs() { python3 -c "$1" 2>/dev/null; }
has_jdk() { PATH=$build/jdk/bin:${JAVA_HOME:+$JAVA_HOME/bin:}$PATH javac --release 22 --version >/dev/null 2>&1; }
has_libzip() { has_shared_library libzip.so.5 || has_shared_library libzip.so.4; }

# The name of libzip's package changes from release to release. Where apt knows none of these, as before its first
# update, the package of headers stands in, since it has one name everywhere and depends on the library.
libzip_package() {
    local name
    for name in libzip5 libzip4t64 libzip4; do
        if apt-cache show "$name" 2>/dev/null | grep '^Filename:' >/dev/null; then
            echo "$name"
            return
        fi
    done
    echo libzip-dev
}

declare -a required=() optional=() packages=()

# need|want WHAT DEBIAN_PACKAGE TEST... notes WHAT as missing if TEST fails. The work goes on without what is only wanted.
need() { "${@:3}" || { required+=("$1") && packages+=("$2"); }; }
want() { "${@:3}" || { optional+=("$1") && packages+=("$2"); }; }

apt_install() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing what is missing: ${as_root[*]:+sudo }apt-get install $*"
    # One unreachable source fails the update, though the packages may well come from another.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# On Debian and its descendants, installs all that `need` and `want` have noted. Elsewhere, or if that fails, names it.
install_missing() {
    if ((${#packages[@]})) && ! { [[ -f /etc/debian_version ]] && apt_install "${packages[@]}"; }; then
        ((${#optional[@]} == 0)) || printf 'Going on without %s\n' "${optional[@]}" >&2
        if ((${#required[@]})); then
            printf 'Missing: %s\n' "${required[@]}" >&2
            echo "Install that, then run this again." >&2
            exit 1
        fi
    fi
    required=() optional=() packages=()
}

note_build_needs() {
    need "a C compiler" gcc has_command "${CC:-cc}"
    need "the C library's headers" libc6-dev has_header stdio.h
    need "make" make has_command make
    need "CMake 3.22 or later" cmake has_command cmake
    need "pkg-config" pkg-config has_command pkg-config
    need "the inih library and its header" libinih-dev has_library inih
    want "OpenBLAS" libopenblas0 has_shared_library libopenblas.so.0
    has_libzip || want "libzip, for .npz files" "$(libzip_package)" false
    want "jansson, for .safetensors files" libjansson4 has_shared_library libjansson.so.4
    want "libpng and its header, for PNG files" libpng-dev has_library libpng16
    want "libjpeg and its header, for JPEG files" libjpeg-dev has_library libjpeg
    want "the OpenCL headers and loader" ocl-icd-opencl-dev has_header CL/cl.h
    want "CLBlast, for matrix products on OpenCL" libclblast1 has_shared_library libclblast.so.1
    want "VkFFT, for Fourier transforms on OpenCL" libvkfft-dev has_file /usr/include/vkFFT.h
    want "an OpenCL driver, such as PoCL" pocl-opencl-icd has_file "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}/*.icd"
}

note_file_test_needs() {
    need "libzip and its header" libzip-dev has_library libzip
    need "jansson and its header" libjansson-dev has_library jansson
    need "libpng and its header" libpng-dev has_library libpng16
    need "libjpeg and its header" libjpeg-dev has_library libjpeg
}

note_test_needs() {
    note_build_needs
    note_file_test_needs
    need "the cmocka library and its header" libcmocka-dev has_library cmocka
    need "a C++ compiler" g++ has_command "${CXX:-c++}"
    need "git" git has_command git
    need "Python 3" python3 has_command python3
    want "Netlib's CBLAS testers" libblas-test has_file "${CBLAS_TESTERS:-/usr/lib/*/blas}/xscblat1"
    # Debian prefers the pthread build of OpenBLAS to the others, so it stays the system's.
    want "OpenBLAS's pthread build" libopenblas0-pthread has_file "/usr/lib/*/openblas-pthread/libopenblas.so.0"
    want "OpenBLAS's serial build" libopenblas0-serial has_file "/usr/lib/*/openblas-serial/libopenblas.so.0"
    want "OpenBLAS's OpenMP build" libopenblas0-openmp has_file "/usr/lib/*/openblas-openmp/libopenblas.so.0"
    want "OpenBLAS's 64-bit build" libopenblas64-0-pthread has_file "/usr/lib/*/openblas64-pthread/libopenblas64.so.0"
    want "the reference BLAS" libblas3 has_file "/usr/lib/*/blas/libblas.so.3"
    want "the reference LAPACK" liblapack3 has_file "/usr/lib/*/lapack/liblapack.so.3"
    want "the 64-bit reference BLAS" libblas64-3 has_file "/usr/lib/*/blas64/libblas64.so.3"
    want "the 64-bit reference LAPACK" liblapack64-3 has_file "/usr/lib/*/lapack64/liblapack64.so.3"
    want "FreeImage" libfreeimage3 has_shared_library libfreeimage.so.3
    want "Forge" libforge1 has_shared_library libforge.so.1
    want "Xvfb" xvfb has_command Xvfb
    want "Mesa's software renderer" libgl1-mesa-dri has_file "/usr/lib/*/dri/swrast_dri.so"
    want "EGL and its headers" libegl-dev has_library egl
    want "OpenGL's library" libopengl-dev has_library opengl
    want "the headers of OpenGL and GLX" libgl-dev has_header GL/glx.h
    want "Mesa's EGL driver" libegl-mesa0 has_shared_library libEGL_mesa.so.0
    want "xauth, for xvfb-run" xauth has_command xauth
    want "a font for Forge" fonts-dejavu-core has_file /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
    want "Open MPI" libopenmpi-dev has_library ompi-c
    want "mpirun" openmpi-bin has_command mpirun
    want "Oclgrind" oclgrind has_command oclgrind
    want "clang, which reads the headers" clang has_command clang
    want "the sources of locales" locales has_file /usr/share/i18n/locales/de_DE
    want "Debian's packaging tools" dpkg-dev has_command dpkg-shlibdeps
    want "the file command" file has_command file
    want "Python's headers" python3-dev python_runs 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
    want "Python's venv module" python3-venv python_runs 'import ensurepip'
    if has_jdk; then note_java_needs; fi
}

# With Debian's copies of its plugins, Maven needs no network.
note_java_needs() {
    local plugin repository=/usr/share/maven-repo/org
    [[ -x $build/jdk/bin/mvn ]] || want "Maven" maven has_command mvn
    want "JUnit 4" junit4 has_file /usr/share/java/junit4.jar
    want "JUnit 5, which Maven's compiler plugin refers to" junit5 has_file "$repository/junit/junit-bom"
    want "Maven's exec plugin" libexec-maven-plugin-java has_file "$repository/codehaus/mojo/exec-maven-plugin"
    for plugin in compiler jar javadoc; do
        want "Maven's $plugin plugin" "libmaven-$plugin-plugin-java" \
            has_file "$repository/apache/maven/plugins/maven-$plugin-plugin"
    done
}

# conda_install FOLDER PACKAGE... installs from conda-forge, unless that has been done.
conda_install() {
    [[ -f $1/.packages && $(<"$1/.packages") == "${*:2}" ]] && return
    has_command micromamba || { echo "Missing: micromamba, to install ${*:2}" >&2 && exit 1; }
    echo "Installing into ${1#"$root/"}: ${*:2}"
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    echo "${*:2}" >"$1/.packages"
}

install_jdk() { has_jdk || conda_install "$build/jdk" openjdk=25 maven=3; }

# install_python_group NAME puts that dependency group of pyproject.toml into build/venv.
install_python_group() {
    local list requirements pip=("$build/venv/bin/python" -m pip install --quiet --disable-pip-version-check)
    list=$(python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["dependency-groups"][sys.argv[1]], sep="\n")' "$1" <"$root/pyproject.toml") || return
    mapfile -t requirements <<<"$list"
    [[ -x $build/venv/bin/pip ]] || python3 -m venv --system-site-packages "$build/venv" || return
    "${pip[@]}" --no-index "${requirements[@]}" 2>/dev/null && return
    echo "Installing into build/venv: ${requirements[*]}"
    "${pip[@]}" "${requirements[@]}"
}

build_targets() {
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# build_tests FOLDER [CMAKE_OPTION...] installs what the tests lack, and builds everything in that folder.
build_tests() {
    local options=(-DWEFT_BUILD_TESTS=ON "${@:2}")
    note_test_needs
    install_missing
    if install_python_group test; then
        options+=("-DPython_EXECUTABLE=$build/venv/bin/python")
    else
        echo "Going on without build/venv: the Python tests need Python 3.11, NumPy 2 and pytest." >&2
    fi
    cmake -S "$root" -B "$1" "${options[@]}"
    build=$1 build_targets all
}

# These take a quarter of the time, and are about Weft's source more than about the machine that it runs on.
# shellcheck disable=SC2034 # for scripts/test and .ci/run
slowest_tests='^(nvrtc\.kinds|gpu_loops\.optimised|install\.(subproject|packages|reconfigured)|faults\.sweep|oclgrind|large\.'
slowest_tests+='|check\.planted|drivers\.forks|arrayfire\.opencl|examples\.real_data\.opencl)'

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$1" --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" --output-on-failure --no-tests=error "${@:2}"
}
