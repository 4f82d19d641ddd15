FROM python:3.14-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends git php-cli tesseract-ocr tesseract-ocr-nld tesseract-ocr-deu \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home smid \
    && install -d -o smid -g smid /data

# PyPI's torch brings several GB of GPU libraries. Pass the address of PyTorch's CPU index to do without them.
ARG PIP_EXTRA_INDEX_URL=""
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER smid
WORKDIR /data
ENV SMID_DATA_DIR=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8000
CMD ["smid", "serve", "--host", "0.0.0.0", "--port", "8000"]
