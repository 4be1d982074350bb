FROM debian:bookworm-slim
WORKDIR /app
COPY invoices.csv .
