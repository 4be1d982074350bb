FROM debian:bookworm-slim
COPY test.sh /tests/
COPY invoices.csv /srv/
