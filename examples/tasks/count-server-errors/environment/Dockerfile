FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends gcc git libc6-dev make procps python3 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY setup.sh /tmp/
RUN bash /tmp/setup.sh && rm /tmp/setup.sh
