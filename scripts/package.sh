# shellcheck shell=bash disable=SC2154
# ./run install and ./run package. Sourced by ./run, whose variables it shares.

package_file=${GANNET_PACKAGE:-$root/build/gannet.tar.gz}
# For ./run gpu-check.
check_programs=(nn_tests gannet-bench gannet-bench-attention)

# Prints the shared libraries that the files need, except those that the other machine must have
# itself: the C and C++ runtimes, LibTorch and NVIDIA's.
libraries_to_carry() {
  local own='^(ld-linux|lib(c|m|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s|gomp)\.so|libtorch|libc10)'
  local nvidia='^lib(cu(blas|da|dnn|fft|file|pti|rand|sparse)|nccl|nv)'
  ldd "$@" | awk '$2 == "=>" && $3 ~ /^\// { print $1, $3 }' | grep -Ev "$own|$nvidia" |
    cut -d ' ' -f 2 | sort -u
}

# install_gannet PREFIX
install_gannet() {
  build gannet gannet-train gannet_arrow gannet_s3 gannet_graph gannet_nn
  cmake --install "$root/build" --prefix "$1" --strip >/dev/null
}

# Packs an installed Gannet for a machine that has LibTorch and nothing else. Call it after
# `prepare with-tests`. The plug-ins for Parquet and S3 go along, but Arrow's own libraries would add
# 23 MB, so there they come from pyarrow as LibTorch comes from torch.
package() {
  local most_bytes=60000000 folder=$root/build/package/gannet file
  [[ $cuda == ON ]] || say "without nvcc 13 the package has no CUDA kernels"
  install_packages patchelf
  build "${check_programs[@]}"
  rm -rf "$folder"
  install_gannet "$folder"
  for file in "${check_programs[@]}"; do strip -o "$folder/bin/$file" "$root/build/bin/$file"; done
  libraries_to_carry "$folder"/bin/* | xargs cp -L -t "$folder/lib"
  # The old kind of search path also serves the libraries' own needs, and yields to no variable.
  for file in "$folder"/bin/* "$folder"/lib/libgannet_*; do
    [[ -L $file ]] && continue
    # shellcheck disable=SC2016
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$file"
  done
  "$root/build/bin/gannet" import cora -o "$folder/share/gannet/cora" >&2
  tar -C "$folder/.." -czf "$package_file.draft" gannet
  local bytes
  bytes=$(stat -c %s "$package_file.draft")
  ((bytes < most_bytes)) || die "$package_file.draft has $bytes bytes, over the limit of $most_bytes"
  mv "$package_file.draft" "$package_file"
  say "packed $package_file ($((bytes / 1000000)) MB)"
}
