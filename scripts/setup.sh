# shellcheck shell=bash disable=SC2034,SC2154
# Installs what the build needs and the machine lacks. Sourced by ./run, whose variables it shares.

build_packages=(
  ca-certificates ccache cmake g++ ninja-build pkgconf python3 python3-pip unzip
  libabsl-dev libarchive-dev libcli11-dev libcurl4-openssl-dev libeigen3-dev libfast-float-dev
  libgloo-dev libgrpc++-dev libhwy-dev libicu-dev libisal-dev libprotobuf-dev libsimdjson-dev
  libssl-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev prometheus-cpp-dev protobuf-compiler
  protobuf-compiler-grpc zlib1g-dev
)
test_packages=(libbenchmark-dev libgmock-dev libgtest-dev python3-dev python3-venv)
arrow_version=27.0.0
arrow=${GANNET_ARROW:-$cache/arrow-$arrow_version/pyarrow}
# For the Python package, its tests and the linters. With Flask, moto is an S3 server.
python_tools=(
  flask==3.1.3 flask-cors==6.0.5 kubernetes-validate==1.33.1 'moto[s3]==5.2.7' mypy==1.18.2
  numpy==2.3.5 pandas==2.3.3 "pyarrow==$arrow_version" pybind11==3.0.1 pytest==8.4.2 ruff==0.14.0
  scipy==1.16.3
)

torch_version=2.11.0
# The CPU library of that wheel links to these two.
cpu_wheels=(nvidia-cuda-runtime==13.0.96 nvidia-cuda-cupti==13.0.85)
# Its CUDA library needs these as well, at the versions that the wheel asks for.
cuda_wheels=(
  nvidia-cublas==13.1.0.3 nvidia-cuda-nvrtc==13.0.88 nvidia-cudnn-cu13==9.19.0.56
  nvidia-cufft==12.0.0.61 nvidia-cufile==1.15.1.6 nvidia-curand==10.4.0.35
  nvidia-cusparse==12.6.3.3 nvidia-cusparselt-cu13==0.8.0 nvidia-nccl-cu13==2.28.9
  nvidia-nvjitlink==13.0.88 nvidia-nvshmem-cu13==3.4.5
)
libtorch=${GANNET_LIBTORCH:-$cache/torch-$torch_version/torch}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed; you need the likes of: $*"
    return
  fi
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying with the old lists"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install: ${missing[*]}"
}

# install_venv NAME PACKAGE...: sets `venv` to a Python environment in the cache with these packages.
install_venv() {
  local name=$1
  shift
  venv=$cache/$name-$(cksum <<<"$* $(python3 --version)" | cut -d ' ' -f 1)
  [[ -f $venv/installed ]] && return
  say "installing with pip into $venv: $*"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 ||
    die "pip could not install: $*"
  touch "$venv/installed"
}

# download_wheels FOLDER WHEEL...
download_wheels() {
  python3 -m pip download --quiet --no-deps --only-binary=:all: --python-version 3.12 \
    --no-cache-dir --dest "$@" >&2
}

# unpack_wheels DRAFT "PATTERN..." WHEEL...: leaves in DRAFT/files the torch wheel's files that match
# the patterns, and the libraries of the other wheels.
unpack_wheels() {
  local draft=$1 patterns wheel
  read -ra patterns <<<"$2"
  shift 2
  download_wheels "$draft" "torch==$torch_version" "$@" ||
    die "pip could not download torch==$torch_version $*; or set GANNET_LIBTORCH to your own LibTorch"
  unzip -q "$draft"/torch-*.whl -d "$draft/files" "${patterns[@]}"
  for wheel in "$draft"/nvidia*.whl; do
    patterns=('*/lib/lib*.so.*')
    if [[ $wheel == */nvidia_nccl* ]]; then patterns+=('*/include/*'); fi
    unzip -q "$wheel" -d "$draft/files" "${patterns[@]}"
  done
}

