web: smid serve --host 0.0.0.0 --port $PORT
worker: smid worker
