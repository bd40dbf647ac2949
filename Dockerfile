FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/hubwalk && /opt/hubwalk/bin/pip install --no-cache-dir '/source[cluster]'

FROM python:3.11-slim
COPY --from=build /opt/hubwalk /opt/hubwalk
RUN useradd --create-home --uid 1000 hubwalk && install -d -o hubwalk -g hubwalk /data /shards
ENV PATH=/opt/hubwalk/bin:$PATH HUBWALK_SHARDS=/shards
USER hubwalk
WORKDIR /data
ENTRYPOINT ["hubwalk"]
CMD ["--help"]
