#!/usr/bin/env bash
# Installs what the named groups lack, and says so: scripts/setup.sh build python lint
set -euo pipefail
cd "$(dirname "$0")/.."

packages_of() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache git libflatbuffers-dev libcli11-dev libfmt-dev nlohmann-json3-dev libstb-dev \
        libgtest-dev libbenchmark-dev glslang-tools libvulkan-dev opencl-c-headers libegl-dev libgles-dev
      ;;
    drivers)
      echo mesa-vulkan-drivers vulkan-validationlayers pocl-opencl-icd ocl-icd-libopencl1 libegl-mesa0 libgl1-mesa-dri
      ;;
    java) echo default-jdk-headless ;;
    bindings) echo junit5 mono-mcs mono-runtime pkgconf ;;
    python) echo python3 python3-venv ;;
    arm) echo g++-aarch64-linux-gnu g++-arm-linux-gnueabihf qemu-user googletest ;;
    clang) echo clang-19 libc++-19-dev libc++abi-19-dev ;;
    sanitize) echo clang-19 libclang-rt-19-dev llvm-19 ;;
    lint) echo clang-format clang-tidy ;;
    *)
      echo "unknown group '$1'; choose from build, drivers, java, bindings, python, arm, clang, sanitize and lint" >&2
      return 2
      ;;
  esac
}

install_system_packages() {
  # Elsewhere the tools are the user's to install, and CMake fetches the libraries.
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_python_packages() {
  local venv=build/venv
  cmp -s requirements-dev.txt $venv/installed.txt && return
  echo "Installing requirements-dev.txt into $venv"
  python3 -m venv $venv
  $venv/bin/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
  cp requirements-dev.txt $venv/installed.txt
}

# Debian 12's glslang is too old for the GPU's matrix units. Without this one the build leaves them out, and says so.
install_newer_glslang() {
  [[ ! -x build/glslang/bin/glslangValidator ]] && command -v micromamba >/dev/null || return 0
  echo "Installing conda-forge's glslang into build/glslang"
  micromamba create -y -q -p "$PWD/build/glslang" -c conda-forge glslang || echo "That failed; using the system's." >&2
}

for group in "$@"; do
  packages=$(packages_of "$group")
  install_system_packages $packages
  if [[ $group == build ]]; then install_newer_glslang; fi
  if [[ $group == python ]]; then install_python_packages; fi
done
