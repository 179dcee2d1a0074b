# shellcheck shell=bash disable=SC2154
# ./run cluster-check. Sourced by ./run, whose variables it shares.

install_test_host_packages() {
  install_packages iproute2 nftables vde-switch vde-wirefilter
  PATH=$PATH:/usr/sbin
}

# cluster_check [--short] [pytest flags]
cluster_check() {
  local short=()
  if [[ ${1:-} == --short ]]; then
    short=(-m "not long")
    shift
  fi
  install_test_host_packages
  install_packages openssl slurm-client slurmctld slurmd
  build gannet gannet-train
  GANNET_BUILD=$root/build PYTHONPATH=$root/benchmarks "$venv/bin/python" -B -m pytest \
    --capture=tee-sys --verbose "${short[@]}" "$root/tests/cluster" "$@"
  if ((${#short[@]} + $# == 0)); then "$root/run" bench cluster-delay cluster-epoch; fi
}
