release: temos migrate
web: temos serve --host 0.0.0.0
worker: temos worker
trainer: temos trainer
