FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends antiword libgomp1 tesseract-ocr \
        tesseract-ocr-bul tesseract-ocr-ces tesseract-ocr-dan tesseract-ocr-deu tesseract-ocr-ell \
        tesseract-ocr-est tesseract-ocr-fin tesseract-ocr-fra tesseract-ocr-gle tesseract-ocr-hrv \
        tesseract-ocr-hun tesseract-ocr-ita tesseract-ocr-lav tesseract-ocr-lit tesseract-ocr-mlt \
        tesseract-ocr-nld tesseract-ocr-pol tesseract-ocr-por tesseract-ocr-ron tesseract-ocr-slk \
        tesseract-ocr-slv tesseract-ocr-spa tesseract-ocr-swe \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 temos \
    && install -d -o temos -m 700 /data

WORKDIR /src
COPY requirements.lock .
RUN pip install --no-cache-dir --no-deps -r requirements.lock
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER temos
WORKDIR /data
# Compiled code is kept in the volume, so that a new container does not compile it again.
ENV TEMOS_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["temos"]
CMD ["serve", "--host", "0.0.0.0"]
