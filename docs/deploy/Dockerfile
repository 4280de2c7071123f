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
RUN apt-get update \
    && apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home --home-dir /data tarn
COPY --from=build /usr/local/bin/tarn /usr/local/bin/
USER 10001
VOLUME /data
EXPOSE 7878
# It refuses to start until TARN_TOKEN, or TARN_NO_AUTH=true, is set too.
ENV TARN_LISTEN=0.0.0.0:7878 TARN_DATA_DIR=/data TARN_LOG_JSON=true
ENTRYPOINT ["tarn"]
