# shellcheck shell=bash disable=SC2154
# ./run gpu-check. Sourced by ./run, whose variables it shares. It installs and builds nothing.

# Prints the folder of the LibTorch that the package was built for: GANNET_LIBTORCH, the one in the
# Python at hand, or the one in the cache.
find_libtorch() {
  local in_python='
from importlib.metadata import distribution
torch = distribution("torch")
print(torch.version.split("+")[0], torch.locate_file("torch"))'
  local version folder
  read -r version folder < <("$1" -c "$in_python" 2>/dev/null) || true
  if [[ -z ${GANNET_LIBTORCH:-} && $version == "$torch_version" ]]; then
    echo "$folder"
  elif [[ -f $libtorch/lib/libtorch_cpu.so ]]; then
    echo "$libtorch"
  else
    die "$1 has no torch $torch_version; set GANNET_PYTHON or GANNET_LIBTORCH"
  fi
}

# gpu_check [--rehearse] [--only STEP,...] [FOLDER]
gpu_check() (
  [[ -f $package_file ]] || die "there is no $package_file; make it with ./run package"
  python=${GANNET_PYTHON:-python3}
  torch=$(find_libtorch "$python") || exit
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  tar -C "$scratch" -xzf "$package_file"
  libraries=$(printf '%s:' "$torch/lib" "$torch"/../nvidia/*/lib)
  GANNET_CACHE=$scratch PYTHONPATH=$root/benchmarks "$python" -B -m gpu.check \
    --package "$scratch/gannet" --libraries "${libraries%:}" \
    --default-folder "$root/build/gpu-check" "$@"
)
