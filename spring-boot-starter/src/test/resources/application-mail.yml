sluice:
  kafka:
    fetch.max.wait.ms: 100
  worker:
    concurrency: 7
    mdc: true
    every-type:
      max-attempts: 2
      backoff: 10ms
    queues:
      "[shop.mail]":
        weight: 2
        types:
          stubborn:
            max-attempts: 3
          "[*]":
            ordering: none
