#!/usr/bin/env bash
# Times tasks of the last commit in a new minimal Debian, as an ordinary user who has sudo.
# With `packages [wheel] [deb]`, tests the packages in dist/ there instead, without a compiler.
set -euo pipefail
source tools/setup.sh

(($#)) || set -- demo test
install_debian debian-archive-keyring debootstrap git
suite=${DEBIAN_SUITE:-bookworm}
root=$PWD/build/fresh-$suite

# The mounts belong to a namespace of their own, so they end with the command.
run_in_root() {
  # shellcheck disable=SC2016
  as_root unshare --mount --pid --fork --mount-proc="$root/proc" bash -ec '
    mount --bind /dev "$0/dev" && mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
    mount -t tmpfs tmpfs "$0/dev/shm" && exec chroot "$0" "$@"' "$root" \
    env -i LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

print_heading "Making a Debian root in $root"
as_root rm -rf --one-file-system "$root"
mkdir -p build
as_root debootstrap --variant=minbase --include=ca-certificates,sudo "$suite" "$root" >/dev/null

# Reach the package registries as this machine does.
as_root cp --dereference /etc/hosts /etc/resolv.conf "$root/etc"
as_root cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
run_in_root update-ca-certificates >/dev/null

run_in_root useradd --create-home tester
echo "tester ALL=(ALL) NOPASSWD: ALL" | as_root tee "$root/etc/sudoers.d/tester" >/dev/null
git archive --prefix=gridreach/ HEAD | run_in_root runuser -u tester -- tar -xC /home/tester
checkout=/home/tester/gridreach

run_as_user() {
  run_in_root runuser -u tester -- env PIP_CERT=/etc/ssl/certs/ca-certificates.crt "$@"
}

if [[ $1 == packages ]]; then
  as_root cp -r dist "$root$checkout"
  run_as_user bash "$checkout/tests/install/use_packages.sh" "${@:2}"
  exit
fi

# For a release without GCC 16: the files and directories that make up this machine's.
read -ra toolchain <<<"${TOOLCHAIN:-}"
((${#toolchain[@]} == 0)) || as_root cp --archive --parents "${toolchain[@]}" "$root"
run_in_root ldconfig

for task in "$@"; do
  print_heading "./dev $task"
  time run_as_user "$checkout/dev" "$task"
done
