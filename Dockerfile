# docs/tira.md lists the build arguments.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For building behind a proxy or from local wheels. None of them reaches the final image.
ARG PIP_FIND_LINKS
ARG PIP_CERT
ARG SSL_CERT_FILE
ARG HF_HUB_DISABLE_XET
ARG TORCH=cpu
ENV PIP_NO_CACHE_DIR=1
COPY requirements.txt /setup/
COPY scripts/install-torch.sh /setup/scripts/
RUN python3 -m venv /venv \
    && sh /setup/scripts/install-torch.sh /venv/bin/python "$TORCH" \
    && /venv/bin/pip install -q -r /setup/requirements.txt \
    && /venv/bin/pip uninstall -q -y pip \
    && cd /venv/lib/python3*/site-packages \
    && rm -rf torch/include torch/test torch/share \
    && find torch/bin -type f ! -name torch_shm_manager -delete \
    && find numpy scipy sklearn sympy networkx -type d -name tests -prune -exec rm -rf {} +

ARG BUNDLE=models/default
COPY ${BUNDLE} /app/models/default
COPY kampff /app/kampff
COPY predict.py /app/
WORKDIR /app
# Base models that were exported into the bundle's bases/ beforehand are used as they are.
RUN export KAMPFF_BASES=/app/models/default/bases \
    && /venv/bin/python -m kampff fetch --to "$KAMPFF_BASES" \
    && /venv/bin/python -m compileall -q kampff \
    && chmod -R a+rX /app

FROM ${BASE}
COPY --from=build /venv /venv
COPY --from=build /app /app
# On import, torch looks for a writable cache folder unless one is named. Nothing is put there.
ENV PATH=/venv/bin:$PATH \
    PYTHONPATH=/app \
    KAMPFF_BASES=/app/models/default/bases \
    HF_HUB_OFFLINE=1 \
    TORCHINDUCTOR_CACHE_DIR=/tmp \
    inputDataset=/input \
    outputDir=/output
WORKDIR /app
ENTRYPOINT ["python3", "/app/predict.py"]
