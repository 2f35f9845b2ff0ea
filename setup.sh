#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
source scripts/apt.sh

usage='Usage: ./setup.sh [--conda] [test] [-DCMAKE_OPTION=VALUE]...
Installs what is missing, builds build/warpsim and replays a real H100 capture, or with "test" runs the tests.
Packages come from apt; with --conda, or where apt cannot be used, from conda-forge into ~/.local/share/warpsim/env.'
# Outside the checkout, since an installed warpsim goes on loading its libraries from there.
environment=${XDG_DATA_HOME:-$HOME/.local/share}/warpsim/env
use_conda=false
tests=OFF
cmake_options=()
for word; do
  case $word in
    test) tests=ON ;;
    --conda) use_conda=true ;;
    -D*) cmake_options+=("$word") ;;
    -h | --help) echo "$usage" && exit ;;
    *) echo "$usage" >&2 && exit 2 ;;
  esac
done

built_with_conda() { grep -qs "^CMAKE_CXX_COMPILER:.*/warpsim/env/" build/CMakeCache.txt; }

use_conda_forge() {
  local tool
  tool=$(type -P micromamba mamba conda | head -n 1) || true
  tool=${tool:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  if [[ -z $tool ]]; then
    echo "setup.sh: it needs either root or sudo with apt, or one of micromamba, mamba and conda." >&2
    echo "An administrator can run: apt-get install ${build_packages[*]}" >&2
    exit 1
  fi
  if [[ ! -x $environment/bin/ninja ]]; then
    "$tool" env create --yes --quiet --prefix "$environment" --file environment.yml
  fi
  built_with_conda || rm -f build/CMakeCache.txt
  export PATH=$environment/bin:$PATH CXX=$environment/bin/c++ CMAKE_PREFIX_PATH=$environment
  export LDFLAGS="-Wl,-rpath,$environment/lib -Wl,-rpath-link,$environment/lib"
}

if $use_conda || built_with_conda || ! install_missing "${build_packages[@]}"; then use_conda_forge; fi

[[ -f build/CMakeCache.txt ]] || cmake_options+=(-G Ninja)
cmake -S . -B build -DWARPSIM_TESTS=$tests "${cmake_options[@]}"
cmake --build build --parallel "$(nproc)"

if [[ $tests == ON ]]; then
  ctest --test-dir build --parallel "$(nproc)" --output-on-failure
else
  set -x
  build/warpsim run validation/corpus/causes --launch 2
fi
