# shellcheck shell=bash disable=SC2154
# ./run wheel, python and python-examples. Sourced by ./run, whose variables it shares.

# build_wheel NAME PROJECT leaves in dist/ a wheel that holds gRPC and every other library that it
# needs, but for those of torch and pyarrow. The build folder is as deep as build/, so that ccache
# knows its files.
build_wheel() (
  draft=$(mktemp -d)
  trap 'rm -rf "$draft"' EXIT
  CMAKE_BUILD_PARALLEL_LEVEL=$jobs CMAKE_CXX_COMPILER_LAUNCHER=ccache "$venv/bin/pip" wheel --quiet \
    --disable-pip-version-check --no-deps --no-build-isolation -C "build-dir=$root/build-$1" \
    -C "cmake.define.GANNET_LIBTORCH=$libtorch" -C "cmake.define.GANNET_ARROW=$arrow" \
    -C "cmake.define.GANNET_CUDA=$cuda" -C "cmake.define.GANNET_WERROR=${GANNET_WERROR:-OFF}" \
    --wheel-dir "$draft" "$2" >&2
  theirs=()
  for library in arrow parquet torch c10 gomp cuda cusparse nccl; do
    theirs+=(--exclude "lib$library*")
  done
  rm -f "$root/dist/gannet_$1"-*.whl
  "$venv/bin/auditwheel" repair "${theirs[@]}" --wheel-dir "$root/dist" "$draft"/*.whl \
    2>"$draft/log" || die "auditwheel failed: $(tail -n 5 "$draft/log")"
  say "built $(echo "$root/dist/gannet_$1"-*.whl)"
)

# wheel both|graph
wheel() {
  [[ $1 == both || $1 == graph ]] || die "./run wheel takes only \"graph\", to leave out the trainer"
  install_packages "${build_packages[@]}" patchelf python3-dev python3-venv
  install_arrow
  install_venv wheel-tools auditwheel==6.4.2 pybind11==3.0.1 scikit-build-core==0.11.6
  cuda=OFF
  build_wheel graph "$root"
  [[ $1 == graph ]] && return
  install_libtorch
  choose_cuda without-tests
  build_wheel train "$root/python/train"
}

# Sets `venv` to an environment outside the checkout, with new wheels and what the examples need.
install_wheels() {
  wheel both
  install_venv python-examples lightning==2.6.6 pandas==2.3.3 pytest==8.4.2 \
    "pyarrow==$arrow_version" 'ray[data,train]==2.51.1' "torch==$torch_version" torch_geometric==2.7.0
  local pip=("$venv/bin/pip" --quiet --disable-pip-version-check)
  "${pip[@]}" install --force-reinstall --no-deps "$root"/dist/gannet_{graph,train}-*.whl >&2
  "${pip[@]}" check >&2
}

# Tests the wheels, and runs the examples on them. They have a network with nothing but loopback,
# since PyTorch listens on every interface, and Ray asks for cloud metadata even with its statistics
# off.
python_examples() {
  install_wheels
  install_packages iproute2
  if [[ -n ${GANNET_SAMPLES:-} ]]; then export GANNET_DATA=$GANNET_SAMPLES; fi
  "$venv/bin/gannet" verify cora >&2
  # shellcheck disable=SC2016
  unshare --map-root-user --net sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' sh \
    "$venv/bin/python" -B -m pytest "$root"/tests/python/{wheels,examples} "$@"
}
