#!/usr/bin/env bash
# tests/install/run.sh BUILD: installs and packages a finished build, and uses each result outside the checkout.
set -euo pipefail
build=$(realpath "$1")
repository=$(realpath "$(dirname "$0")/../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix "$scratch/installed" >/dev/null
cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
mkdir archive
tar -xf packages/warpsim-*.tar.gz -C archive --strip-components 1
dpkg-deb --extract packages/warpsim_*.deb deb
dpkg-deb --field packages/warpsim_*.deb Depends | grep -F libfmt

"$build/warpsim" run "$repository/validation/corpus/causes" --launch 2 >expected
for prefix in installed archive deb/usr; do
  "$prefix/bin/warpsim" run "$prefix/share/warpsim/corpus/causes" --launch 2 | diff expected -
  man --warnings -l "$prefix/share/man/man1/warpsim.1" 2>warnings | grep -c 'warpsim run' >/dev/null
  diff /dev/null warnings
  bash -n "$prefix/share/bash-completion/completions/warpsim"
  zsh -n "$prefix/share/zsh/vendor-completions/_warpsim"
  # A program that never calls CUDA needs no GPU, and still shows which library a capture would load.
  "$prefix/bin/warpsim" capture --no-counters -o "$prefix/capture" -- env >environment || true
  grep -F "=$scratch/$prefix/lib/warpsim/" environment
  echo "$prefix: replays the corpus, and finds its capture library"
done

cmake -S "$repository/tests/install/headers" -B headers -G Ninja -DCMAKE_PREFIX_PATH="$scratch/archive" >/dev/null
cmake --build headers | tail -n 20

cp -r "$repository/examples/own_policy" "$repository/benchmarks/kernels/tiles.yaml" .
cmake -S own_policy -B example -G Ninja -DCMAKE_PREFIX_PATH="$scratch/archive" >/dev/null
cmake --build example
example/own_policy tiles.yaml | tee rows.csv

# The observer saw every block, the GPU's own policy gives what `run` does, and the new one something else.
cycles=$(archive/bin/warpsim run tiles.yaml --json | grep -oP '"elapsed_cycles": \K\d+' | sed -n 1p)
grep -q "^0,own,1900,$cycles," rows.csv
grep '^0,random,1900,' rows.csv | grep -qv ",$cycles,"
