# shellcheck shell=bash
# Debian's and Ubuntu's packages, for setup.sh and CI.

# shellcheck disable=SC2034  # For the scripts that source this one.
build_packages=(
  g++ cmake ninja-build pkgconf graphviz catch2 libboost-program-options-dev libfmt-dev nlohmann-json3-dev
  libyaml-cpp-dev libzstd-dev liblz4-dev liblzma-dev libxxhash-dev libsqlite3-dev libboost-iostreams-dev libre2-dev
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing, and asks for root only if there are any.
install_missing() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}
