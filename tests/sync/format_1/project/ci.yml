retries: 3
# The runner is slow.
limits:
  minutes: 30
  jobs: 2
