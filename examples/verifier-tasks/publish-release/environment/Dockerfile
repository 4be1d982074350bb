FROM debian:bookworm-slim
WORKDIR /srv
COPY setup.sh /tmp/
RUN bash /tmp/setup.sh && rm /tmp/setup.sh
