FROM python:3.12-slim

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 10001 densitylab \
    && install --directory --owner densitylab --mode 700 /data

# A number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /home/densitylab
ENV DENSITYLIB_STORE=/data
VOLUME /data
EXPOSE 8501

HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python", "-c", "\
import http.client, os; \
server = http.client.HTTPConnection('127.0.0.1', 8501, timeout=8); \
base = os.environ.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/'); \
server.request('GET', f'/{base}/_stcore/health'.replace('//', '/')); \
raise SystemExit(server.getresponse().status != 200)"]

CMD ["densitylib", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
