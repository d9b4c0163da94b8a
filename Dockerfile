FROM python:3.11-slim

ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt pyproject.toml README.md /src/
RUN pip install --no-cache-dir --no-deps --constraint /src/constraints.txt --index-url "$TORCH_INDEX" torch
COPY src /src/src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --create-home --uid 10001 triage \
    && install --directory --owner triage --mode 700 /data

USER triage
ENV TRIAGE_BOT_HOME=/data
RUN triage-bot models build

VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:3000/healthz', timeout=5)"]
ENTRYPOINT ["triage-bot"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3000"]
