FROM debian:bookworm-slim
COPY queue /usr/local/bin/
WORKDIR /var/spool/queue
RUN echo broken >archive && for job in backup invoice-17 invoice-18; do echo waiting >$job; done
WORKDIR /root
