# Put GITEA_URL, GITEA_TOKEN, POSTGRES_PASSWORD and MEILI_MASTER_KEY in a .env beside this file, with any other setting.
# More workers: docker compose up --scale worker=3

x-smid: &smid
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 15s
  env_file:
    - path: .env
      required: false
  environment:
    GITEA_URL: ${GITEA_URL:?set GITEA_URL}
    GITEA_TOKEN: ${GITEA_TOKEN:?set GITEA_TOKEN}
    REDIS_URL: redis://redis:6379/0
    DATABASE_URL: postgresql://smid:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, in letters and digits}@postgres/smid
    MEILI_URL: http://meilisearch:7700
    MEILI_MASTER_KEY: ${MEILI_MASTER_KEY:?set MEILI_MASTER_KEY, at least 16 characters}
  # Each container has a volume of its own: mirrors and indexes are caches, and no disk is shared.
  volumes: [/data]
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}

services:
  web:
    <<: *smid
    ports: ["8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      start_period: 30s

  worker:
    <<: *smid
    command: [smid, worker]
    healthcheck:
      test: [CMD-SHELL, "find /data/heartbeat -mmin -1 | grep -q ."]
      start_period: 30s

  redis:
    image: redis:8-alpine
    user: redis
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:18-alpine
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: smid
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, smid]
      interval: 5s

  meilisearch:
    image: getmeili/meilisearch:v1.5.1
    user: "1000:1000"
    working_dir: /tmp
    restart: unless-stopped
    environment:
      MEILI_ENV: production
      MEILI_NO_ANALYTICS: "true"
      MEILI_MASTER_KEY: ${MEILI_MASTER_KEY:?set MEILI_MASTER_KEY}
    # A new volume takes the rights of the folder that it covers, and only /tmp is open to this user.
    volumes: ["meilisearch:/tmp"]
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:7700/health"]

volumes:
  postgres:
  meilisearch:
