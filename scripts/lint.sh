# shellcheck shell=bash disable=SC2154
# ./run lint. Sourced by ./run, whose variables it shares.

# Prints the project's files that match the patterns, each followed by a NUL.
project_files() { git -C "$root" ls-files -z --cached --others --exclude-standard -- "$@"; }

# tidy FILE...: clang-tidy on each file by itself. The precompiled headers are large, so none stay.
tidy() (
  shared=$(mktemp -d "$root/build/plain/lint.XXXXXX")
  trap 'rm -rf "$shared"' EXIT
  # Huge pages take a fifth off the time for a file that includes LibTorch.
  export GLIBC_TUNABLES=glibc.malloc.hugetlb=1
  "$venv/bin/python" "$root/scripts/precompile_for_lint.py" "$root/build/plain" "$shared" "$jobs" "$@"
  printf '%s\0' "$@" |
    xargs -0 -n 1 -P "$jobs" clang-tidy-22 -p "$shared" --quiet --extra-arg=-fno-caret-diagnostics \
      --extra-arg=-Wno-ignored-optimization-argument
)

# With arguments, clang-tidy reads only those files.
lint() {
  install_packages clang-format-22 clang-tidy-22 libclang-rt-22-dev libomp-22-dev \
    git shellcheck
  cd "$root" || exit
  project_files '*.cc' '*.h' '*.cu' '*.cuh' '*.proto' | xargs -0 clang-format-22 --dry-run --Werror
  project_files '*.cc' '*.h' '*.cu' '*.cuh' |
    xargs -0 "$venv/bin/python" scripts/unique_classes.py
  project_files run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
  "$venv/bin/ruff" format --check --quiet
  "$venv/bin/ruff" check --quiet
  "$venv/bin/mypy"
  local sources=("$@") patterns=('*.cc')
  if [[ $cuda == OFF ]]; then patterns+=(':!:*/cuda/*'); fi
  if (($# == 0)); then mapfile -d '' sources < <(project_files "${patterns[@]}"); fi
  tidy "${sources[@]}"
  say "lint passed"
}