# Sets `draft` to a folder that goes when this subshell ends. It waits for any other download, and
# then removes the drafts of those that were killed.
new_draft() {
  mkdir -p "$cache"
  exec 9>"$cache/torch.lock"
  flock 9
  rm -rf "$cache"/.torch-??????
  draft=$(mktemp -d "$cache/.torch-XXXXXX")
  trap 'rm -rf "$draft"' EXIT
}

# The wheels are unpacked, not installed, and appear in the cache whole or not at all.
install_libtorch() {
  [[ -f $libtorch/lib/libtorch_cpu.so ]] && return
  [[ -z ${GANNET_LIBTORCH:-} ]] || die "GANNET_LIBTORCH has no lib/libtorch_cpu.so: $libtorch"
  local folder
  folder=$(dirname "$libtorch")
  say "downloading LibTorch $torch_version with pip (550 MB) into $folder"
  (
    new_draft
    [[ ! -f $libtorch/lib/libtorch_cpu.so ]] || exit 0
    unpack_wheels "$draft" \
      'torch/include/* torch/lib/libtorch_cpu.so torch/lib/libc10.so torch/lib/libgomp*' \
      "${cpu_wheels[@]}"
    rm -rf "$folder"
    mv -T "$draft/files" "$folder"
  )
}

# Arrow's C++ libraries and headers, for Parquet, Arrow files and S3.
install_arrow() {
  [[ -d $arrow/include/arrow ]] && return
  [[ -z ${GANNET_ARROW:-} ]] || die "GANNET_ARROW has no include/arrow: $arrow"
  local folder
  folder=$(dirname "$arrow")
  say "downloading Arrow $arrow_version with pip (63 MB) into $folder"
  (
    new_draft
    [[ ! -d $arrow/include/arrow ]] || exit 0
    download_wheels "$draft" "pyarrow==$arrow_version" ||
      die "pip could not download pyarrow==$arrow_version; or set GANNET_ARROW to your own pyarrow"
    unzip -q "$draft"/pyarrow-*.whl -d "$draft/files" 'pyarrow/include/*' '*/licenses/*' \
      'pyarrow/libarrow.so.*' 'pyarrow/libarrow_s3.so.*' 'pyarrow/libparquet.so.*'
    rm -rf "$folder"
    mv -T "$draft/files" "$folder"
  )
}

# Adds the CUDA libraries beside the CPU's. The one that marks them as present comes last.
install_libtorch_cuda() {
  [[ -f $libtorch/lib/libtorch_cuda.so ]] && return
  [[ -z ${GANNET_LIBTORCH:-} ]] || die "GANNET_LIBTORCH has no lib/libtorch_cuda.so: $libtorch"
  say "downloading LibTorch's CUDA libraries with pip (2.4 GB); GANNET_CUDA=OFF builds without them"
  (
    new_draft
    [[ ! -f $libtorch/lib/libtorch_cuda.so ]] || exit 0
    unpack_wheels "$draft" 'torch/lib/lib*_cuda.so torch/lib/lib*_nv*.so' "${cuda_wheels[@]}"
    mv "$draft/files/torch/lib/libtorch_cuda.so" "$draft"
    cp -rlf "$draft/files/." "$(dirname "$libtorch")"
    mv "$draft/libtorch_cuda.so" "$libtorch/lib"
  )
}

# choose_cuda with-tests|OTHER: sets `cuda` to ON or OFF, and installs what ON needs. Unless
# GANNET_CUDA says which, it takes nvcc 13 and a reason to download: a GPU, or tests.
choose_cuda() {
  cuda=${GANNET_CUDA:-OFF}
  [[ $cuda == ON || $cuda == OFF ]] || die "GANNET_CUDA must be ON or OFF, not \"$cuda\""
  if [[ -z ${GANNET_CUDA:-} && $(nvcc --version 2>/dev/null) == *"release 13."* ]]; then
    if [[ -f $libtorch/lib/libtorch_cuda.so ]]; then
      cuda=ON
    elif [[ -z ${GANNET_LIBTORCH:-} && ($1 == with-tests || -e /dev/nvidiactl || -e /dev/dxg) ]]; then
      cuda=ON
    fi
  fi
  if [[ $cuda == ON ]]; then install_libtorch_cuda; fi
}
