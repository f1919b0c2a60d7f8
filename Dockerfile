# `empathkit serve`, without PyTorch. docs/server.md says how to run it.
FROM python:3.14-slim AS build
ARG EXTRAS=serve
COPY . /source
RUN python -m venv /opt/empathkit \
    && /opt/empathkit/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:3.14-slim
COPY --from=build /opt/empathkit /opt/empathkit
# The cache is made here so that a new volume mounted on it belongs to this user.
RUN useradd --create-home --uid 10001 empathkit \
    && install --directory --owner empathkit /home/empathkit/.cache
ENV PATH=/opt/empathkit/bin:$PATH HOME=/home/empathkit
USER 10001
WORKDIR /home/empathkit
EXPOSE 8000
# A published port does not reach the container's loopback. On any other address the server needs
# EMPATHKIT_TOKEN, and will not start without it. Give it at run time, never in the image.
ENTRYPOINT ["empathkit", "serve", "--host", "0.0.0.0"]
