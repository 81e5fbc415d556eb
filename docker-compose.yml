# docs/operations.md explains this file. It needs the two passwords and PLYWAVE_TOKEN in .env.

x-logging: &logging
  driver: json-file
  options: {max-size: 10m, max-file: "3"}

x-plywave: &plywave
  build: .
  logging: *logging
  init: true
  restart: unless-stopped

x-redis-url: &redis-url
  PLYWAVE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0

x-database-url: &database-url
  PLYWAVE_DATABASE_URL: postgresql://plywave:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/plywave

x-often: &often
  interval: 10s
  timeout: 10s
  retries: 6

services:
  redis:
    image: redis:7.4
    user: redis
    logging: *logging
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
      - --maxmemory
      - ${REDIS_MEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
      - --appendonly
      - "yes"
      - --auto-aof-rewrite-min-size
      - 1gb
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - states:/data
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, -e, ping]

  postgres:
    image: postgres:17
    user: postgres
    logging: *logging
    restart: unless-stopped
    environment:
      POSTGRES_USER: plywave
      POSTGRES_DB: plywave
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *often
      # Over TCP, which the server opens only after its first-time set-up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plywave]

  migrate:
    <<: *plywave
    restart: "no"
    command: [db, upgrade]
    environment: *database-url
    depends_on:
      postgres: {condition: service_healthy}

  scheduler:
    <<: *plywave
    command: [scheduler]
    environment:
      <<: [*redis-url, *database-url]
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *often
      test: [CMD, plywave, scheduler, --check]

  worker:
    <<: *plywave
    command: [worker, --concurrency, "1"]
    environment: *redis-url
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *often
      test: [CMD, plywave, worker, --check]

  web:
    <<: *plywave
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: [*redis-url, *database-url]
      PLYWAVE_TOKEN: ${PLYWAVE_TOKEN:?set it in .env}
      PLYWAVE_READ_TOKEN: ${PLYWAVE_READ_TOKEN:-}
      PLYWAVE_ALLOWED_HOSTS: web,${PLYWAVE_ALLOWED_HOSTS:-}
      PLYWAVE_MAX_QUEUE: ${PLYWAVE_MAX_QUEUE:-}
      PLYWAVE_MAX_STATES: ${PLYWAVE_MAX_STATES:-}
      PLYWAVE_MAX_TIME: ${PLYWAVE_MAX_TIME:-}
      PLYWAVE_MAX_MEMORY: ${PLYWAVE_MAX_MEMORY:-}
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8700}:8700
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *often
      test: [CMD, plywave, serve, --check]

volumes:
  states:
  database:
