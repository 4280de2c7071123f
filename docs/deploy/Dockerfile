# From the repository's root: docker build -f docs/deploy/Dockerfile -t tarn .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs README.md ./
COPY server server
COPY shaders shaders
COPY scripts scripts
COPY web web
COPY tests/api tests/api
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# Mesa draws on Intel, AMD or no GPU. NVIDIA's driver comes from the host, and needs libegl1 and libxext6.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libvulkan1 mesa-vulkan-drivers libgl1-mesa-dri libegl1 libxext6 ffmpeg curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home --home-dir /data tarn
COPY --from=build /usr/local/bin/tarn /usr/local/bin/
USER 10001
VOLUME /data
EXPOSE 7878
# It refuses to start until TARN_TOKEN, or TARN_NO_AUTH=true, is set too.
ENV TARN_LISTEN=0.0.0.0:7878 TARN_DATA_DIR=/data TARN_LOG_JSON=true
# With --gpus, NVIDIA's runtime leaves out Vulkan and EGL unless it is asked for them.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,utility
# To change the port, set TARN_LISTEN rather than --listen, so that this follows.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${TARN_LISTEN##*:}/healthz" || exit 1
ENTRYPOINT ["tarn"]
