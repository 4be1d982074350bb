# The older style, which restates what Harbor now supplies.
services:
  main:
    build:
      context: ${CONTEXT_DIR}
    image: ${MAIN_IMAGE_NAME}
    command: ["sh", "-c", "sleep infinity"]
    network_mode: none
    stop_grace_period: 0s
    environment:
      - SITE=${SITE_FOLDER:-/srv/site}
    deploy:
      resources:
        limits:
          cpus: ${CPUS}
          memory: ${MEMORY}
