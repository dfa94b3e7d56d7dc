# Installs what the other scripts need and do not find. They source this file.
# shellcheck shell=bash

say() { echo "framescope: $*" >&2; }

# need_packages NAME...: Debian packages. Other systems are left to their owners.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900)
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2 || say "some package lists did not update; trying with the rest"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

need_rust() {
  # A system's own cargo is often years old, so rustup's goes first.
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  need_packages ca-certificates gcc libc6-dev
  if [[ $(uname) == Darwin ]] && ! xcode-select -p &>/dev/null; then
    say "installing Apple's command line tools; run this again when they are in"
    xcode-select --install
    exit 1
  fi
  local least found
  least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml")
  found=$(cargo --version 2>/dev/null | cut -d' ' -f2) || true
  if printf '%s\n' "$least" "${found:-0}" | sort -C -t. -k1,1n -k2,2n -s; then
    return
  elif command -v rustup >/dev/null; then
    say "Rust $least or later is needed; using rustup's stable toolchain"
    rustup toolchain install stable >&2
    export RUSTUP_TOOLCHAIN=stable
  else
    say "installing Rust with rustup"
    need_packages curl
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
  fi
}

# The V4L2 bindings are generated from the kernel's headers, with libclang.
need_build_tools() {
  need_rust
  need_packages libclang-dev linux-libc-dev
}

# What the window loads when it starts. Mesa has the drivers of most GPUs, and a software one.
need_window_libraries() {
  need_packages libegl-mesa0 libegl1 libgl1-mesa-dri libvulkan1 libwayland-client0 libx11-xcb1 \
    libxcursor1 libxi6 libxkbcommon-x11-0 mesa-vulkan-drivers
}

need_ffmpeg() {
  command -v ffmpeg >/dev/null && return
  if command -v brew >/dev/null; then
    say "installing ffmpeg"
    brew install ffmpeg >&2
  fi
  need_packages ffmpeg
}

# Prints the path of an sshd. Its package is only unpacked, since installing it would open this machine to logins.
unpacked_sshd() {
  local folder=${CARGO_TARGET_DIR:-$PWD/target}/sshd
  need_packages libwrap0 openssh-client
  if [[ ! -x $folder/usr/sbin/sshd ]]; then
    mkdir -p "$folder"
    (cd "$folder" && apt-get -qq download openssh-server && dpkg-deb -x openssh-server*.deb .) >&2
  fi
  # Under root it does not start without these.
  if ((EUID == 0)); then
    mkdir -p /run/sshd
    id sshd &>/dev/null || useradd --system --shell /usr/sbin/nologin sshd
  fi
  echo "$folder/usr/sbin/sshd"
}

# need_python NAME...: packages from PyPI, in an environment whose programs are in $python_bin.
need_python() {
  python_bin=${CARGO_TARGET_DIR:-$PWD/target}/python/bin
  if [[ ! -x $python_bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv "${python_bin%/bin}"
  fi
  "$python_bin/pip" install --quiet "$@" >&2
}

# built KIND COMMAND...: runs a cargo build in release mode, and prints the path of its bin or bench.
built() {
  "${@:2}" --release --locked --message-format json-render-diagnostics |
    sed -n 's/.*"kind":\["'"$1"'"\].*"executable":"\([^"]*\)".*/\1/p'
}
