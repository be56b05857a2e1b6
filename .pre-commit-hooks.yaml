- id: gateward-vote
  name: Gateward vote
  description: Reviews the staged change, offline.
  entry: packaging/run vote --staged --allow-empty
  args: [--local]
  language: script
  pass_filenames: false
  # A change that only deletes files gives pre-commit no file to run on.
  always_run: true
  stages: [pre-commit]
