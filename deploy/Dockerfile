# From the repository's root:
#
#   docker build -f deploy/Dockerfile -t gannet .
#
# The image serves, trains and predicts on the CPU.

FROM debian:12 AS build
COPY . /source
# The programs find LibTorch and Arrow where they were at this step.
RUN GANNET_CACHE=/opt/gannet/libraries GANNET_CUDA=OFF CCACHE_DIR=/tmp/ccache \
      /source/run install /opt/gannet \
    && rm -r /opt/gannet/libraries/*/*/include
RUN /source/deploy/runtime-packages.sh /opt/gannet >/opt/gannet/packages

FROM debian:12-slim
COPY --from=build /opt/gannet /opt/gannet
RUN apt-get update \
    && xargs --arg-file /opt/gannet/packages \
      apt-get install --yes --no-install-recommends ca-certificates \
    && rm -r /var/lib/apt/lists/*
ENV PATH=/opt/gannet/bin:$PATH GANNET_CACHE=/tmp/gannet
USER 10001
ENTRYPOINT ["gannet"]
