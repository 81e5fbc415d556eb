FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/plywave \
 && /opt/plywave/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/plywave /opt/plywave
RUN useradd --create-home --uid 10001 plywave
USER 10001
WORKDIR /home/plywave
ENV PATH=/opt/plywave/bin:$PATH HOME=/home/plywave
ENTRYPOINT ["plywave"]
CMD ["--help"]
