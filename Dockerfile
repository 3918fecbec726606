FROM python:3.12-slim AS build
RUN python -m venv /opt/mori
COPY requirements.txt /src/
RUN /opt/mori/bin/pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN /opt/mori/bin/pip install --no-cache-dir --no-deps /src

FROM python:3.12-slim
# git is for the wiki.
RUN apt-get update && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /data mori \
    && install -d -o mori -m 700 /data
COPY --from=build /opt/mori /opt/mori
COPY deploy/mori.sh /usr/local/bin/mori
RUN chmod 755 /usr/local/bin/mori
ENV MORI_HOME=/data MORI_HOST=0.0.0.0 MORI_LOG_FORMAT=json
EXPOSE 8968
CMD ["mori", "up"]
