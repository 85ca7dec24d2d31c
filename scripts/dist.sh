#!/usr/bin/env bash
# Builds the packages into dist/: scripts/dist.sh [sdist] [x86_64] [aarch64] [armv7] [armv7-static]; by default all.
set -euo pipefail
cd "$(dirname "$0")/.."
python=build/venv/bin/python
version=$(sed -n 's/^project(redpoll VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
mkdir -p dist

backend() { $python -c "import sys, scikit_build_core.build as b; print('== dist/' + b.build_$1('dist'))"; }

# The newest version of each system library that the files ask for.
report_needs() {
  local library
  for library in GLIBC GLIBCXX; do
    readelf --version-info "$@" | grep -o "${library}_[0-9.]*" | sort -V | tail -1
  done | paste -sd ' ' | sed 's/^/   needs /'
}

# A wheel, and an archive of what `cmake --install` gives. ccache lets them share their objects.
build_packages() {
  local name=$1 machine=${1/armv7/armv7l} options=(-DCMAKE_BUILD_TYPE=Release -DREDPOLL_CCACHE=ON)
  [[ $name == "$(uname -m)" ]] || options+=("-DCMAKE_TOOLCHAIN_FILE=$PWD/cmake/toolchains/$name.cmake")
  local folder=build/dist-$name archive=redpoll-$version-linux-$name
  cmake -S . -B "$folder" -G Ninja "${options[@]}" -DREDPOLL_PYTHON=OFF -DCMAKE_INSTALL_LIBDIR=lib
  if ! grep -qs matrix_units "$folder/src/shaders/modules.inc"; then
    echo "A package needs Vulkan with the GPU's matrix units; put glslang 13 or later in build/glslang/bin." >&2
    exit 1
  fi
  cmake --build "$folder"
  rm -rf "${folder:?}/$archive"
  cmake --install "$folder" --strip --prefix "$folder/$archive" >/dev/null
  cp LICENSE "$folder/$archive"
  tar -C "$folder" --owner=0 --group=0 -czf "dist/$archive.tar.gz" "$archive"

  # The same compiler by the same name, which the wheel's build would take from Python's own.
  [[ $name != "$(uname -m)" ]] || options+=("-DCMAKE_CXX_COMPILER=$(command -v "${CXX:-c++}")")
  _PYTHON_HOST_PLATFORM=linux-$machine SKBUILD_BUILD_DIR=build/wheel-$name SKBUILD_CMAKE_ARGS=$(IFS=';' && echo "${options[*]}") \
    backend wheel
  echo "== dist/$archive.tar.gz"
  report_needs "$folder/$archive"/{lib/*.so,bin/*}
}

build_static_command() {
  cmake --preset armv7-static
  cmake --build --preset armv7-static
  arm-linux-gnueabihf-strip -o "dist/redpoll-$version-linux-armv7-static" build/armv7-static/bin/redpoll
  echo "== dist/redpoll-$version-linux-armv7-static"
}

(($#)) || set -- sdist "$(uname -m)" aarch64 armv7 armv7-static
for package in "$@"; do
  case $package in
    sdist) backend sdist ;;
    armv7-static) build_static_command ;;
    "$(uname -m)" | aarch64 | armv7) build_packages "$package" ;;
    *) echo "unknown package '$package'; choose from sdist, $(uname -m), aarch64, armv7 and armv7-static" >&2 && exit 2 ;;
  esac
done
