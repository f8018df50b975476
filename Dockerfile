# UNTESTED: no test builds this image. docs/install.md shows how to run it.
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    make install DESTDIR=/stage

FROM debian:trixie-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates libstdc++6 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 999 --home-dir /var/lib/pimento pimento \
    && install -d -o pimento -m 0700 /var/lib/pimento
COPY --from=build /stage/usr/local /usr/local
USER pimento
WORKDIR /var/lib/pimento
VOLUME /var/lib/pimento
# These addresses are beyond loopback, so the server needs PIMENTO_PASSWORD or PIMENTO_PASSWORD_FILE.
ENV PIMENTO_DATA_DIR=/var/lib/pimento/data PIMENTO_PG=0.0.0.0:5432 PIMENTO_HTTP=0.0.0.0:8090 PIMENTO_FLIGHT=0.0.0.0:50051
EXPOSE 5432 8090 50051
ENTRYPOINT ["pimento"]
CMD ["serve"]
