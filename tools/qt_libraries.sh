#!/bin/sh
# Installs the system libraries that Qt needs, on Debian and its relatives. Elsewhere they are there.
set -eu
command -v apt-get >/dev/null || exit 0

wanted="fonts-dejavu-core libasound2 libdbus-1-3 libegl1 libfontconfig1 libgbm1 libgl1 libglib2.0-0
libnss3 libxcb-cursor0 libxcb-dri3-0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxcomposite1 libxdamage1 libxkbcommon-x11-0
libxkbcommon0 libxkbfile1 libxrandr2 libxtst6"
python3 -c "import ensurepip" 2>/dev/null || wanted="$wanted python3-venv"

# Newer releases have renamed some packages with the ending t64.
installed() { dpkg-query -W -f '${Status}\n' "$1" "$1t64" 2>/dev/null | grep -q "ok installed"; }
missing=""
for package in $wanted; do
    installed "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing the system libraries:$missing"
[ "$(id -u)" = 0 ] && sudo="" || sudo=sudo
$sudo apt-get update -qq
names=""
for package in $missing; do
    apt-cache show "${package}t64" >/dev/null 2>&1 && package="${package}t64"
    names="$names $package"
done
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $names
