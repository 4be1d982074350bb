FROM debian:bookworm-slim
WORKDIR /app
COPY contacts.txt .
COPY skills /opt/skills
