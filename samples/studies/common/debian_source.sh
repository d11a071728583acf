#!/usr/bin/env bash
# For a script that has set $folder and $source, and has defined `fail`.
# shellcheck disable=SC2154

# debian_source PACKAGE VERSION; takes the newest revision that can be had, of any epoch. It asks
# the machine's own Debian archives, through lists of its own, and so needs no root.
debian_source() {
  local apt=$folder/apt revision
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
  rm -rf "$apt"
  mkdir -p "$apt/lists/partial"
  cd "$apt" || exit
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Origin: Debian' 'Created-By: Packages' | sort -u >sources.list
  [[ -s sources.list ]] || fail "apt knows no Debian archive; run apt-get update, or give --source"
  apt-get "${options[@]}" update
  for revision in $(apt-cache "${options[@]}" madison "$1" | awk -v version="$2-" \
    'index(substr($3, index($3, ":") + 1), version) == 1 { print $3 }'); do
    if apt-get "${options[@]}" source --only-source "$1=$revision"; then
      mv "$1-$2" "$source"
      rm -rf "$apt"
      return
    fi
  done
  fail "Debian has no source of $1 $2 to give; name a folder with --source"
}
