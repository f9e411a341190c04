retries: 1
